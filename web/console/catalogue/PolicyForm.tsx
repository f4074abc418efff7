import { type ReactNode, useId, useState } from "react";
import type { CallerKind, FunctionReport, Member, Policy } from "../api/types";
import { CALLERS } from "../calls/status";
import { Form } from "../ui/Form";
import { Choices } from "./Choices";
import { changePolicy } from "./queries";
import { CALLER_KINDS } from "./standing";

interface PolicyFormProps {
  site: string;
  name: string;
  report: FunctionReport | undefined;
  members: Member[];
}

export function PolicyForm({ site, name, report, members }: PolicyFormProps) {
  // Only what was touched is saved, so another admin's change to the rest stays.
  const [changes, setChanges] = useState<Policy>({});
  const change = (change: Policy) => setChanges({ ...changes, ...change });
  const policy = { ...report?.policy, ...changes };
  const declared = report?.manifest;

  const team = members.filter(({ role, sites }) => role === "admin" || sites.includes(site));
  const people = (ids: string[]) => [
    ...team.map(({ id, name, email }) => ({ value: id, label: name, note: email })),
    // The server refuses a policy that names them, so they must be there to untick.
    ...ids
      .filter((id) => !team.some((member) => member.id === id))
      .map((id) => ({
        value: id,
        label: members.find((member) => member.id === id)?.name ?? "A removed member",
        note: "no longer has this site",
      })),
  ];
  const callers = CALLER_KINDS.map((value) => ({
    value,
    label: CALLERS[value],
    note: declared?.callers.includes(value) === false ? "the page does not allow it" : undefined,
  }));
  const also = (flag: "confirm" | "sensitive") => (declared?.[flag] ? " The page declares this already." : "");

  async function save() {
    await changePolicy(site, name, changes);
    setChanges((now) => (now === changes ? {} : now));
  }

  return (
    <Form action={save} submit="Save policy" done="Saved.">
      <Rule label="Off" hint="Nobody sees or calls it." on={policy.off} onChange={(off) => change({ off })} />
      <Rule
        label="Only some callers"
        hint="Of those that the page allows."
        on={Boolean(policy.callers)}
        onChange={(on) => change({ callers: on ? (declared?.callers ?? CALLER_KINDS) : null })}
      >
        <Choices<CallerKind>
          label="Callers"
          options={callers}
          chosen={policy.callers ?? []}
          onChange={(callers) => change({ callers })}
        />
      </Rule>
      <Rule
        label="Only some members"
        hint="In the console, and by their tokens."
        on={Boolean(policy.members)}
        onChange={(on) => change({ members: on ? [] : null })}
      >
        <Choices
          label="Members"
          options={people(policy.members ?? [])}
          chosen={policy.members ?? []}
          onChange={(members) => change({ members })}
        />
      </Rule>
      <Rule
        label="Needs approval"
        hint="A call waits up to 5 minutes for an approver, unless one of them made it in the console."
        on={Boolean(policy.approvers)}
        onChange={(on) => change({ approvers: on ? [] : null })}
      >
        <Choices
          label="Approvers"
          options={people(policy.approvers ?? [])}
          chosen={policy.approvers ?? []}
          onChange={(approvers) => change({ approvers })}
        />
      </Rule>
      <Rule
        label="Ask the visitor first"
        hint={`They see the caller and the arguments, and allow or decline.${also("confirm")}`}
        on={policy.confirm}
        onChange={(confirm) => change({ confirm })}
      />
      <Rule
        label="Sensitive"
        hint={`From now on, its arguments and result are never stored.${also("sensitive")}`}
        on={policy.sensitive}
        onChange={(sensitive) => change({ sensitive })}
      />
    </Form>
  );
}

interface RuleProps {
  label: string;
  hint: string;
  on: boolean | undefined;
  onChange: (on: boolean) => void;
  /** Shown while the rule is on. */
  children?: ReactNode;
}

function Rule({ label, hint, on = false, onChange, children }: RuleProps) {
  const id = useId();
  return (
    <div className="policy-rule">
      <label className="check field-label">
        <input type="checkbox" checked={on} aria-describedby={id} onChange={() => onChange(!on)} />
        {label}
      </label>
      <p className="hint" id={id}>
        {hint}
      </p>
      {on && children}
    </div>
  );
}
