import { Fragment, useMemo } from "react";
import type { Change } from "../../shared/outline";
import type { Call } from "../api/types";
import { Value } from "../calls/Value";
import { isObject, own } from "../ui/json";
import { arrange, linesOf } from "./blocks";
import { Miniature } from "./Miniature";
import { textOf } from "./results";

const CHANGES: [Change, string][] = [
  ["+", "Appeared"],
  ["~", "Changed"],
  ["-", "Went"],
];

/** A ready-made call's result, with what it holds of the page drawn as the page. */
export function PageResult({ call }: { call: Call }) {
  const [outline, changes] = [textOf(call, "outline"), textOf(call, "changes")];
  if (!isObject(call.result)) return <Value value={call.result} />;
  const drawn = { outline, changes };
  const rest = Object.entries(call.result).filter(([name, value]) => value !== null && own(drawn, name) === undefined);
  return (
    <>
      <Value value={Object.fromEntries(rest)} />
      {outline && <OutlineView outline={outline} />}
      {changes && <ChangesView changes={changes} />}
    </>
  );
}

function OutlineView({ outline }: { outline: string }) {
  return <Miniature {...useMemo(() => arrange(linesOf(outline)), [outline])} />;
}

function ChangesView({ changes }: { changes: string }) {
  const lines = useMemo(() => linesOf(changes), [changes]);
  return CHANGES.map(([sign, caption]) => {
    // A line without a sign says that the list was cut short.
    const some = lines.filter(({ change = "-" }) => change === sign);
    return (
      some.length > 0 && (
        <Fragment key={sign}>
          <p className="call-caption">{caption}</p>
          <Miniature {...arrange(some, { groups: false })} />
        </Fragment>
      )
    );
  });
}
