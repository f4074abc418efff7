import "./tags.css";
import type { Priority } from "../api/types";
import type { ListFilter } from "../inbox/queries";
import { PRIORITY_OPTIONS } from "./priority";
import { useTagNames } from "./queries";

interface TagFiltersProps {
  filter: Pick<ListFilter, "site" | "tag" | "priority">;
  onChange: (change: Pick<ListFilter, "tag" | "priority">) => void;
}

/** Narrows the inbox. A filter that is on stands out, since it may hide a visitor who waits. */
export function TagFilters({ filter: { site, tag, priority }, onChange }: TagFiltersProps) {
  const names = useTagNames(site, tag);
  return (
    <>
      <select
        aria-label="Filter by priority"
        className="tags-filter"
        data-on={priority !== undefined}
        value={priority ?? ""}
        onChange={({ target }) => onChange({ priority: (target.value || undefined) as Priority | undefined })}
      >
        <option value="">Any priority</option>
        {PRIORITY_OPTIONS.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      {names.length > 0 && (
        <select
          aria-label="Filter by tag"
          className="tags-filter"
          data-on={tag !== undefined}
          value={tag ?? ""}
          onChange={({ target }) => onChange({ tag: target.value || undefined })}
        >
          <option value="">Any tag</option>
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
    </>
  );
}
