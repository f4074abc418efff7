// One story on each page of the gallery: open, type, scroll, consent, call. The page must notice none of it.

import type { Frame, Page } from "@playwright/test";
import { htmlPage } from "../support/host";
import { centreOf, click, expect, isOnTop, swipe, test } from "./fixtures";

test.use({ hasTouch: true });

const WITH_MODALS = ["dialog.ts", "shadow-dialog.ts", "bootstrap.ts", "radix.tsx", "mui.tsx", "focus-trap.ts"];
const OTHERS = ["lenis.ts", "mousetrap.ts", "capturing.ts", "zone.ts", "hash-router.tsx", "prototype-js-core"];

const QUESTION = "Is a/b ok?";
const ANSWER = `${"Yes.\n".repeat(60)}See https://example.com/`;

/** `frame` is the document that holds the widget. */
function parts(frame: Page | Frame) {
  const inChat = (selector: string) => frame.locator(`pagehand-widget ${selector}`);
  return {
    inChat,
    street: frame.getByLabel("Street"),
    button: (name: string) => frame.getByRole("button", { name, exact: true }),
    scrolled: () => inChat(".thread").evaluate(({ scrollTop }) => scrollTop),
  };
}

async function openAndType(page: Page, frame: Page | Frame = page) {
  const { inChat } = parts(frame);
  await expect.poll(() => inChat(".launcher").evaluate(isOnTop)).toBe(true);
  await click(inChat(".launcher"));
  await expect(inChat("textarea")).toBeFocused();
  await page.keyboard.type(`${QUESTION}\n`);
  await expect(inChat(".panel .own .bubble")).toHaveText(QUESTION);
}

async function scrollConsentAndCall(page: Page, conversation, frame: Page | Frame = page) {
  const { inChat, button, scrolled } = parts(frame);
  await conversation.say(ANSWER);
  await expect(inChat(".panel .bubble a")).toBeInViewport();
  const end = await scrolled();
  const { x, y } = await centreOf(inChat(".thread"));
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -100);
  await expect.poll(scrolled).toBe(end - 100);
  await swipe(inChat(".thread"));
  await expect.poll(scrolled).toBeLessThan(end - 150);
  // A fling would go on to move the button that is about to come.
  await page.touchscreen.tap(x, y);

  await frame.evaluate(() =>
    pagehand.defineFunction({ name: "refund", description: "d", confirm: true }, () => "paid"),
  );
  await expect.poll(() => conversation.functionNames()).toEqual(["refund"]);
  const refund = conversation.call("refund");
  await expect(button("Allow")).toBeInViewport({ ratio: 1 });
  await click(button("Allow"));
  expect(await refund).toMatchObject({ status: "ok", result: "paid" });
  await expect(inChat("article")).toContainText("Done");
}

async function useField(page: Page, text: string) {
  await click(parts(page).street);
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

/** Where each of the page's own elements is, and how it is painted. */
const looks = (page: Page) =>
  page.evaluate(async () => {
    await Promise.allSettled(document.getAnimations().map(({ finished }) => finished));
    const names = ["color", "backgroundColor", "border", "outline", "font", "opacity", "visibility", "overflow"];
    return [...document.querySelectorAll("html, body, body :not(script, pagehand-widget)")].map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return [element.localName, x, y, width, height, ...names.map((name) => getComputedStyle(element)[name])].join();
    });
  });

for (const source of [...WITH_MODALS, ...OTHERS]) {
  test(`the chat works on ${source}, and leaves the page as it was`, async ({
    visitor,
    page,
    shop,
    embed,
    api,
    site,
  }) => {
    const { street, button } = parts(page);
    const edit = () => WITH_MODALS.includes(source) && click(button("Edit"));
    await page.goto(await shop(source, ""));
    await edit();
    await useField(page, "Main St");
    const alone = await looks(page);

    await visitor.goto(await shop(source, embed));
    await edit();
    await useField(page, "Main");
    await openAndType(page);
    await scrollConsentAndCall(page, await api.join(site.key, QUESTION));
    await useField(page, " St");
    await expect.poll(() => looks(page)).toEqual(alone);

    await click(visitor.input);
    await page.keyboard.press("Escape");
    await expect(visitor.panel).toBeHidden();
    await expect(street).toBeVisible();
    await expect(street).toHaveValue("Main St");
    await expect(page.locator("main [role=alert]")).toHaveCount(0);
    expect(await page.evaluate(() => scrollY)).toBe(0);
    expect(visitor.warnings).toEqual([]);
  });
}

