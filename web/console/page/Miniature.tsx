import "./miniature.css";
import { ChevronDown, Image, Lock } from "lucide-react";
import { createContext, Fragment, type ReactNode, use } from "react";
import type { Entry, Part } from "../../shared/outline";
import { type Block, type Group, type Table, withKeys } from "./blocks";
import { has, isOn, nameOf, shapeOf } from "./roles";

interface Picking {
  /** The ref of the item whose actions are open. */
  picked: string | undefined;
  pick: (ref: string | undefined) => void;
  actionsFor: (item: Entry) => ReactNode;
}

/** Within this, items can be picked. Elsewhere the miniature is only a picture. */
export const PickingContext = createContext<Picking | null>(null);

const ONLY_READ = ["img", "alert", "status", "progressbar"];
const STATES_IN_WORDS = "expanded mixed disabled readonly required ascending descending active".split(" ");

/** A page as its outline tells it. All of the page's words are drawn as text, and none becomes a link. */
export function Miniature({ blocks, cut }: { blocks: Block[]; cut: boolean }) {
  return (
    <div className="miniature">
      <Blocks blocks={blocks} />
      {cut && <p className="hint">The rest is too long to draw.</p>}
    </div>
  );
}

function identityOf(block: Block): string {
  if (block.kind === "group") return identityOf(block.entry);
  return (block.kind === "entry" && block.ref) || block.kind;
}

function Blocks({ blocks }: { blocks: Block[] }) {
  return withKeys(blocks, identityOf).map(([key, block]) => {
    if (block.kind === "group") return <GroupView key={key} group={block} />;
    if (block.kind === "table") return <TableView key={key} table={block} />;
    if (block.kind === "note")
      return (
        <p key={key} className="hint">
          {block.text}
        </p>
      );
    return (
      <Fragment key={key}>
        <PartView part={block} />
        <Actions among={[block]} />
      </Fragment>
    );
  });
}

function GroupView({ group: { entry, blocks } }: { group: Group }) {
  const titled = entry.name !== "" || entry.role.endsWith("dialog") || has(entry, "more-above", "more-below");
  return (
    <div className="miniature-group" data-role={entry.role}>
      {titled && <Blocks blocks={[entry]} />}
      <Blocks blocks={blocks} />
    </div>
  );
}

function TableView({ table: { rows } }: { table: Table }) {
  const picked = use(PickingContext)?.picked;
  const refIn = (parts: Part[]) => parts.map(identityOf).find((identity) => /\d/.test(identity)) ?? "row";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll sideways, so the keyboard must reach it
    <div className="miniature-table" tabIndex={0}>
      <table>
        <tbody>
          {withKeys(rows, ({ cells }) => refIn(cells.flat())).map(([key, { cells }]) => (
            <Fragment key={key}>
              <tr>
                {withKeys(cells, () => "cell").map(([key, parts]) => (
                  <td key={key}>
                    {withKeys(parts, identityOf).map(([key, part]) => (
                      <PartView key={key} part={part} />
                    ))}
                  </td>
                ))}
              </tr>
              {findItem(cells.flat(), picked) && (
                <tr className="miniature-row-actions">
                  <td colSpan={cells.length}>
                    <Actions among={cells.flat()} />
                  </td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const findItem = (parts: Part[], ref: string | undefined) =>
  parts.find((part): part is Entry => part.kind === "entry" && ref !== undefined && part.ref === ref);

function Actions({ among }: { among: Part[] }) {
  const picking = use(PickingContext);
  const item = findItem(among, picking?.picked);
  return item && picking?.actionsFor(item);
}

function PartView({ part }: { part: Part }) {
  const Heading = use(PickingContext) ? "h3" : "p";
  if (part.kind === "text") return <p dir="auto">{part.text}</p>;
  if (part.role === "heading")
    return (
      <Heading className="miniature-heading" dir="auto">
        {part.ref ? <Item item={part} /> : nameOf(part)}
      </Heading>
    );
  if (part.ref || !ONLY_READ.includes(part.role)) return <Item item={part} />;
  return (
    <p className="miniature-aside" data-role={part.role} dir="auto">
      {part.role === "img" && <Image />}
      {[part.name, part.value].filter(Boolean).join(": ")}
    </p>
  );
}

function Item({ item }: { item: Entry }) {
  const picking = use(PickingContext);
  const shape = shapeOf(item);
  const look = { className: "miniature-item", "data-shape": shape, "data-role": item.role, "data-on": isOn(item) };
  const states = STATES_IN_WORDS.filter((state) => has(item, state));
  const spoken = [item.role, shape === "toggle" ? (isOn(item) ? "on" : "off") : isOn(item) && "selected"];
  const content = (
    <>
      <bdi className="miniature-name">{nameOf(item)}</bdi>
      {shape !== "words" && <span className="visually-hidden">{`, ${spoken.filter(Boolean).join(", ")}`}</span>}
      {states.length > 0 && <span className="miniature-states"> {states.join(", ")}</span>}
      {shape === "field" ? <Contents field={item} /> : item.value && <bdi className="muted"> {item.value}</bdi>}
      {has(item, "invalid") && <bdi className="miniature-problem"> {item.problem ?? "Invalid"}</bdi>}
    </>
  );
  if (!picking || !item.ref)
    return (
      <span {...look} title={item.ref}>
        {content}
      </span>
    );
  const open = picking.picked === item.ref;
  return (
    <button
      type="button"
      {...look}
      data-ref={item.ref}
      aria-expanded={open}
      onClick={() => picking.pick(open ? undefined : item.ref)}
    >
      {content}
    </button>
  );
}

function Contents({ field }: { field: Entry }) {
  return (
    <span className="miniature-contents">
      {field.value ? <bdi> {field.value}</bdi> : <i> {has(field, "filled") ? "Filled in" : "Empty"}</i>}
      {has(field, "secret") ? <Lock /> : field.role === "combobox" && <ChevronDown />}
    </span>
  );
}
