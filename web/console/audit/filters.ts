import { useSearchParams } from "wouter";
import type { CallerKind, CallStatus } from "../api/types";
import { useSettled } from "../ui/words";

const NAMES = ["site", "conversation", "member", "user", "function", "status", "caller", "from", "to"] as const;

/** As the address holds them, where `from` and `to` are days. */
export type Filters = Partial<Record<(typeof NAMES)[number], string>>;

export type Format = "csv" | "jsonl";

/** The filters live in the address, so that a view can be linked to. */
export function useFilters(): [Filters, (filters: Filters) => void] {
  const [params, setParams] = useSearchParams();
  const filters = withoutEmpty(Object.fromEntries(NAMES.map((name) => [name, params.get(name)])));
  return [filters, (next) => setParams(withoutEmpty(next), { replace: true })];
}

/** The filters once the typing pauses. */
export function useSettledFilters(filters: Filters): Filters {
  return JSON.parse(useSettled(JSON.stringify(filters)));
}

/** As the API takes them. A day is the member's own, and both ends are included. */
export function toQuery({ status, caller, from, to, ...rest }: Filters) {
  return {
    ...rest,
    // The server names a value that is none of these.
    status: status as CallStatus | undefined,
    caller: caller as CallerKind | undefined,
    from: from && (new Date(`${from}T00:00`).toJSON() ?? from),
    to: to && (new Date(`${to}T23:59:59.999`).toJSON() ?? to),
  };
}

export function exportUrl(filters: Filters, format: Format): string {
  return `/api/v1/calls/export?${new URLSearchParams(withoutEmpty({ ...toQuery(filters), format }))}`;
}

function withoutEmpty(values: Record<string, string | null | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter((entry): entry is [string, string] => !!entry[1]));
}
