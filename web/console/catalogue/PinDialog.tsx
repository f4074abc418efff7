import type { CallerKind, Manifest, Policy } from "../api/types";
import { CALLERS } from "../calls/status";
import { same } from "../editing/changes";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { TextAreaField } from "../ui/Form";
import { isObject } from "../ui/json";
import { Choices } from "./Choices";
import { changeRule, draftName, policyOf } from "./policy";
import { CALLER_KINDS } from "./standing";

interface PinProps {
  site: string;
  /** What the form starts with: the pin, or a declaration. */
  offered: Manifest;
  /** The pin that there was when the dialog opened. */
  replaces: Manifest | undefined;
  onClose: () => void;
}

export function PinDialog({ site, offered, replaces, onClose }: PinProps) {
  // If someone pins meanwhile, the form goes on from their pin.
  const start = ({ pinned }: Policy) => (pinned && !same(pinned, replaces) ? pinned : offered);
  const pin = editable({
    draft: `${site}.${same(offered, replaces) ? "pin" : "new-pin"}.${draftName(offered.name)}`,
    ...policyOf(site, offered.name),
    read(policy) {
      const { description, parameters, callers } = start(policy);
      return { description, parameters: parameters ? JSON.stringify(parameters, null, 2) : "", callers };
    },
    write: ({ description, parameters, callers }, policy) => ({
      pinned: {
        ...start(policy),
        description,
        parameters: readParameters(parameters),
        callers: CALLER_KINDS.filter((kind) => callers.includes(kind)),
      },
    }),
    whole: ["pinned"],
    labels: { description: "Description", parameters: "Parameters", callers: "Callers" },
    show: (_, value) => (Array.isArray(value) ? value.map((kind: CallerKind) => CALLERS[kind]).join(", ") : undefined),
  });

  return (
    <Dialog title={`Pin ${offered.name}`} wide onClose={onClose}>
      <EditForm editable={pin} submit="Pin" onClose={onClose}>
        {({ values, set, text }) => (
          <>
            <p className="muted">Check this against your site's source. Members and models will trust it.</p>
            <TextAreaField {...text("description")} maxLength={2000} />
            <TextAreaField
              {...text("parameters")}
              className="input mono"
              hint="A JSON Schema, which every call's arguments are checked against. Empty means no arguments."
              spellCheck={false}
            />
            <div className="field">
              <p className="field-label">Callers</p>
              <Choices
                label="Callers"
                options={CALLER_KINDS.map((value) => ({ value, label: CALLERS[value] }))}
                chosen={values.callers}
                onChange={(callers) => set({ callers })}
              />
            </div>
          </>
        )}
      </EditForm>
    </Dialog>
  );
}

export function UnpinDialog({ site, pin, onClose }: { site: string; pin: Manifest; onClose: () => void }) {
  const unpin = () => changeRule(site, pin.name, "pinned", pin, null);
  return (
    <ConfirmDialog title="Remove the pin?" submit="Unpin" action={unpin} onClose={onClose}>
      Callers will see whatever a page declares, or nothing if the site accepts pinned functions only.
    </ConfirmDialog>
  );
}

function readParameters(source: string): Manifest["parameters"] {
  if (source.trim() === "") return null;
  let schema: unknown;
  try {
    schema = JSON.parse(source.trim());
  } catch (error) {
    throw new Error(`The parameters are not JSON: ${(error as Error).message}`);
  }
  if (!isObject(schema)) throw new Error("The parameters must be a JSON Schema object, or left empty.");
  return schema;
}
