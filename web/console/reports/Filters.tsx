import { useQuery } from "@tanstack/react-query";
import { membersQuery } from "../api/accounts";
import { memberOptions } from "../audit/FilterBar";
import { removedMembersQuery } from "../audit/queries";
import { CHANNEL_NAMES } from "../channels/marks";
import { PRIORITY_OPTIONS } from "../tags/priority";
import { useTagNames } from "../tags/queries";
import { FilterRow } from "../ui/FilterRow";
import { SelectField, TextField } from "../ui/Form";
import { PERIODS, type View } from "./view";

export function Filters({ site, view: { period, selection, timeZone, change } }: { site: string; view: View }) {
  const tags = useTagNames(site, selection.tag).map((name): [string, string] => [name, name]);
  const members = memberOptions(useQuery(membersQuery).data ?? [], useQuery(removedMembersQuery).data ?? []);
  const zones = new Set([...Intl.supportedValuesOf("timeZone"), "UTC", timeZone].sort());
  const days = { period: "", from: selection.from ?? "", to: selection.to ?? "" };

  function select(
    name: "member" | "channel" | "tag" | "priority",
    label: string,
    options: [value: string, label: string][],
  ) {
    return (
      <SelectField
        label={label}
        value={selection[name] ?? ""}
        onChange={({ target }) => change({ [name]: target.value })}
      >
        <option value="">All</option>
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
    );
  }

  function day(name: "from" | "to", label: string) {
    return (
      <TextField
        label={label}
        type="date"
        value={days[name]}
        onChange={({ target }) => change({ ...days, [name]: target.value })}
      />
    );
  }

  return (
    <FilterRow
      inUse={
        period === "custom" || Boolean(selection.member || selection.channel || selection.tag || selection.priority)
      }
    >
      <SelectField
        label="Period"
        value={period}
        onChange={({ target: { value } }) => change(value === "custom" ? days : { period: value, from: "", to: "" })}
      >
        {Object.entries(PERIODS).map(([name, { label }]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
        <option value="custom">Other days</option>
      </SelectField>
      <SelectField label="Time zone" value={timeZone} onChange={({ target }) => change({ time_zone: target.value })}>
        {[...zones].map((zone) => (
          <option key={zone} value={zone}>
            {zone.replaceAll("_", " ")}
          </option>
        ))}
      </SelectField>
      {day("from", "From")}
      {day("to", "To")}
      {select("member", "Member", members)}
      {select("channel", "Channel", Object.entries(CHANNEL_NAMES))}
      {tags.length > 0 && select("tag", "Tag", tags)}
      {select("priority", "Priority", PRIORITY_OPTIONS)}
    </FilterRow>
  );
}
