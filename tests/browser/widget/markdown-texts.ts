// What models and people write, and the HTML of each. A link to its own text is written `<a>…</a>`.

const p = (html: string) => `<p>${html}</p>`;
const unchanged = (...texts: string[]) => Object.fromEntries(texts.map((text) => [text, p(text)]));

export const MARKDOWN = {
  links: {
    "[ring us](tel:+15555550100)": p('<a href="tel:+15555550100" title="+15555550100">ring us</a>'),
    "[Call](tel:+1 (555) 555-0100).": p('<a href="tel:+1 (555) 555-0100" title="+1 (555) 555-0100">Call</a>.'),
    "[Mail](mailto:a@example.com?subject=My order)": p(
      '<a href="mailto:a@example.com?subject=My order" title="a@example.com">Mail</a>',
    ),
    '[Help](https://example.com/a_(b) "Our (new) help")': p(
      '<a href="https://example.com/a_(b)" title="Our (new) help">Help</a>',
    ),
    "[**Terms** [2027]](<https://example.com/?a=1&amp;b=2>)": p(
      '<a href="https://example.com/?a=1&amp;b=2"><strong>Terms</strong> [2027]</a>',
    ),
    "[https://example.com](https://example.com) <https://example.com/a>": p(
      "<a>https://example.com</a> <a>https://example.com/a</a>",
    ),
    "[Orders](/orders) [Shop](www.example.com)": p(
      '<a href="ORIGIN/orders">Orders</a> <a href="https://www.example.com">Shop</a>',
    ),
    "![Chart](https://example.com/c.png)": p('<a href="https://example.com/c.png">Chart</a>'),
    "**https://example.com/a_b_**です": p("<strong><a>https://example.com/a_b_</a></strong>です"),
    ...unchanged("[設定](右上)", "items[0](1042)", "[Help](#faq)", "[x] done"),
  },
  emphasis: {
    "**bold *and* more** _em_ `a*b*`": p("<strong>bold <em>and</em> more</strong> <em>em</em> <code>a*b*</code>"),
    "***both*** __Two words__ ~~$20~~": p("<em><strong>both</strong></em> <strong>Two words</strong> <s>$20</s>"),
    "**a *b*** **5**kg **+**": p("<strong>a <em>b</em></strong> <strong>5</strong>kg <strong>+</strong>"),
    "これは**「重要」**です。API**キー**と*強調*を": p(
      "これは<strong>「重要」</strong>です。API<strong>キー</strong>と<em>強調</em>を",
    ),
    "**注意：**请**不要**关闭": p("<strong>注意：</strong>请<strong>不要</strong>关闭"),
    "**Важно:** _нет_": p("<strong>Важно:</strong> <em>нет</em>"),
    "**\\[a\\](b) \\*c\\*** **use `**`**": p("<strong>[a](b) *c*</strong> <strong>use <code>**</code></strong>"),
    ...unchanged(
      "get_order_status, __init__, 注文_一覧_2027.csv, имя_файла_1",
      "2 * 3 * 4, 2*3*4, 2**8 or 2**16",
      "A 5* hotel or a 4* one",
      "*Terms apply, **open",
      "*.txt and *.md",
      "**** **** **** 4242",
      "j***@e***.com and ***-**-1234",
      "~5 to ~10 days",
      "C:\\Users\\ada",
    ),
  },
  "code and entities": {
    "``a ` b`` and\n```A-1042```": p("<code>a ` b</code> and<br><code>A-1042</code>"),
    "```js\n- **x**\n\n```\nAfter": "<pre><code>- **x**\n</code></pre><p>After</p>",
    "```SAVE10\n```": "<pre><code>SAVE10</code></pre>",
    "````md\n```\na\n```\n````": "<pre><code>```\na\n```</code></pre>",
    "R&amp;D &lt;b&gt; &#39;&#x20AC;&#8364; &madeup; \\&amp; `&amp;`": p(
      "R&amp;D &lt;b&gt; '€€ &amp;madeup; &amp;amp; <code>&amp;amp;</code>",
    ),
  },
  blocks: {
    "One\r\nline\n\nTwo": "<p>One<br>line</p><p>Two</p>",
    "## Cart ##\n#1 in C#\n\n* * *": "<p><strong>Cart</strong></p><p>#1 in C#</p><hr>",
    "- a\n  - b\n\t- c\n- d": "<ul><li>a<ul><li>b<ul><li>c</li></ul></li></ul></li><li>d</li></ul>",
    "1. a\n   more\n\n   Then\n1. b": "<ol><li>a<br>more<p>Then</p></li><li>b</li></ol>",
    "10. Januar\n24. Dezember": '<ol><li value="10">Januar</li><li value="24">Dezember</li></ol>',
    "1. Run\n   ```sh\n   ls\n   ```\n   - a\n2) Done":
      '<ol><li>Run<pre><code>ls</code></pre><ul><li>a</li></ul></li><li value="2">Done</li></ol>',
    "> Note\n> - a\n\n>5 kg": "<blockquote><p>Note</p><ul><li>a</li></ul></blockquote><p>&gt;5 kg</p>",
    "| A | B |\n|---|--:|\n| - | - |\n| a\\|b<br>c | `d|e` |":
      "<table><tr><th>A</th><th>B</th></tr><tr><td>-</td><td>-</td></tr><tr><td>a|b<br>c</td><td><code>d|e</code></td></tr></table>",
    "A | B\n--- | ---\n1 | 2 | 3\nEnd":
      "<table><tr><th>A</th><th>B</th></tr><tr><td>1</td><td>2</td><td>3</td></tr></table><p>End</p>",
    ...unchanged("2027. A good year", "+ 49 171 5550100", "-5 °C", "Yes | No"),
  },
  "nothing that runs": {
    "<img src=x onerror=alert(1)>": p("&lt;img src=x onerror=alert(1)&gt;"),
    ...unchanged("[a](javascript:alert(1)) [b](JaVaScRiPt:x) [c](data:text/html,x)"),
  },
};

