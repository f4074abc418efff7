import { Tap } from "../support/tap";
import { expect, test } from "../support/visitor";

const author = { kind: "ai", name: "Assistant" };

async function renderer(visitor) {
  const tap = await Tap.on(visitor.page);
  await visitor.goto();
  await visitor.converse();
  await expect(visitor.page.getByText("Demo Admin joined")).toBeVisible();
  let seq = 100;
  return async (text) => {
    tap.deliverEntry({ seq: ++seq, author, text });
    await expect(visitor.bubbles).toHaveCount(seq - 99);
    const html = await visitor.bubbles.last().innerHTML();
    return html.replaceAll(' target="_blank" rel="noopener noreferrer nofollow"', "");
  };
}

test("an AI agent's Markdown becomes text, lists, code, tables and links", async ({ visitor }) => {
  const render = await renderer(visitor);
  for (const [text, html] of Object.entries({
    "One\r\nline\n\nTwo": "<p>One<br>line</p><p>Two</p>",
    "**bold *and* more** _em_ `a*b*`": "<p><strong>bold <em>and</em> more</strong> <em>em</em> <code>a*b*</code></p>",
    "get_order_status, 2 * 3 * 4, \\*plain\\*, **open": "<p>get_order_status, 2 * 3 * 4, *plain*, **open</p>",
    "## Cart\n- a\n  - b\n- c\n\n3. d": `<p><strong>Cart</strong></p><ul><li>a<ul><li>b</li></ul></li><li>c</li></ul><ol start="3"><li>d</li></ol>`,
    "```js\n- **x**\n\n```\n> Quote": "<pre><code>- **x**\n\n</code></pre><blockquote>Quote</blockquote>",
    "| A | B |\n|---|--:|\n| 1 | 2 |": "<table><tr><th>A</th><th>B</th></tr><tr><td>1</td><td>2</td></tr></table>",
    "[Help](https://example.com/a_(b)) or https://example.com/x.": `<p><a href="https://example.com/a_(b)">Help</a> or <a href="https://example.com/x">https://example.com/x</a>.</p>`,
    "[Mail](mailto:a@example.com)": '<p><a href="mailto:a@example.com">Mail</a></p>',
  })) {
    expect(await render(text)).toBe(html);
  }
});

test("Markdown makes no HTML, image or script link", async ({ visitor }) => {
  const render = await renderer(visitor);
  for (const [text, html] of Object.entries({
    "<img src=x onerror=alert(1)>": "<p>&lt;img src=x onerror=alert(1)&gt;</p>",
    "![Chart](https://example.com/c.png)": '<p><a href="https://example.com/c.png">Chart</a></p>',
    "[a](javascript:alert(1)) [b](JaVaScRiPt:x) [c](data:text/html,x) [d](//example.com)": "<p>a b c d</p>",
  })) {
    expect(await render(text)).toBe(html);
  }
});

test("text built to make a parser backtrack or recurse is still shown", async ({ visitor }) => {
  const render = await renderer(visitor);
  await visitor.push("do", "chat:close");
  for (const unit of ["[", "[a](", "[a](b(", "**a ", " _a", "http://", " ", "|-"]) {
    expect((await render(`${unit.repeat(100_000)} end`)).slice(-40)).toContain("end");
  }
  const stairs = Array.from({ length: 600 }, (_, n) => `${" ".repeat(n)}- a`).join("\n");
  expect((await render(stairs)).match(/<ul>/g)).toHaveLength(6);
});
