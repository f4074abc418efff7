import { join } from "node:path";
import { Dice } from "../chaos/dice";
import { bundle } from "../support/bundle";
import { Tap } from "../support/tap";
import { expect, test } from "../support/visitor";
import { ADDRESSES, BOTH_WAYS, MARKDOWN } from "./markdown-texts";

/** Returns a function that has the widget draw a message, and gives the HTML of that. */
async function renderer(visitor) {
  const tap = await Tap.on(visitor.page);
  await visitor.goto();
  await visitor.converse();
  await expect(visitor.page.getByText("Demo Admin joined")).toBeVisible();
  let seq = 100;
  return async (text: string, kind = "ai") => {
    tap.deliverEntry({ seq: ++seq, author: { kind, name: "Sam" }, text });
    const html = await visitor.bubbles.nth(seq - 100).innerHTML();
    return html
      .replaceAll(' target="_blank" rel="noopener noreferrer nofollow"', "")
      .replaceAll(' tabindex="0"', "")
      .replace(/<a href="([^"]*)"(?: dir="ltr")?>\1</g, "<a>$1<")
      .replaceAll(new URL(visitor.page.url()).origin, "ORIGIN");
  };
}

/** In the page: how far from the left each character of these pieces is drawn, on one line. */
function placesOf(bubble: Element, pieces: string[]) {
  bubble.style.whiteSpace = "pre";
  const places: number[] = [];
  const walker = document.createTreeWalker(bubble, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (let at = 0; at < walker.currentNode.nodeValue.length; at++) {
      const range = new Range();
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 1);
      places.push(range.getBoundingClientRect().x);
    }
  }
  return pieces.flatMap((piece) => {
    const start = bubble.textContent.indexOf(piece);
    return places.slice(start, start + (/(?=\p{L})[\p{sc=Arab}\p{sc=Hebr}]/u.test(piece) ? 1 : piece.length));
  });
}

test("the Markdown that models write is drawn as it was meant", async ({ visitor }) => {
  const render = await renderer(visitor);
  for (const [kind, texts] of Object.entries(MARKDOWN)) {
    for (const [text, html] of Object.entries(texts)) expect.soft(await render(text), kind).toBe(html);
  }
});

test("an address becomes a link that ends where the address does", async ({ visitor }) => {
  const render = await renderer(visitor);
  for (const marked of ADDRESSES) {
    for (const kind of ["ai", "member"]) {
      const html = await render(marked.replace(/[{}]/g, ""), kind);
      const shown = html.replace("<a>", "{").replace("</a>", "}").replace(/<.*?>/g, "").replaceAll("&amp;", "&");
      expect.soft(shown, kind).toBe(marked);
    }
  }
});

test("numbers and Latin words keep their order among words that run from the right", async ({ visitor }) => {
  const render = await renderer(visitor);
  for (const [text, pieces] of Object.entries(BOTH_WAYS)) {
    for (const kind of ["ai", "member"]) {
      await render(text, kind);
      await expect(visitor.bubbles.last()).toHaveText(text);
      const places = await visitor.bubbles.last().evaluate(placesOf, pieces);
      expect.soft(places, text).toEqual(places.toSorted((a, b) => a - b));
    }
  }
});

test("whatever marks surround them, no letter or digit is lost", async ({ page }) => {
  const marks = [..."*_`~[]()<>|#-+\\!\"'&:. \t\n", "**", "```", "\n\n", "\n- ", "\n  ", "\n> ", "\n|-|-|\n", "\n```"];
  const starts = ["](", "](https://", "](tel:", "](/", " https://", ' "'];
  const dice = new Dice("markdown");
  // No word is in lower case, since a language's name after a fence is markup.
  const word = (n: number) => `${dice.pick(["W", "Я", "語", "ع", "+7", "7"])}${1000 + n}`;
  const texts = Array.from({ length: 3000 }, () =>
    Array.from({ length: 24 }, (_, n) => [word(n), dice.pick(starts)][dice.below(7)] ?? dice.pick(marks)).join(""),
  );
  await page.addScriptTag({ content: await bundle(join(import.meta.dirname, "markdown-entry.ts")) });
  const shown = await page.evaluate(
    (texts) =>
      texts.map((text, n) => {
        const nodes = renderMarkdown(text, n % 2 ? "https://example.com" : undefined);
        const targets = [...nodes.querySelectorAll("a")].map((a) => `${a.getAttribute("href")} ${a.title}`);
        return `${nodes.textContent} ${targets}`;
      }),
    texts,
  );
  const losing = texts.filter((text, n) => text.match(/[WЯ語ع7]1\d{3}/g)?.some((word) => !shown[n].includes(word)));
  expect(losing).toEqual([]);
});

test("a value that a flow puts in its Markdown is shown as it was typed", async ({ visitor, api, site }) => {
  await api.publish(site.key, {
    version: 1,
    nodes: [
      { id: "start", type: "start", on: "message" },
      { id: "echo", type: "send_message", text: "{{ message }}" },
    ],
    edges: [{ from: "start", to: "echo" }],
  });
  await visitor.goto();
  await visitor.push("do", "chat:open");
  const plain = ADDRESSES.map((text) => text.replace(/[{}]/g, ""));
  for (const [round, texts] of [...Object.values(MARKDOWN).map(Object.keys), plain, ["===\n-\ta"]].entries()) {
    await visitor.type(texts.join("\n"));
    const echo = await visitor.bubbles.nth(2 * round + 1).innerText();
    const lines = (text: string) => text.trim().split(/\s*\n\s*/);
    expect.soft(lines(echo)).toEqual(lines(texts.join("\n")));
  }
});

test("text built to make a parser backtrack or recurse is still shown", async ({ page }) => {
  await page.addScriptTag({ content: await bundle(join(import.meta.dirname, "markdown-entry.ts")) });
  const units = [
    "[",
    "[a](",
    "[a](/(",
    "[\\]",
    "**a ",
    " _a",
    "*a* ",
    "` ``",
    "http://",
    "<http://a/b/東",
    " ",
    "|-",
    "> ",
  ];
  const endings = await page.evaluate(
    (units) => units.map((unit) => renderMarkdown(`${unit.repeat(50_000)} end`).textContent.slice(-3)),
    [...units, "ع 1 ", "ع +", "/東"],
  );
  expect(new Set(endings)).toEqual(new Set(["end"]));
  const stairs = Array.from({ length: 600 }, (_, n) => `${" ".repeat(n)}- a`).join("\n");
  expect(await page.evaluate((text) => renderMarkdown(text).querySelectorAll("ul").length, stairs)).toBe(6);
});
