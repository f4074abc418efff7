// biome-ignore-all lint/suspicious/noArrayIndexKey: two rows of a file may be alike, and the list never changes

import "./form/scenario-form.css";
import { useMutation } from "@tanstack/react-query";
import { Download, Upload } from "lucide-react";
import { useId, useState } from "react";
import { refresh } from "../api/cache";
import { api, body, fileBody } from "../api/client";
import type { ScenarioImport } from "../api/types";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { FormFrame, useSubmit } from "../ui/Form";
import { MoreMenu } from "../ui/Menu";
import { Loading, Notice } from "../ui/states";

type Item = ScenarioImport["items"][number];

const CHANGES = { added: "New", updated: "Updates a saved one", unchanged: "Already saved" };

export function ImportExport({ site }: { site: string }) {
  const [importing, setImporting] = useState(false);
  const download = (format: "json" | "csv") => () => {
    const href = `/api/v1/sites/${site}/scenario-file?format=${format}`;
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  };
  const items = [
    { label: "Import a file…", icon: Upload, run: () => setImporting(true) },
    { label: "Export all as JSON", icon: Download, run: download("json") },
    { label: "Export questions as CSV", icon: Download, run: download("csv") },
  ];
  return (
    <>
      <MoreMenu label="Import and export" items={items} />
      {importing && <ImportDialog site={site} onClose={() => setImporting(false)} />}
    </>
  );
}

function send(key: string, file: File, preview: boolean) {
  const sent = fileBody(file, /\.json$/i.test(file.name) ? "application/json" : "text/csv");
  return body(api.POST("/sites/{key}/scenario-file", { params: { path: { key }, query: { preview } }, ...sent }));
}

export function ImportDialog({ site, onClose }: { site: string; onClose: () => void }) {
  const id = useId();
  const preview = useMutation({
    mutationFn: async (chosen: File) => {
      // A copy, so that what is imported is what was shown, even if the file is saved again meanwhile.
      const file = new File([await chosen.arrayBuffer()], chosen.name);
      return { file, ...(await send(site, file, true)) };
    },
  });
  const count = preview.data?.items.filter(({ change }) => change !== "unchanged").length ?? 0;
  const importing = useSubmit(async () => {
    if (!preview.data) throw new Error("Choose a file first.");
    await send(site, preview.data.file, false);
    refresh(["scenarios", site]);
    onClose();
  });
  return (
    <Dialog title="Import scenarios" wide onClose={onClose}>
      <FormFrame
        submit={count === 0 ? "Import" : count === 1 ? "Import 1 scenario" : `Import ${count} scenarios`}
        busy={importing.busy || preview.isPending}
        error={preview.error ?? importing.error}
        status={preview.data && count === 0 ? "The site has all of these already." : ""}
        beside={<Button onClick={onClose}>Cancel</Button>}
        onSubmit={() => importing.submit()}
      >
        <div className="field">
          <label className="field-label" htmlFor={id}>
            A CSV of questions, or an export
          </label>
          <input
            id={id}
            className="input"
            type="file"
            accept=".csv,.tsv,.txt,.json"
            aria-describedby={`${id}-hint`}
            // Or the same file could not be chosen again, once it has been mended.
            onClick={({ currentTarget }) => {
              currentTarget.value = "";
            }}
            onChange={({ target }) => {
              importing.reset();
              if (target.files?.[0]) preview.mutate(target.files[0]);
            }}
          />
          <p className="hint" id={`${id}-hint`}>
            A CSV has a row for each scenario, and a column headed <code>question</code>. It may also have{" "}
            <code>name</code>, <code>answer</code>, <code>contains</code>, <code>excludes</code>, <code>calls</code>,{" "}
            <code>never</code>, <code>articles</code>, <code>handoff</code> and <code>judged</code>.
          </p>
        </div>
        {preview.isPending && <Loading />}
        {preview.data?.notes.map((note, place) => (
          <Notice key={place} tone="warning">
            {note}
          </Notice>
        ))}
        {preview.data && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list scrolls, which needs the focus
          <ul className="card scenario-imported" aria-label="What the file holds" tabIndex={0}>
            {preview.data.items.map((item, place) => (
              <li key={place}>
                <div>
                  <p dir="auto">{item.messages.join(" → ")}</p>
                  <p className="hint">{expected(item)}</p>
                </div>
                <Badge tone={item.change === "updated" ? "warning" : "neutral"}>{CHANGES[item.change]}</Badge>
              </li>
            ))}
          </ul>
        )}
      </FormFrame>
    </Dialog>
  );
}

function expected({ expect }: Item): string {
  const each = (verb: string, texts: string[] = []) => texts.map((text) => `${verb} “${text}”`);
  const parts = [
    each("Contains", expect.contains),
    each("Does not contain", expect.excludes),
    each(
      "Calls",
      expect.calls?.map(({ name }) => name),
    ),
    each("Never calls", expect.never),
    each("Finds", expect.articles),
    typeof expect.handoff === "boolean" ? [expect.handoff ? "Hands off" : "Does not hand off"] : [],
    each("Model-judged:", expect.judged),
  ];
  return parts.flat().join(" · ") || "Expects only that no run fails";
}