for (const source of WITH_MODALS) {
  test(`the modal of ${source} comes and goes while the chat is open`, async ({ visitor, page, shop, embed }) => {
    const { inChat, street, button, scrolled } = parts(page);
    await visitor.goto(await shop(source, embed));
    const conversation = await visitor.converse();
    await conversation.say(ANSWER);
    await expect(visitor.bubbles).toHaveCount(2);
    await inChat(".thread").hover();
    const reading = (await scrolled()) - 200;
    await page.mouse.wheel(0, -200);
    await expect.poll(scrolled).toBe(reading);

    for (const word of ["one", "two"]) {
      await click(button("Edit"));
      await click(street);
      await click(visitor.input);
      await page.keyboard.type(word);
      await click(street);
      await page.keyboard.type(word);
      await expect(street).toHaveValue(new RegExp(word));
      await click(button("Done"));
      await expect(street).toBeHidden();
      expect(await scrolled()).toBe(reading);
    }
    await click(visitor.input);
    await page.keyboard.type("!");
    await expect(visitor.input).toHaveValue("onetwo!");
  });
}

test("the chat works in a frame of another origin", async ({ visitor, page, host, shop, embed, api, site }) => {
  const inner = await shop("dialog.ts", embed);
  const outer = host.serve("/outer", htmlPage(`<iframe name=shop src="${inner}" width=1100 height=600></iframe>`));
  await page.goto(outer.replace("127.0.0.1", "localhost"));
  const frame = page.frame("shop");
  await click(parts(frame).button("Edit"));
  await openAndType(page, frame);
  await scrollConsentAndCall(page, await api.join(site.key, QUESTION), frame);

  await expect(parts(frame).street).toBeVisible();
  expect(visitor.warnings).toEqual([]);
});

test("a dialog's field hears that it lost the focus once the focus is back on the page", async ({
  visitor,
  page,
  shop,
  embed,
}) => {
  const { street, button } = parts(page);
  await visitor.goto(await shop("mui.tsx", embed));
  await click(button("Edit"));
  await click(street);
  await expect(page.locator("label.Mui-focused")).toHaveCount(1);
  await openAndType(page);
  await button("Done").focus();
  await expect(page.locator("label.Mui-focused")).toHaveCount(0);
});

test("the page has its shortcuts back once the chat has closed", async ({ visitor, page, shop, embed }) => {
  await visitor.goto(await shop("mousetrap.ts", embed));
  await openAndType(page);
  await page.keyboard.press("Escape");
  await expect(visitor.launcher).toBeFocused();
  await page.keyboard.press("/");
  await page.keyboard.press("Enter");
  await expect(visitor.input).toBeFocused();
  await expect(page.locator("main [role=alert]")).toHaveText(["/"]);
});

test("the chat stays on top of a dialog that is refilled, reopened and covered", async ({
  visitor,
  page,
  shop,
  embed,
}) => {
  await visitor.goto(await shop("dialog.ts", embed));
  await visitor.converse();
  const steps = [
    "showModal()",
    "replaceChildren('Step 2')",
    "close(); document.querySelector('dialog').showModal()",
    "insertAdjacentElement('beforebegin', document.createElement('dialog')).showModal()",
    "close()",
  ];
  for (const [n, step] of steps.entries()) {
    await page.evaluate(`document.querySelector("dialog").${step}`);
    await click(visitor.input);
    await page.keyboard.type(`${n}`);
  }
  await expect(visitor.input).toHaveValue("01234");
});

test("a drag that began on the page ends there, though it is let go over the chat", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.converse();
  await page.evaluate(() => {
    window.heard = [];
    for (const type of ["mousedown", "mouseup"]) document.addEventListener(type, () => heard.push(type));
  });
  const { x, y } = await centreOf(visitor.input);
  await page.mouse.down();
  await page.mouse.move(x, y);
  await page.mouse.up();
  await click(visitor.input);
  expect(await page.evaluate(() => heard)).toEqual(["mousedown", "mouseup"]);
});

test("one message that cannot be drawn never hides the rest", async ({ visitor, page }) => {
  await visitor.goto();
  const conversation = await visitor.converse("Before");
  await page.evaluate(() => {
    const { append } = DocumentFragment.prototype;
    DocumentFragment.prototype.append = function (...children) {
      if (children.includes("Cursed")) throw new Error("patched");
      append.apply(this, children);
    };
  });
  await conversation.say("Cursed");
  await conversation.say("After");

  await expect(visitor.bubbles).toHaveText(["Before", "After"]);
  await expect(visitor.panel).toContainText("This message cannot be shown.");
  expect(visitor.warnings).toEqual([expect.stringContaining("patched")]);
});
