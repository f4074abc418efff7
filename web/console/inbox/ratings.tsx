import { ThumbsDown, ThumbsUp } from "lucide-react";
import type { Entry } from "../api/types";
import { Badge } from "../ui/Badge";

/** On the answer or the resolving that the visitor was asked about. */
export function RatingMark({ rating }: { rating: NonNullable<Entry["rating"]> }) {
  if (rating.helped === null) return <span className="hint">Asked whether this helped</span>;
  return rating.helped ? (
    <Badge tone="success" icon={ThumbsUp}>
      Helped
    </Badge>
  ) : (
    <Badge tone="danger" icon={ThumbsDown}>
      Did not help
    </Badge>
  );
}

/** A comment or a change of mind repeats the whole rating, so only the last of each is shown. */
export function withoutEarlierRatings(entries: Entry[]): Entry[] {
  const idOf = ({ event }: Entry) => (event?.type === "rated" ? event.rating : undefined);
  const last = new Map(entries.map((entry) => [idOf(entry), entry]));
  return entries.filter((entry) => !idOf(entry) || last.get(idOf(entry)) === entry);
}
