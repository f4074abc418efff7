// Each page as it loads, and with each of its popups open.

import type { Page } from "@playwright/test";
import type { PageName } from "./libraries";

type Step = (page: Page) => Promise<unknown>;

const press =
  (role, name: string | RegExp): Step =>
  (page) =>
    page.getByRole(role, { name }).first().click();

const edit = press("button", "Edit address");
const actions = press("button", "Actions");

export const SCENES: Record<PageName, Record<string, Step[]>> = {
  radix: { menu: [actions], dialog: [edit], "list in a dialog": [edit, press("combobox", "Country")] },
  mui: {
    menu: [actions],
    dialog: [edit],
    select: [press("combobox", "Delivery frequency")],
    autocomplete: [press("combobox", "Country")],
    calendar: [press("button", "Choose date")],
  },
  "react-aria": {
    menu: [actions],
    dialog: [edit],
    combobox: [press("button", "Show suggestions")],
    calendar: [press("button", "Calendar")],
  },
  "react-select": { list: [press("combobox", "Country")] },
  bootstrap: { menu: [actions], dialog: [edit], drawer: [press("button", "Basket")] },
  "jquery-ui": {
    dialog: [edit],
    select: [(page) => page.getByRole("combobox").click()],
    calendar: [press("textbox", "Next delivery")],
  },
  virtual: {},
  bare: { dialog: [(page) => page.getByText("Close account").click()] },
  shadow: { dialog: [edit] },
  frames: {},
  router: { orders: [press("link", "Orders")] },
};

/** In the page: until nothing has changed or moved for some frames. Some libraries animate by script. */
function settled() {
  return new Promise<void>((resolve) => {
    let calmFrames = 0;
    const observer = new MutationObserver(() => {
      calmFrames = 0;
    });
    observer.observe(document, { subtree: true, attributes: true, childList: true });
    const look = () => {
      const isMoving = document
        .getAnimations()
        .some(({ playState, effect }) => playState === "running" && effect.getTiming().iterations === 1);
      calmFrames = isMoving ? 0 : calmFrames + 1;
      if (calmFrames < 5) return requestAnimationFrame(look);
      observer.disconnect();
      resolve();
    };
    look();
  });
}

export async function play(page: Page, steps: Step[]) {
  await page.evaluate(settled);
  for (const step of steps) {
    await step(page);
    await page.evaluate(settled);
  }
}
