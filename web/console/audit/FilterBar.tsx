import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { membersQuery } from "../api/accounts";
import { CALLERS, STATUSES } from "../calls/status";
import { SelectField, TextField } from "../ui/Form";
import type { Filters } from "./filters";

const TYPING_PAUSE_MS = 300;

export function FilterBar({ filters, onChange }: { filters: Filters; onChange: (filters: Filters) => void }) {
  const members = useQuery(membersQuery).data ?? [];

  function select(name: keyof Filters, label: string, options: [value: string, label: string][]) {
    const value = filters[name] ?? "";
    // A link may name a member who has since been removed.
    const unlisted = value !== "" && !options.some(([option]) => option === value);
    return (
      <SelectField
        label={label}
        value={value}
        onChange={(event) => onChange({ ...filters, [name]: event.target.value })}
      >
        <option value="">All</option>
        {unlisted && <option>{value}</option>}
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
    );
  }

  function typed(name: keyof Filters) {
    return { value: filters[name] ?? "", onSettled: (value: string) => onChange({ ...filters, [name]: value }) };
  }

  return (
    <search className="audit-filters" aria-label="Filters">
      <TypedFilter label="Function" placeholder="Exact name" {...typed("function")} />
      {select(
        "status",
        "Outcome",
        Object.entries(STATUSES).map(([status, { label }]) => [status, `${label} (${status})`]),
      )}
      {select("caller", "Caller", Object.entries(CALLERS))}
      {select(
        "member",
        "Member",
        members.map(({ id, name }) => [id, name]),
      )}
      <TypedFilter label="User" placeholder="User or visitor ID" {...typed("user")} />
      <TypedFilter label="From" type="date" {...typed("from")} />
      <TypedFilter label="To" type="date" {...typed("to")} />
    </search>
  );
}

interface TypedFilterProps {
  label: string;
  type?: "date";
  placeholder?: string;
  value: string;
  onSettled: (value: string) => void;
}

/** Applies what is typed once the typing pauses. */
function TypedFilter({ value, onSettled, ...rest }: TypedFilterProps) {
  const [typed, setTyped] = useState<string>();
  const settle = useEffectEvent((text: string) => {
    onSettled(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => settle(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return <TextField {...rest} value={typed ?? value} onChange={(event) => setTyped(event.target.value)} />;
}
