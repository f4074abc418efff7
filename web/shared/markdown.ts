// The Markdown that AI agents and flows write, as DOM nodes: paragraphs, lists, headings, quotes, code, tables,
// emphasis and links. Nothing becomes HTML or an image, and the work is linear in the length of the text.

const LIST_ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) (.*)/;
const HEADING = /^#{1,6} (.*)/;
const FENCE = /^ *```/;
const RULE = /^(?:-{3,}|\*{3,})$/;
const TABLE_RULE = /^\|[-:| ]+$/;
/** It ends before a sentence's punctuation, which in Japanese and Arabic no space need follow. */
const URL_IN_TEXT = /(https?:\/\/[^\s<>،、。「」（）！？]*[^\s<>،、。「」（）！？.,:;!?'")\]*])/;
const DEEPEST_LIST = 6;

// Each span ends at the next character that could open its like, so no stretch of text is scanned twice by one rule.
const SPAN = new RegExp(
  [
    /\\([\\`*_[\]|#>+.)-])/,
    /`([^`]+)`/,
    /!?\[([^[\]]*)\]\(([^\s()[\]]+(?:\([^\s()[\]]*\)[^\s()[\]]*)?)\)/,
    URL_IN_TEXT,
    /\*\*([^\s*](?:[^*]|\*(?!\*))*)\*\*/,
    /\*([^\s*][^*]*)\*(?!\w)|\b_([^\s_][^_]*)_\b/,
  ]
    .map((rule) => rule.source)
    .join("|"),
  "g",
);

function add<Tag extends keyof HTMLElementTagNameMap>(parent: ParentNode, tag: Tag, ...children: (Node | string)[]) {
  const element = parent.appendChild(document.createElement(tag));
  element.append(...children);
  return element;
}

function addLink(parent: ParentNode, href: string, label: string) {
  if (/^(?:https?:\/\/|mailto:)/i.test(href)) {
    Object.assign(add(parent, "a", label || href), { href, target: "_blank", rel: "noopener noreferrer nofollow" });
  } else {
    parent.append(label);
  }
}

/** Text exactly as it was typed, with its addresses as links. */
export function renderPlainText(text: string): DocumentFragment {
  const fragment = document.createDocumentFragment();
  text.split(URL_IN_TEXT).forEach((part, index) => {
    if (index % 2) addLink(fragment, part, part);
    else fragment.append(part);
  });
  return fragment;
}

function spans(text: string): DocumentFragment {
  const fragment = document.createDocumentFragment();
  let done = 0;
  for (const match of text.matchAll(SPAN)) {
    const [whole, escaped, code, label = "", href, url, strong, starred, underscored] = match;
    fragment.append(text.slice(done, match.index));
    done = match.index + whole.length;
    if (escaped) fragment.append(escaped);
    else if (code) add(fragment, "code", code);
    else if (href || url) addLink(fragment, href ?? url ?? "", label);
    else add(fragment, strong ? "strong" : "em", spans(strong ?? starred ?? underscored ?? ""));
  }
  fragment.append(text.slice(done));
  return fragment;
}

function addTableRow(table: HTMLElement, line: string, cellTag: "th" | "td") {
  const row = add(table, "tr");
  for (const cell of line.slice(1).replace(/\|$/, "").split("|")) add(row, cellTag, spans(cell.trim()));
}

type OpenList = { indent: number; element: HTMLElement };

function addListItem(root: ParentNode, lists: OpenList[], [, spaces = "", number, text = ""]: RegExpMatchArray) {
  const indent = spaces.length;
  const tag = number ? "ol" : "ul";
  const ends = (list?: OpenList) =>
    list && (list.indent > indent || (list.indent === indent && list.element.localName !== tag));
  while (ends(lists.at(-1))) lists.pop();
  let list = lists.at(-1);
  if (!list || (list.indent < indent && lists.length < DEEPEST_LIST)) {
    list = { indent, element: add(list?.element.lastElementChild ?? root, tag) };
    if (number) list.element.setAttribute("start", number);
    lists.push(list);
  }
  add(list.element, "li", spans(text));
}

export function renderMarkdown(text: string): DocumentFragment {
  const root = document.createDocumentFragment();
  const lines = text.split(/\r\n|[\n\r\u2028\u2029]/);
  let lists: OpenList[] = [];
  /** The block that the next line may continue. */
  let open: HTMLElement | undefined;

  for (let index = 0; index < lines.length; index++) {
    const raw = lines[index] ?? "";
    const line = raw.trim();
    const within = open?.localName;
    if (FENCE.test(raw)) {
      open = within === "code" ? undefined : add(add(root, "pre"), "code");
      lists = [];
      continue;
    }
    if (open && within === "code") {
      open.append(`${raw}\n`);
      continue;
    }

    const item = raw.match(LIST_ITEM);
    if (item) addListItem(root, lists, item);
    if (item || !line || RULE.test(line)) {
      open = undefined;
      continue;
    }
    const lastItem = lists.at(-1)?.element.lastElementChild;
    if (lastItem && raw.startsWith(" ")) {
      add(lastItem, "br").after(spans(line));
      continue;
    }

    lists = [];
    const heading = line.match(HEADING);
    if (heading) {
      // Not a real heading, which would join the outline of the page around the chat.
      add(add(root, "p"), "strong", spans(heading[1] ?? ""));
      open = undefined;
    } else if (open && within === "table" && line.startsWith("|")) {
      if (!TABLE_RULE.test(line)) addTableRow(open, line, "td");
    } else if (line.startsWith("|") && TABLE_RULE.test(lines[index + 1]?.trim() ?? "")) {
      open = add(root, "table");
      addTableRow(open, line, "th");
    } else {
      const tag = line.startsWith(">") ? "blockquote" : "p";
      if (open && within === tag) add(open, "br");
      else open = add(root, tag);
      open.append(spans(line.replace(/^> ?/, "")));
    }
  }
  return root;
}
