// Acting on pages that are built with real component libraries.

import { servePage } from "../libraries";
import { expect, test } from "./fixtures";

const click = (text: string, role?: string) => ["click", { text, role }];
const fill = (field: string, value: string) => ["fill_field", { field, value }];
const key = (key: string) => ["press_key", { key }];

/** Each step is a call, and what the application then believes, or words of the call's answer. */
const STORIES = {
  radix: [
    [click("Billing"), { tab: "Billing" }],
    [key("ArrowLeft"), { tab: "Delivery" }],
    [fill("Delivery frequency", "Daily"), "They include: Weekly, Fortnightly, Monthly."],
    [fill("Newsletter", "true"), { newsletter: true, frequency: "Monthly" }],
    [fill("Speed", "Express"), { speed: "Express" }],
    [click("Actions"), 'menuitem \\"Pause'],
    [click("Skip next"), { action: "Skip next" }],
    [click("Edit address"), { dialog: true }],
    [click("Returns"), "covered"],
    [fill("Country", "zambia"), { country: "Zambia", dialog: true }],
    [fill("Street", "High St"), '"filled":"Street"'],
    [key("Enter"), { saved: { street: "High St", country: "Zambia" }, dialog: false }],
  ],
  mui: [
    [fill("Delivery frequency", "Weekly"), { frequency: "Weekly" }],
    [fill("Country", "Atlantis"), "They include: Argentina"],
    [fill("Country", "viet"), { country: "Vietnam" }],
    [fill("Newsletter", "true"), { newsletter: true }],
    [fill("Boxes", "4"), { boxes: 4 }],
    [fill("Next delivery", "2028-02-29"), { date: "2028-02-29" }],
    [click("Edit address"), { dialog: true }],
    [fill("Postcode", "12"), "Enter five digits"],
    [fill("Region", "Atlantis"), "They include"],
    [fill("Region", "Uruguay"), { region: "Uruguay", dialog: true }],
    [key("Escape"), { dialog: false }],
  ],
  "react-aria": [
    [click("A1002"), { order: "A1002" }],
    [fill("Delivery frequency", "Weekly"), { frequency: "Weekly" }],
    [fill("Country", "Atlantis"), "They include: Argentina"],
    [fill("Country", "Zambia"), { country: "Zambia" }],
    [fill("Next delivery", "2028-02-29"), { date: "2028-02-29" }],
    [fill("Gift wrap", "true"), { gift: true }],
    [click("Actions"), "Skip next"],
    [click("Pause"), { action: "Pause" }],
    [click("Calendar"), "February 2028"],
    [click("February 14"), { date: "2028-02-14" }],
  ],
  "react-select": [
    [fill("Country", "Zambia"), { country: "Zambia" }],
    [fill("Country", "Atlantis"), "They include: Argentina"],
    [fill("Delivery frequency", "Weekly"), { frequency: "Weekly", country: "Zambia" }],
    [fill("Fruit", "Plums"), { fruit: ["Apples", "Plums"] }],
    [fill("Country", "Zambia"), { country: "Zambia" }],
  ],
  bootstrap: [
    [fill("Gift wrap", "true"), { gift: true }],
    [click("Actions"), "Skip next"],
    [click("Pause"), { action: "Pause" }],
    [click("Edit address"), { dialog: true }],
    [fill("Street", "High St"), { street: "High St" }],
    [click("Save"), { saved: { street: "High St" }, dialog: false }],
  ],
  "jquery-ui": [
    [click("Billing"), { tab: "Billing" }],
    [fill("Delivery frequency", "Monthly"), { frequency: "Monthly" }],
    [fill("Country", "Zam"), "Zambia"],
    [click("Zambia"), { country: "Zambia" }],
    [fill("Next delivery", "2027-03-12"), '"changes":"~'],
    [click("Edit address"), { dialog: true }],
    [key("Escape"), { dialog: false }],
  ],
  bare: [
    [click("Listener with no sign"), { pressed: ["Listener with no sign"] }],
    [click("Monthly"), "Fortnightly"],
    [click("Weekly"), { frequency: "Weekly" }],
    [fill("Note for the driver", "Ring twice"), { note: "Ring twice" }],
  ],
  frames: [
    [fill("Note", "Ring twice"), { note: "Ring twice" }],
    [fill("Gift wrap", "true"), '"filled"'],
    [click("Save"), { saved: { gift: "on" } }],
    [click("Pay now"), "Nothing visible"],
  ],
  router: [
    [click("Orders"), '/pages/router/orders","changes":"+ heading'],
    [click("Order again"), { reordered: true }],
  ],
  shadow: [
    [fill("Newsletter", "true"), { newsletter: true }],
    [click("Edit address"), { dialog: true }],
    [fill("Street", "High St"), { street: "High St" }],
    [click("Save"), { saved: true }],
  ],
};

// The steps mostly wait, so the pages go side by side.
test("controls of real libraries are pressed and set", async ({ context, host, actOn }) => {
  test.slow();
  const play = async ([name, steps]) => {
    const page = await context.newPage();
    const act = await actOn(page);
    await page.goto(await servePage(host, name));
    for (const [[action, input], expected] of steps) {
      const answer = JSON.stringify(await act(action, input));
      const step = `${name}: ${action} ${JSON.stringify(input)} answered ${answer}`;
      if (typeof expected === "string") expect.soft(answer, step).toContain(expected);
      else {
        expect.soft(answer, step).not.toContain('"error"');
        expect.soft(await page.evaluate(() => state), step).toMatchObject(expected);
      }
    }
  };
  await Promise.all(Object.entries(STORIES).map(play));
});

test("a virtual list is paged, searched and chosen from", async ({ page, host, act, refOf }) => {
  await page.goto(await servePage(host, "virtual"));
  const ref = await refOf("region");
  expect(await act("scroll_to", { ref, direction: "down" })).toMatchObject({
    changes: expect.stringContaining("Invoice 9"),
    note: "There is more.",
  });
  expect(await act("scroll_to", { ref, text: "Invoice 120" })).toEqual({ highlighted: "Invoice 120", matches: 1 });
  await act("click", { text: "Invoice 120" });
  expect(await act("fill_field", { field: "Store", value: "Store 150" })).toMatchObject({ filled: "Store" });
  expect(await page.evaluate(() => state)).toEqual({ invoice: 120, store: 150 });
});
