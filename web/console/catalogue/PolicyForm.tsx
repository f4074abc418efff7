import { type ReactNode, useId } from "react";
import type { CallerKind, FunctionReport, Member, Policy } from "../api/types";
import { CALLERS } from "../calls/status";
import { EditForm } from "../editing/EditForm";
import type { Fields } from "../editing/fields";
import { editable } from "../editing/save";
import { Choices } from "./Choices";
import { draftName, policyOf } from "./policy";
import { CALLER_KINDS } from "./standing";

interface PolicyFormProps {
  site: string;
  name: string;
  report: FunctionReport | undefined;
  members: Member[];
}

type Rules = Required<Omit<Policy, "pinned">>;

const LABELS = {
  off: "Off",
  callers: "Only some callers",
  members: "Only some members",
  approvers: "Needs approval",
  confirm: "Ask the visitor first",
  sensitive: "Sensitive",
};

export function PolicyForm(props: PolicyFormProps) {
  const { site, name, members } = props;
  const nameOf = (id: string) => members.find((member) => member.id === id)?.name ?? "A removed member";
  const policy = editable<Policy, Rules>({
    draft: `${site}.policy.${draftName(name)}`,
    ...policyOf(site, name),
    read: ({ off = false, callers = null, members = null, approvers = null, confirm = false, sensitive = false }) => ({
      off,
      callers,
      members,
      approvers,
      confirm,
      sensitive,
    }),
    write: (rules) => rules,
    labels: LABELS,
    show(field, value) {
      if (!Array.isArray(value)) return value ? "On" : "Off";
      return (
        value.map((one) => (field === "callers" ? CALLERS[one as CallerKind] : nameOf(one))).join(", ") || "Nobody"
      );
    },
  });
  return (
    <EditForm editable={policy} submit="Save policy">
      {(fields) => <PolicyFields {...props} fields={fields} />}
    </EditForm>
  );
}

function PolicyFields({ site, report, members, fields }: PolicyFormProps & { fields: Fields<Rules> }) {
  const { values: policy, set: change } = fields;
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

  return (
    <>
      <Rule label={LABELS.off} hint="Nobody sees or calls it." on={policy.off} onChange={(off) => change({ off })} />
      <Rule
        label={LABELS.callers}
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
        label={LABELS.members}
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
        label={LABELS.approvers}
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
        label={LABELS.confirm}
        hint={`They see the caller and the arguments, and allow or decline.${also("confirm")}`}
        on={policy.confirm}
        onChange={(confirm) => change({ confirm })}
      />
      <Rule
        label={LABELS.sensitive}
        hint={`From now on, its arguments and result are never stored.${also("sensitive")}`}
        on={policy.sensitive}
        onChange={(sensitive) => change({ sensitive })}
      />
    </>
  );
}

interface RuleProps {
  label: string;
  hint: string;
  on: boolean;
  onChange: (on: boolean) => void;
  /** Shown while the rule is on. */
  children?: ReactNode;
}

function Rule({ label, hint, on, onChange, children }: RuleProps) {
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
