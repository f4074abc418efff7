// A page's outline, a part at a time. Each part is read from the page as it is then: only a bookmark is kept.

import { faceOf } from "./faces";
import { bytesOf, formatLine } from "./format";
import { type FoundLine, LINE_CHARS } from "./lines";
import { resolve } from "./refs";
import { keepSurvey, withKeptSurvey } from "./survey";
import { isOnPage, parentOf } from "./tree";
import { currentCensor } from "./typed";
import { walk } from "./walk";

/** About 2,500 tokens, so that a small model has room for a part and the conversation. */
const PART_BYTES = 8_000;
const KEPT_BOOKMARKS = 20;

/** A long text makes several lines that start at one node. `skip` of them have been read. */
type Place = { node: WeakRef<Node>; skip: number; inPopup: boolean };
/** The first place that is still on the page is where to go on. The others repeat a little, but leave nothing out. */
type Bookmark = { within?: string; places: Place[] };

const bookmarks = new Map<string, Bookmark>();

const startsSomewhere = ({ kind }: FoundLine) => kind !== "end" && kind !== "note";

function keep(bookmark: Bookmark) {
  const id = `p${Math.floor(Math.random() * 1e6)}`;
  bookmarks.set(id, bookmark);
  keepSurvey();
  for (const oldest of bookmarks.keys()) if (bookmarks.size > KEPT_BOOKMARKS) bookmarks.delete(oldest);
  return id;
}

type Start = { within?: string; from?: Node; skip?: number; fromPopup?: boolean };

function open(after: string): Start {
  const bookmark = bookmarks.get(after);
  if (!bookmark) throw new Error(`"${after}" is not a "next" of this page. Read it again without "after".`);
  for (const { node, skip, inPopup } of bookmark.places) {
    const from = node.deref();
    const parent = from && parentOf(from);
    if (parent && isOnPage(parent)) return { within: bookmark.within, from, skip, fromPopup: inPopup };
  }
  if (bookmark.places.every(({ inPopup }) => inPopup)) return {};
  throw new Error('The page has been drawn anew since that part was read. Read it again without "after".');
}

function readPart({ within, from, fromPopup, skip = 0 }: Start) {
  const weight = PART_BYTES + skip * (LINE_CHARS + 2);
  const { lines, isCutShort, popupLines } = walk({
    within: within ? faceOf(resolve(within).element) : undefined,
    from,
    fromPopup,
    weight,
  });
  const style = { censor: currentCensor(), withRefs: true };
  // The last line of a walk that was cut short may lack its end, so the next part starts with it.
  const last = isCutShort ? lines.findLast(startsSomewhere) : undefined;

  const written: string[] = [];
  const places: Place[] = [];
  let bytes = 0;
  let previous: { node?: Node; skip: number } = { skip: 0 };
  for (const [index, line] of lines.entries()) {
    if (startsSomewhere(line)) {
      previous = { node: line.node, skip: line.node === previous.node ? previous.skip + 1 : 0 };
      if (line.node === from && previous.skip < skip) continue;
      places.push({ node: new WeakRef(line.node), skip: previous.skip, inPopup: index < popupLines });
    }
    const text = formatLine(line, style);
    bytes += bytesOf(text);
    if (startsSomewhere(line) && (line === last || (bytes > PART_BYTES && places.length > 1))) {
      return { outline: written.join("\n"), next: keep({ within, places: places.reverse() }) };
    }
    written.push(text);
  }
  return { outline: written.join("\n"), next: null };
}

/** Small models fill in every argument, such as `within` with the page's URL. What is no ref or `next` is ignored. */
export function readOutline({ within = "", after = "" }: { within?: string; after?: string }) {
  if (/^p\d+$/.test(after)) return withKeptSurvey(() => readPart(open(after)));
  return readPart({ within: /^\[?(e\d+)\]?$/.exec(within)?.[1] });
}