/** The same from a person and from a model. The braces mark the link. */
export const ADDRESSES = [
  "See {https://example.com/x}.",
  "(see {https://example.com/a?b[]=1&c=2#d}), then",
  "{https://en.wikipedia.org/wiki/Mercury_(planet)}!",
  "“{https://example.com/a}”—or «b»",
  "{https://example.com/a}👍",
  "詳しくは{https://example.com/help}をご覧ください。",
  "{https://example.com/help/}から確認",
  "「{https://ja.wikipedia.org/wiki/東京}」です",
  "{https://example.jp/お問い合わせ/}へ",
  "请访问{https://example.com/}了解更多，谢谢",
  "{https://example.com/faq}에서 확인하세요",
  "Откройте {https://ru.wikipedia.org/wiki/Москва}…",
  "هل فتحت {https://example.com/a}؟",
];

/** Each text, and the pieces of it that must be drawn from left to right, in this order. */
export const BOTH_WAYS = {
  "اتصل بنا على +971 50 123 4567 اليوم": ["اليوم", "+971 50 123 4567", "اتصل"],
  "الرقم (050) 123-4567 أو ٠٥٠ ١٢٣ ٤٥٦٧.": ["٠٥٠ ١٢٣ ٤٥٦٧", "(050) 123-4567", "الرقم"],
  "طلبك #A-1042 يصل في 2027-01-31": ["2027-01-31", "#A-1042", "طلبك"],
  "iPhone 15 Pro متوفر الآن": ["الآن", "متوفر", "iPhone 15 Pro"],
  "نستخدم Visual C++ منذ سنة": ["منذ", "Visual C++", "نستخدم"],
  "ظهر Error: not found (code 5) عند الدفع": ["عند", "Error: not found", "code 5", "ظهر"],
  "افتح https://example.com/help/ الآن": ["الآن", "https://example.com/help/", "افتح"],
  "خلال 10-20 يومًا": ["20", "10", "خلال"],
  "התקשרו 050-555 0100 היום": ["היום", "050-555 0100", "התקשרו"],
  "Ask for محمد 050 123 4567 now": ["Ask for", "050 123 4567", "now"],
};
