// The Markdown that AI agents and flows write, as DOM nodes: paragraphs, lists, headings, quotes, code and tables.
// Nothing becomes HTML or an image, no word is lost, and the work is linear in the length of the text. A library
// would nearly double the widget, and CommonMark's rules garble emphasis in Japanese.

import { directBlocks } from "./direction";
import { type Content, create, fragment } from "./dom";
import { spans } from "./spans";

/** A year, or the start of a phone number, begins no item. */
const LIST_ITEM = /^(?:[-*]|\+(?! \d)|(\d{1,3})[.)])[ \t]+(.*)/;
const HEADING = /^#{1,6} +(.*?)(?: #+)?$/;
/** `>5 kg` is no quote. */
const QUOTE = /^(?:\s*>(?![\d=]))+ ?/;
/** The name of a language is left out. Anything else after the marks is the first line of the code. */
const FENCE = /^(`{3,})(?:[a-z][a-z+#-]{0,11}$)?([^`]*)$/;
const RULE = /^([-*_=])(?:\1{2,}|(?: \1){2,})$/;
const TABLE_RULE = /^(?=.*-)(?=.*\|)[-:| ]+$/;
const DEEPEST_LIST = 6;

const add = <Tag extends keyof HTMLElementTagNameMap>(parent: ParentNode, tag: Tag, ...children: Content[]) =>
  parent.appendChild(create(tag, ...children));

const indentOf = (line: string) => line.replaceAll("\t", "    ").search(/\S|$/);

/** None for a line that is no row. A bar that is escaped or in code divides nothing. */
function cellsOf(line = "") {
  const divided = line.trim().replace(/\\.|`[^`]*`|\|/g, (token) => (token === "|" ? "\n" : token));
  return divided.includes("\n") ? divided.replace(/^\n|\n$/g, "").split("\n") : undefined;
}

type OpenItem = { indent: number; list: HTMLElement; item: HTMLElement };

/** `items` are those that a line could still belong to, outermost first. */
function addListItem(root: ParentNode, items: OpenItem[], indent: number, number?: string) {
  const tag = number ? "ol" : "ul";
  let sibling: OpenItem | undefined;
  while ((items.at(-1)?.indent ?? -1) >= indent || items.length >= DEEPEST_LIST) sibling = items.pop();
  const list = sibling?.list.localName === tag ? sibling.list : add(items.at(-1)?.item ?? root, tag);
  const item = add(list, "li");
  // The numbers may be dates or ranks, so they are kept. Only a repeated 1 asks for counting.
  if (number && number !== "1") item.value = Number(number);
  items.push({ indent, list, item });
  return item;
}

function addBlocks(root: ParentNode, lines: string[], origin?: string) {
  const items: OpenItem[] = [];
  /** The paragraph or item that the next line may continue. */
  let open: HTMLElement | undefined;
  let next = 0;

  function takeWhile(belongs: (line: string) => unknown) {
    const first = next;
    while (next < lines.length && belongs(lines[next] ?? "")) next++;
    return lines.slice(first, next);
  }

  function addCode(parent: ParentNode, indent: number, [, marks = "", first]: RegExpMatchArray) {
    const rest = takeWhile((line) => !(line.trim().startsWith(marks) && /^`+$/.test(line.trim())));
    next++;
    const code = rest.map((line) => line.slice(Math.min(indent, line.search(/\S|$/))));
    add(add(parent, "pre"), "code", (first ? [first, ...code] : code).join("\n"));
  }

  function addTable(parent: ParentNode, head: string) {
    next++;
    const table = add(parent, "table");
    // A wide one scrolls, which the keyboard must be able to do.
    table.tabIndex = 0;
    [head, ...takeWhile(cellsOf)].forEach((line, index) => {
      const row = add(table, "tr");
      for (const cell of cellsOf(line) ?? []) add(row, index ? "td" : "th", spans(cell.trim(), origin));
    });
  }

  while (next < lines.length) {
    const raw = lines[next++] ?? "";
    const [line, indent, previous] = [raw.trim(), indentOf(raw), open];
    open = undefined;
    if (!line) continue;
    const item = !RULE.test(line) && line.match(LIST_ITEM);
    if (item) {
      open = addListItem(root, items, indent, item[1]);
      open.append(spans(item[2] ?? "", origin));
      continue;
    }

    while ((items.at(-1)?.indent ?? -1) >= indent) items.pop();
    const parent = items.at(-1)?.item ?? root;
    const [fence, heading] = [line.match(FENCE), line.match(HEADING)];
    if (fence) addCode(parent, indent, fence);
    else if (RULE.test(line)) add(parent, "hr");
    // Not a real heading, which would join the outline of the page around the chat.
    else if (heading) add(add(parent, "p"), "strong", spans(heading[1] ?? "", origin));
    else if (QUOTE.test(line)) {
      const quoted = [line, ...takeWhile((line) => QUOTE.test(line))].map((line) => line.replace(QUOTE, ""));
      addBlocks(add(parent, "blockquote"), quoted, origin);
    } else if (cellsOf(line) && TABLE_RULE.test(lines[next] ?? "")) addTable(parent, line);
    else {
      const continues = previous && (previous === parent || previous.parentNode === parent);
      open = continues ? previous : add(parent, "p");
      if (continues) add(open, "br");
      open.append(spans(line, origin));
    }
  }
}

/** A link to a path leads to `origin`. Without one, the path is shown. */
export function renderMarkdown(text: string, origin?: string) {
  const root = fragment();
  addBlocks(root, text.split(/\r\n|[\n\r\u2028\u2029]/), origin);
  return directBlocks(root);
}
