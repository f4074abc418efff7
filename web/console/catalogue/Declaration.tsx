import { diffLines, diffWordsWithSpace } from "diff";
import { Pin, PinOff } from "lucide-react";
import { useState } from "react";
import type { FunctionReport, Manifest } from "../api/types";
import { CALLERS } from "../calls/status";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Notice } from "../ui/states";
import { PinDialog, UnpinDialog } from "./PinDialog";

const yesOrNo = (flag: boolean) => (flag ? "Yes" : "No");

/** Under the names that the server reports drift by. */
const FIELDS = {
  description: { label: "Description", show: ({ description }) => description || "None" },
  parameters: {
    label: "Parameters",
    show: ({ parameters }) => (parameters ? JSON.stringify(parameters, null, 2) : "None"),
  },
  callers: { label: "Callers", show: ({ callers }) => callers.map((kind) => CALLERS[kind]).join(", ") || "Nobody" },
  read_only: { label: "Read only", show: ({ read_only }) => yesOrNo(read_only) },
  confirm: { label: "Asks the visitor", show: ({ confirm }) => yesOrNo(confirm) },
  sensitive: { label: "Sensitive", show: ({ sensitive }) => yesOrNo(sensitive) },
} satisfies Record<string, { label: string; show: (manifest: Manifest) => string }>;

interface DeclarationProps {
  site: string;
  name: string;
  report: FunctionReport | undefined;
}

/** A function's manifest, its pin, and how the two differ. */
export function Declaration({ site, name, report }: DeclarationProps) {
  // The dialog keeps the manifest that it opened with, so a page cannot swap it while the admin reads.
  const [pinning, setPinning] = useState<{ offered: Manifest; replaces: Manifest | undefined }>();
  const [unpinning, setUnpinning] = useState<Manifest>();
  const [declared, pinned, drift] = [report?.manifest, report?.policy.pinned, report?.drift ?? []];
  const shown = pinned ?? declared;
  const offer = (offered: Manifest) => setPinning({ offered, replaces: pinned ?? undefined });
  const blank = { name, description: "", parameters: null, read_only: false, sensitive: false, confirm: false };
  return (
    <Section
      title="Declaration"
      lead={
        pinned
          ? "Pinned: callers see this text and schema, whatever a page claims."
          : "As a page last declared it. Any visitor can forge this, until you pin it."
      }
    >
      {drift.length > 0 && (
        <Notice tone="warning">
          A page now declares something else. Struck text is only in the pin, and underlined text only in the page's. If
          your site did not change, a visitor may have forged it.
        </Notice>
      )}
      {shown && (
        <dl className="manifest">
          {Object.entries(FIELDS).map(([field, { label, show }]) => (
            <div key={field} data-field={field}>
              <dt className="muted">{label}</dt>
              <dd>
                {declared && drift.includes(field) ? (
                  <Difference before={show(shown)} after={show(declared)} byLine={field === "parameters"} />
                ) : (
                  show(shown)
                )}
              </dd>
            </div>
          ))}
        </dl>
      )}
      <div className="form-actions catalogue-actions">
        {pinned && (
          <Button look="quiet" icon={PinOff} onClick={() => setUnpinning(pinned)}>
            Unpin
          </Button>
        )}
        <Button icon={Pin} onClick={() => offer(shown ?? { ...blank, callers: ["member", "api"] })}>
          {pinned ? "Edit the pin" : "Pin"}
        </Button>
        {declared && drift.length > 0 && <Button onClick={() => offer(declared)}>Pin the page's version</Button>}
      </div>
      {pinning && <PinDialog site={site} {...pinning} onClose={() => setPinning(undefined)} />}
      {unpinning && <UnpinDialog site={site} pin={unpinning} onClose={() => setUnpinning(undefined)} />}
    </Section>
  );
}

/** A page chooses one side, so the work is bounded. */
const MOST_EDITS = 400;

function Difference({ before, after, byLine }: { before: string; after: string; byLine: boolean }) {
  const options = { maxEditLength: MOST_EDITS };
  const parts = (byLine ? diffLines(before, after, options) : diffWordsWithSpace(before, after, options)) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.map(({ value, added, removed }, index) => {
    const Tag = added ? "ins" : removed ? "del" : "span";
    // biome-ignore lint/suspicious/noArrayIndexKey: the parts have nothing else to go by
    return <Tag key={index}>{value}</Tag>;
  });
}
