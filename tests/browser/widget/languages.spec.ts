import { readFileSync } from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { htmlPage } from "../support/host";
import { expect, test } from "../support/visitor";

const wordsOf = (tag) =>
  JSON.parse(readFileSync(new URL(`../../../src/languages/${tag}.json`, import.meta.url), "utf8"));

test.use({ timezoneId: "UTC" });

test("set locale redraws the chat in each language, and keeps its thread, draft, focus and socket", async ({
  visitor,
  page,
}) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse("Hello");
  await conversation.call("count");
  await visitor.input.fill("Half a thou");

  for (const tag of ["es", "fr", "de", "pt", "ru", "ja", "en", "ar"]) {
    const words = wordsOf(tag);
    await visitor.push("set", "locale", [tag]);
    await expect(visitor.status).toHaveText(words["status.online"]);
    await expect(page.locator("pagehand-widget [lang]")).toHaveAttribute("lang", tag);
    await expect(visitor.panel).toHaveCSS("direction", tag === "ar" ? "rtl" : "ltr");
    await expect(visitor.cards).toContainText(words["callStatus.ok"]);
    await expect(visitor.panel).not.toContainText("{");
    await expect(page.getByPlaceholder(words.placeholder)).toHaveValue("Half a thou");
    await expect(page.getByPlaceholder(words.placeholder)).toBeFocused();
  }
  const [own, panel] = [await visitor.bubbles.boundingBox(), await visitor.panel.boundingBox()];
  expect(own.x + own.width, "in Arabic the visitor's side is the left").toBeLessThan(panel.x + panel.width / 2);
  await expectAccessible(page);
  expect(visitor.sockets).toHaveLength(1);
});

test.describe("in a German browser", () => {
  test.use({ locale: "de-AT" });

  test("the command comes first, then the page's language, then the browser's", async ({
    visitor,
    page,
    host,
    embed,
  }) => {
    const expectLanguage = (tag) => expect(page.getByRole("button", { name: wordsOf(tag).openChat })).toBeVisible();
    const pageIn = (lang, script = "") =>
      host.serve("/in", htmlPage(embed.replace("</script>", `${script}</script>`)).replace('"en"', `"${lang}"`));
    await visitor.goto(pageIn("pt-BR", '$connect.push(["set", "locale", ["ja"]])'));
    await expectLanguage("ja");
    await visitor.push("set", "locale", [null]);
    await expectLanguage("pt");
    await visitor.goto(pageIn("fi"));
    await expectLanguage("de");
    await visitor.push("set", "locale", ["ru"]);
    await expectLanguage("ru");
    await page.evaluate(() => pagehand.push(["set", "locale", ["\ud800&#?%\u0000"]]));
    await expectLanguage("de");
  });
});

test("a site's own words replace the built-in ones, stay text, and can add a language", async ({
  visitor,
  page,
  api,
  site,
}) => {
  const overrides = {
    en: { placeholder: "Ask <b>away</b>", joined: "Meet {name}! $&" },
    he: { title: "עזרה", greeting: "שלום", send: "שליחה" },
  };
  await api.request("PUT", `/sites/${site.key}/wording`, { fallback: null, overrides });
  await visitor.goto();
  await visitor.converse();
  await expect(visitor.input).toHaveAttribute("placeholder", "Ask <b>away</b>");
  await expect(page.getByText("Meet Demo Admin! $&")).toBeVisible();

  await visitor.push("set", "locale", ["he-IL"]);
  await expect(page.getByRole("dialog", { name: "עזרה" })).toContainText("שלום");
  await expect(page.getByRole("button", { name: "שליחה" })).toHaveCSS("direction", "rtl");
  await visitor.connected();
});

test("the greeting that a site starts with is translated, and its own is not", async ({ visitor, page, api, site }) => {
  const greeting = page.locator("pagehand-widget .greeting");
  await visitor.goto();
  await visitor.push("do", "chat:open");
  await expect(greeting).toHaveText(wordsOf("en").greeting);
  await visitor.push("set", "locale", ["ar"]);
  await expect(greeting).toHaveText(wordsOf("ar").greeting);

  const appearance = { title: "Shop", color: "#4f46e5", greeting: "Ahoy!" };
  await api.request("PATCH", `/sites/${site.key}`, { appearance });
  await visitor.push("set", "locale", ["de"]);
  await expect(greeting).toHaveText("Ahoy!");
});

test("a team that is back on another day gives the date", async ({ visitor, page, api, site }) => {
  const back = new Date(Date.now() + 6 * 86_400_000);
  const part = (format) => back.toLocaleDateString("en", { ...format, timeZone: "UTC" });
  const periods = [{ day: part({ weekday: "long" }).toLowerCase(), from: "09:00", to: "17:00" }];
  await api.request("PUT", `/sites/${site.key}/hours`, { hours: { time_zone: "UTC", periods } });
  await visitor.goto();
  await visitor.push("do", "chat:open");
  const date = part({ weekday: "long", month: "short", day: "numeric" });
  await expect(page.getByText(`We are back ${date}`)).toBeVisible();
});

test("a slow answer for one language does not replace a later one", async ({ visitor, page }) => {
  await visitor.goto();
  const held = new Promise((resolve) => page.route(/languages=fr/, resolve));
  await visitor.push("set", "locale", ["fr"]);
  await visitor.push("set", "locale", ["ja"]);
  await expect(page.locator("pagehand-widget [lang=ja]")).toBeAttached();
  await Promise.all([page.waitForEvent("requestfinished"), (await held).continue()]);

  await visitor.push("do", "chat:open");
  await expect(visitor.status).toHaveText(wordsOf("ja")["status.online"]);
});
