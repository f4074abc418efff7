import { useQuery } from "@tanstack/react-query";
import type { ChangeEvent } from "react";
import { membersQuery } from "../api/accounts";
import type { Member } from "../api/types";
import { CALLERS, STATUSES } from "../calls/status";
import { FilterRow } from "../ui/FilterRow";
import { SelectField, TextField } from "../ui/Form";
import type { Filters } from "./filters";
import { removedMembersQuery } from "./queries";

export function FilterBar({ filters, onChange }: { filters: Filters; onChange: (filters: Filters) => void }) {
  const members = useQuery(membersQuery).data ?? [];
  const removed = useQuery(removedMembersQuery).data ?? [];

  function select(name: keyof Filters, label: string, options: [value: string, label: string][]) {
    const value = filters[name] ?? "";
    // A link may name a member whom the viewer does not know.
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
    const change = ({ target }: ChangeEvent<HTMLInputElement>) => onChange({ ...filters, [name]: target.value });
    return { value: filters[name] ?? "", onChange: change };
  }

  return (
    <FilterRow
      inUse={Boolean(filters.status || filters.caller || filters.member || filters.user || filters.from || filters.to)}
    >
      <TextField label="Function" placeholder="Exact name" {...typed("function")} />
      {select(
        "status",
        "Outcome",
        Object.entries(STATUSES).map(([status, { label }]) => [status, `${label} (${status})`]),
      )}
      {select("caller", "Caller", Object.entries(CALLERS))}
      {select("member", "Member", memberOptions(members, removed))}
      <TextField label="User" placeholder="User or visitor ID" {...typed("user")} />
      <TextField label="From" type="date" {...typed("from")} />
      <TextField label="To" type="date" {...typed("to")} />
    </FilterRow>
  );
}

/** Namesakes are told apart by their addresses. */
export function memberOptions(members: Member[], removed: Member[]): [string, string][] {
  const all = [...members, ...removed];
  return all.map((member) => {
    const hasNamesake = all.some((other) => other !== member && other.name === member.name);
    const notes = [hasNamesake && member.email, removed.includes(member) && "removed"].filter(Boolean);
    return [member.id, notes.length > 0 ? `${member.name} (${notes.join(", ")})` : member.name];
  });
}
