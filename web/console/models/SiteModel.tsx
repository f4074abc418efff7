import "./models.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { sitesQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { ModelConnection, Site } from "../api/types";
import { Prose } from "../catalogue/Prose";
import { itemOf } from "../editing/source";
import { Button } from "../ui/Button";
import { SelectField } from "../ui/Form";
import { Failure, Loaded, Notice } from "../ui/states";
import { ModelDialog } from "./ModelDialog";
import { servedBy, withoutProvider } from "./providers";
import { defaultModelsQuery, modelsQuery } from "./queries";

const ROLES = {
  model: { label: "Model", use: "chat", add: "Add model", hint: undefined },
  fallback_model: {
    label: "Fallback model",
    use: "chat",
    add: "Add fallback model",
    hint: "It takes over when the model fails. One from another provider is safest.",
  },
  embedding_model: {
    label: "Embedding model",
    use: "embedding",
    add: "Add embedding model",
    hint: "It finds articles by meaning as well as by words. It is sent every article, and every search.",
  },
} as const;

/** Chooses a site's models, or adds them. A choice is saved at once. Its dialogs hold forms, so put it outside any. */
export function SiteModel({ site }: { site: Site }) {
  const defaults = useQuery(defaultModelsQuery);
  const [startsOpen] = useState(site.fallback_model !== null || site.embedding_model !== null);
  return (
    <Loaded query={useQuery(modelsQuery)}>
      {(models) => (
        <Loaded query={defaults}>
          {({ model, embedding_model }) => (
            <div className="form">
              <Choice site={site} field="model" models={models} byDefault={model} />
              <details className="models-more" open={startsOpen}>
                <summary>Fallback and embedding model</summary>
                <div className="form">
                  <Choice site={site} field="fallback_model" models={models} byDefault={null} />
                  <Choice site={site} field="embedding_model" models={models} byDefault={embedding_model} />
                  <p className="hint">
                    All sites share the models under <Link href="/settings/models">Settings, Models</Link>.
                  </p>
                </div>
              </details>
            </div>
          )}
        </Loaded>
      )}
    </Loaded>
  );
}

interface ChoiceProps {
  site: Site;
  field: keyof typeof ROLES;
  models: ModelConnection[];
  /** The server's, from its flags. */
  byDefault: string | null;
}

function Choice({ site, field, models, byDefault }: ChoiceProps) {
  const { label, use, add, hint } = ROLES[field];
  const [dialog, setDialog] = useState<{ model?: ModelConnection }>();
  const saving = useMutation({
    // One at a time, so that the last choice is the one that stays.
    scope: { id: site.key },
    async mutationFn(id: string) {
      const request = { params: { path: { key: site.key } }, body: { [field]: id || null } };
      itemOf(sitesQuery, ({ key }) => key === site.key).store(await body(api.PATCH("/sites/{key}", request)));
      refresh(modelsQuery.queryKey);
    },
  });
  const value = saving.isPending ? saving.variables : (site[field] ?? "");
  const chosen = models.find(({ id }) => id === value);
  const options = models.filter(
    (model) => model === chosen || (model.use === use && (field !== "fallback_model" || model.id !== site.model)),
  );
  const hasNoOptions = options.length === 0 && byDefault === null;

  return (
    <div className="models-choice">
      {hasNoOptions ? (
        <div className="field">
          {hint && <span className="field-label">{label}</span>}
          <p className="hint">{hint ?? "Connect OpenAI, Anthropic, Gemini or a server of your own."}</p>
        </div>
      ) : (
        <SelectField label={label} hint={hint} value={value} onChange={({ target }) => saving.mutate(target.value)}>
          <option value="">
            {byDefault === null ? "None" : `The server's default: ${withoutProvider(byDefault)}`}
          </option>
          {options.map((model) => (
            <option key={model.id} value={model.id}>
              {model.model} ({servedBy(model)})
            </option>
          ))}
        </SelectField>
      )}
      <Failure error={saving.error} />
      {chosen?.trouble && (
        <Notice tone="warning">
          <p>
            It failed when it was last asked. <Prose text={chosen.trouble} />
          </p>
          <Button small onClick={() => setDialog({ model: chosen })}>
            Edit model
          </Button>
        </Notice>
      )}
      <div className="models-actions">
        <Button
          small
          look={hasNoOptions && field === "model" ? "primary" : undefined}
          icon={Plus}
          onClick={() => setDialog({})}
        >
          {add}
        </Button>
        <span className="hint" role="status">
          {saving.isPending ? "Saving…" : saving.isSuccess && "Saved."}
        </span>
      </div>
      {dialog && (
        <ModelDialog use={use} model={dialog.model} onReady={saving.mutate} onClose={() => setDialog(undefined)} />
      )}
    </div>
  );
}
