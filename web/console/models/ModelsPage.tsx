import "./models.css";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Cpu, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { sitesQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, deletion } from "../api/client";
import type { ModelConnection, Site } from "../api/types";
import { Prose } from "../catalogue/Prose";
import { Unsaved } from "../editing/Unsaved";
import { ListSection } from "../settings/parts";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { useSubmit } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { formatDuration } from "../ui/time";
import { ModelDialog, modelDraft } from "./ModelDialog";
import { servedBy, type Use, withoutProvider } from "./providers";
import { checkModel, defaultModelsQuery, modelsQuery, useSiteModels } from "./queries";
import { SiteModel } from "./SiteModel";

const SECTIONS = {
  chat: { title: "Chat models", lead: "They write the AI agent's answers.", add: "Add model" },
  embedding: {
    title: "Embedding models",
    lead: "Optional. With one, a site's articles are found by meaning as well as by words.",
    add: "Add embedding model",
  },
};

export function ModelsPage() {
  const defaults = useQuery(defaultModelsQuery).data;
  const sites = useQuery(sitesQuery).data ?? [];
  return (
    <>
      <PageHeader title="Models" lead="Connect models here, and choose one for each site. Changes apply at once." />
      <Loaded query={useQuery(modelsQuery)}>
        {(models) => (
          <div className="models-sections">
            <Models use="chat" all={models} sites={sites} byDefault={defaults?.model} />
            <Models use="embedding" all={models} sites={sites} byDefault={defaults?.embedding_model} />
            {models.length > 0 && sites.length > 0 && (
              <ListSection title="Sites" lead="Which models each site uses." actions={null}>
                <ul className="settings-list">
                  {sites.map((site) => (
                    <SiteRow key={site.key} site={site} />
                  ))}
                </ul>
              </ListSection>
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}

interface ModelsProps {
  use: Use;
  all: ModelConnection[];
  sites: Site[];
  byDefault: string | null | undefined;
}

function Models({ use, all, sites, byDefault }: ModelsProps) {
  const { title, lead, add } = SECTIONS[use];
  const [dialog, setDialog] = useState<{ model?: ModelConnection }>();
  const models = all.filter((model) => model.use === use);
  const actions = (
    <Button look={use === "chat" ? "primary" : undefined} icon={Plus} onClick={() => setDialog({})}>
      {add}
    </Button>
  );
  return (
    <ListSection title={title} lead={lead} actions={actions}>
      <ul className="settings-list">
        {byDefault && (
          <li className="settings-row">
            <div>
              <strong className="truncate">{withoutProvider(byDefault)}</strong>
              <span className="muted">The server's default, set where it is started. For sites that choose none.</span>
            </div>
          </li>
        )}
        {models.map((model) => (
          <Row key={model.id} model={model} sites={sites} onEdit={() => setDialog({ model })} />
        ))}
      </ul>
      {use === "chat" && models.length === 0 && !byDefault && (
        <Empty icon={Cpu} title="No models">
          Add one from OpenAI, Anthropic or Gemini, or from a server of your own.
        </Empty>
      )}
      {dialog && <ModelDialog use={use} model={dialog.model} onClose={() => setDialog(undefined)} />}
    </ListSection>
  );
}

function Row({ model, sites, onEdit }: { model: ModelConnection; sites: Site[]; onEdit: () => void }) {
  const { id, model: name, trouble } = model;
  const [deleting, setDeleting] = useState(false);
  const [tookMs, setTookMs] = useState<number>();
  const checking = useSubmit(async () => {
    setTookMs(undefined);
    const { ok, duration_ms } = await checkModel(id);
    if (ok) setTookMs(duration_ms);
  });
  const users = sites.filter((site) => [site.model, site.fallback_model, site.embedding_model].includes(id));
  const problem = checking.error?.message ?? trouble;

  async function remove() {
    await deletion(api.DELETE("/models/{id}", { params: { path: { id } } }));
    await refresh(modelsQuery.queryKey);
  }

  return (
    <li className="settings-row models-row">
      <div>
        <strong className="truncate">{name}</strong>
        <span className="muted truncate">
          {servedBy(model)} · {users.length > 0 ? `used by ${users.map(({ name }) => name).join(", ")}` : "not in use"}
        </span>
        <span role="status">
          {problem ? (
            <span className="settings-trouble">
              <Prose text={problem} />
            </span>
          ) : (
            tookMs !== undefined && <Badge tone="success">It works: {formatDuration(tookMs)}</Badge>
          )}
        </span>
      </div>
      <Unsaved draft={modelDraft(id)} />
      <span className="settings-row-actions">
        <Button small busy={checking.busy} aria-label={`Check ${name}`} onClick={() => checking.submit()}>
          Check
        </Button>
        <Button look="quiet" icon={Pencil} aria-label={`Edit ${name}`} onClick={onEdit} />
        <Button look="quiet" icon={Trash2} aria-label={`Delete ${name}`} onClick={() => setDeleting(true)} />
      </span>
      {deleting && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          submit="Delete model"
          action={remove}
          onClose={() => setDeleting(false)}
        >
          Its key is deleted too. A model cannot be deleted while a site uses it.
        </ConfirmDialog>
      )}
    </li>
  );
}

function SiteRow({ site }: { site: Site }) {
  const names = useSiteModels(site.key).data;
  const summary = names && [
    names.model === null ? "No model" : withoutProvider(names.model),
    names.fallback_model && `then ${withoutProvider(names.fallback_model)}`,
    names.embedding_model && `search by ${withoutProvider(names.embedding_model)}`,
  ];
  return (
    <li>
      <details className="settings-disclosure">
        <summary className="settings-row">
          <ChevronRight />
          <div>
            <strong className="truncate">{site.name}</strong>
            <span className="muted truncate">{summary?.filter(Boolean).join(", ")}</span>
          </div>
        </summary>
        <div>
          <SiteModel site={site} />
        </div>
      </details>
    </li>
  );
}
