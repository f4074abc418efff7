import { z } from "zod";
import { expectAccessible } from "../support/accessibility";
import { test as base, button, expect, pick, run, sidebar, thread } from "./fixtures";

const test = base.extend({
  /** Declares a function with this schema, and opens its form. */
  formFor: async ({ page, chat }, use) => {
    let count = 0;
    await use(async (parameters) => {
      const name = `function_${++count}`;
      await chat.visitor.declare({ name, parameters });
      return pick(page, name);
    });
  },
  /** Runs a form, and returns what its handler got. */
  sent: ({ chat }, use) =>
    use(async (form) => {
      expect(await run(form)).toMatchObject({ status: "ok" });
      const received = await chat.visitor.received();
      expect(received).toHaveLength(1);
      return received[0];
    }),
});

test.use({ timezoneId: "Asia/Tokyo" });

const object = (properties, required: string[] = []) => ({ type: "object", properties, required });

const everyKind = {
  note: { type: "string", description: "What to say" },
  count: { type: "integer", description: "How many" },
  price: { type: "number", description: "Unit price" },
  size: { enum: ["small", 2, null], description: "Size" },
  gift: { type: "boolean", description: "Wrap it" },
  day: { type: "string", format: "date", description: "Delivery day" },
  at: { type: "string", format: "date-time", description: "Call at" },
  tags: { type: "array", items: { type: "string" }, description: "Tags" },
  address: { ...object({ city: { type: "string", description: "City" } }), description: "Address" },
  extra: { description: "Anything" },
};

test("each kind of property has its own input, labelled by its description", async ({ page, formFor, sent }) => {
  const form = await formFor(object(everyKind, Object.keys(everyKind)));
  await expect(form.getByTitle("Required")).toHaveCount(10);
  await expect(form.getByLabel("What to say")).toHaveAttribute("aria-required", "true");
  await expect(form.getByLabel("City")).toHaveAttribute("aria-required", "false");

  await form.getByRole("textbox", { name: "What to say" }).fill("  two\nlines ");
  await form.getByRole("textbox", { name: "How many" }).fill("3");
  await form.getByRole("textbox", { name: "Unit price" }).fill("-0.25");
  await form.getByRole("combobox", { name: "Size" }).selectOption({ label: "2" });
  await form.getByRole("checkbox", { name: "Wrap it" }).check();
  await form.getByLabel("Delivery day").and(form.locator("[type=date]")).fill("2027-02-28");
  await form.getByLabel("Call at").fill("2027-02-28T09:30");
  for (const tag of ["a", "b", "c"]) {
    await button(form, "Add item to tags").click();
    await form.getByRole("group", { name: "Tags" }).getByRole("textbox").last().fill(tag);
  }
  await button(form, "Remove Item 2").click();
  await form.getByRole("group", { name: "Address" }).getByLabel("City").fill("Oslo");
  await form.getByLabel("Anything").fill('[1, {"a": null}]');
  await expectAccessible(page);

  const expected = {
    note: "  two\nlines ",
    count: 3,
    price: -0.25,
    size: 2,
    gift: true,
    day: "2027-02-28",
    at: "2027-02-28T00:30:00Z",
    tags: ["a", "c"],
    address: { city: "Oslo" },
    extra: [1, { a: null }],
  };
  expect(await sent(form)).toEqual(expected);

  await button(form, "JSON").click();
  expect(JSON.parse(await form.getByRole("textbox").inputValue())).toEqual(expected);
  await button(form, "Form").click();
  await expect(form.getByLabel("Call at")).toHaveValue(/^2027-02-28T09:30/);
  expect(await sent(form)).toEqual(expected);
});

test("optional fields that are empty, or emptied again, are not sent", async ({ formFor, sent }) => {
  const form = await formFor(object(everyKind));
  await form.getByLabel("What to say").fill("never mind");
  await form.getByLabel("What to say").clear();
  await button(form, "Add address").click();
  await button(form, "Remove address").click();
  expect(await sent(form)).toEqual({});

  await form.getByLabel("Wrap it").selectOption("No");
  await form.getByLabel("How many").fill("0");
  await form.getByLabel("Size").selectOption({ label: "null" });
  expect(await sent(form)).toEqual({ gift: false, count: 0, size: null });
});

test("required fields that are left empty are sent as empty values", async ({ formFor, sent }) => {
  const { note, gift, tags, address } = everyKind;
  const properties = { note, gift, tags, address, maybe: { type: ["integer", "null"] } };
  const form = await formFor(object(properties, Object.keys(properties)));
  expect(await sent(form)).toEqual({ note: "", gift: false, tags: [], address: {}, maybe: null });
});

test("a wrong default never blocks a run, and a right one fills a required field", async ({ formFor, sent }) => {
  const properties = {
    a: { type: "integer", default: "none" },
    b: { enum: ["x"], default: "y" },
    c: { type: "string", default: null },
    d: { type: "array", items: { type: "string" }, default: "all" },
    e: { type: "integer", minimum: 5, default: 1 },
    short: { type: "string", maxLength: 2, default: "too long" },
    flag: { type: "boolean", default: "yes" },
    right: { type: "integer", default: 4 },
  };
  const form = await formFor(object(properties, ["short", "flag", "right"]));
  expect(await sent(form)).toEqual({ short: "", flag: false, right: 4 });
});

test("odd property names reach the handler, and their errors find their fields", async ({ formFor, sent }) => {
  const names = ["__proto__", "constructor", "a/b~c", "a.b", ""];
  const properties = Object.fromEntries(
    names.map((name, index) => [name, { type: "string", minLength: 2, description: `Field ${index}` }]),
  );
  const form = await formFor(object(properties, names));
  await run(form);
  for (const index of names.keys()) {
    await expect(form.getByLabel(`Field ${index}`)).toHaveAttribute("aria-invalid", "true");
    await form.getByLabel(`Field ${index}`).fill(`value ${index}`);
  }
  await button(form, "JSON").click();
  await button(form, "Form").click();
  expect(Object.entries(await sent(form))).toEqual(names.map((name, index) => [name, `value ${index}`]));
});

test("errors stand beside their fields, and the handler does not run", async ({ page, formFor, chat, sent }) => {
  const line = object({ quantity: { type: "integer", maximum: 5, description: "Quantity" } });
  const form = await formFor(
    object(
      { id: { type: "integer", description: "Order" }, note: everyKind.note, lines: { type: "array", items: line } },
      ["id"],
    ),
  );
  await button(form, "Add item to lines").click();
  await button(form, "Add item to lines").click();
  const quantities = form.getByLabel("Quantity");
  await quantities.first().fill("1");
  await quantities.last().fill("77");

  const { error } = await run(form);
  const messageAt = (path: string) => error.fields.find((field) => field.path === path).message;
  const beside = (input) => input.locator("..");
  await expect(beside(form.getByLabel("Order"))).toContainText(messageAt("/id"));
  await expect(beside(quantities.last())).toContainText(messageAt("/lines/1/quantity"));
  await expect(form.locator("[aria-invalid=true]")).toHaveCount(2);
  await expect(form.getByLabel("Order")).toBeFocused();
  expect(await chat.visitor.received()).toEqual([]);
  await expectAccessible(page);

  await form.getByLabel("Order").fill("1");
  await expect(form.locator("[aria-invalid=true]")).toHaveCount(1);
  await quantities.last().fill("5");
  expect(await sent(form)).toEqual({ id: 1, lines: [{ quantity: 1 }, { quantity: 5 }] });
});

test("input that cannot be sent as typed is pointed out, and no call is made", async ({ formFor, chat }) => {
  const form = await formFor(object(everyKind));
  await form.getByLabel("How many").fill("9007199254740993");
  await form.getByLabel("Unit price").pressSequentially("1e");
  await form.getByLabel("Delivery day").pressSequentially("12");
  await form.getByLabel("Anything").fill("{nope");
  await button(form, "Run").click();
  await expect(form.getByLabel("How many")).toHaveAccessibleDescription(/too many digits/);
  await expect(form.getByLabel("Unit price")).toHaveAccessibleDescription(/Enter a number/);
  await expect(form.getByLabel("Delivery day")).toHaveAccessibleDescription(/whole date/);
  await expect(form.getByLabel("Anything")).toHaveAccessibleDescription(/not valid JSON/);

  await form.getByLabel("Unit price").clear();
  await form.getByLabel("Unit price").pressSequentially("12,50");
  await form.getByLabel("Anything").fill('{"text": "1234567890123456789", "ids": [1.50, 1234567890123456789]}');
  await button(form, "Run").click();
  await expect(form.getByLabel("Unit price")).toHaveAccessibleDescription(/no commas/);
  await expect(form.getByLabel("Anything")).toHaveAccessibleDescription(/too many digits/);
  await form.getByLabel("Anything").fill('{"text": "1234567890123456789", "ids": [1.50, -0.0, 1e21]}');
  await button(form, "Run").click();
  await expect(form.getByLabel("Anything")).toHaveAttribute("aria-invalid", "false");
  expect(await chat.conversation.calls()).toEqual([]);
});

test("raw JSON sends what the inputs cannot hold, and switching back loses none of it", async ({ formFor, sent }) => {
  const form = await formFor(object(everyKind));
  const values = { note: "", tags: [], at: "2027-01-01T00:00:00+02:00", address: { city: "Oslo", floor: 2 } };
  await button(form, "JSON").click();
  await form.getByRole("textbox").fill("[]");
  await button(form, "Run").click();
  await expect(form).toContainText("must be a JSON object");

  await form.getByRole("textbox").fill(JSON.stringify({ ...values, unlisted: 1 }));
  await button(form, "Form").click();
  await expect(form).toContainText("stays as JSON");
  expect(await sent(form)).toEqual({ ...values, unlisted: 1 });

  await form.getByRole("textbox").fill(JSON.stringify(values));
  await button(form, "Form").click();
  await form.getByLabel("How many").fill("1");
  expect(await sent(form)).toEqual({ ...values, count: 1 });
});

test("a schema made by Zod gets proper inputs", async ({ formFor, sent }) => {
  const Category = z.object({
    title: z.string().describe("Title"),
    get children() {
      return z.array(Category).optional();
    },
  });
  const schema = z.object({
    email: z.email().describe("E-mail"),
    quantity: z.int().min(1).default(2).describe("Quantity"),
    coupon: z.string().nullable().describe("Coupon"),
    speed: z.union([z.literal("slow"), z.literal("fast")]).describe("Speed"),
    when: z.iso.datetime().describe("When"),
    category: Category,
    payment: z
      .discriminatedUnion("kind", [z.object({ kind: z.literal("card") }), z.object({ kind: z.literal("cash") })])
      .describe("Payment"),
  });
  const form = await formFor(z.toJSONSchema(schema));
  await form.getByLabel("E-mail").fill("visitor@example.com");
  await form.getByRole("combobox", { name: "Speed" }).selectOption("fast");
  await form.getByLabel("When").fill("2027-03-01T09:00");
  await form.getByLabel("Title").fill("Outer");
  await button(form, "Add item to children").click();
  await form.getByLabel("Title").last().fill("Inner");
  await form.getByLabel("Payment").fill('{"kind": "cash"}');
  expect(await sent(form)).toEqual({
    email: "visitor@example.com",
    quantity: 2,
    coupon: null,
    speed: "fast",
    when: "2027-03-01T00:00:00Z",
    category: { title: "Outer", children: [{ title: "Inner" }] },
    payment: { kind: "cash" },
  });
});

test("recursive and very large schemas unfold only as far as they are asked to", async ({ formFor, sent }) => {
  const chain = await formFor(object({ label: { type: "string" }, next: { $ref: "#" } }));
  await button(chain, "Add next").click();
  await button(chain, "Add next").click();
  await chain.getByLabel("label").last().fill("third");
  expect(await sent(chain)).toEqual({ next: { next: { label: "third" } } });

  const names = (count: number) => Array.from({ length: count }, (_, index) => `p${index}`);
  const endless = await formFor(object(Object.fromEntries(names(40).map((name) => [name, { $ref: "#" }])), names(40)));
  await expect(endless.getByRole("group", { name: /^p\d+$/ })).toHaveCount(40);
  await button(endless, "Add p0").click();
  await expect(endless.getByRole("group", { name: /^p\d+$/ })).toHaveCount(80);

  const wide = await formFor(object(Object.fromEntries(names(1_900).map((name) => [name, { type: "string" }]))));
  await expect(wide.locator("textarea")).toHaveCount(1_900);
  await wide.locator("textarea").last().pressSequentially("typed");
  await wide.locator("textarea").last().press("Enter");
  await expect(wide.locator(".call")).toHaveAttribute("data-status", "ok");
});

test("a huge menu and text, repeated by reference, make a form of bounded size", async ({ formFor }) => {
  const huge = {
    type: "integer",
    description: "word ".repeat(4_000),
    enum: Array.from({ length: 3_000 }, (_, index) => index),
  };
  const properties = Object.fromEntries(
    Array.from({ length: 600 }, (_, index) => [`p${index}`, { $ref: "#/$defs/huge" }]),
  );
  const form = await formFor({ ...object(properties), $defs: { huge } });
  await expect(form.locator("select")).toHaveCount(1);
  await expect(form.locator("input")).toHaveCount(599);
  expect(await form.evaluate((form) => form.textContent.length)).toBeLessThan(1_000_000);
});

test("whatever a page sends stays text", async ({ page, chat: { visitor } }) => {
  const markup = (place: string) => `<img src=x onerror=alert(1)><b>${place}</b>`;
  const parameters = object({
    [markup("property")]: { description: markup("label"), enum: [markup("choice")] },
    odd: { type: "string", default: { a: 1 } },
  });
  const result = {
    [markup("key")]: markup("value"),
    link: "javascript:alert(1)",
    rows: [{ a: 1, constructor: "own" }, { a: 2 }],
  };
  await visitor.declare({ name: markup("name"), description: markup("description"), parameters }, result);
  await visitor.push("set", "user:data", [{ plan: markup("data") }]);
  await visitor.page.evaluate((title) => {
    document.title = title;
    history.pushState(null, "", "/elsewhere");
  }, markup("title"));
  await visitor.say(`${markup("message")} **not bold**`);
  await run(await pick(page, markup("name")));

  for (const place of ["name", "description", "property", "label", "choice", "data", "title", "key", "value"]) {
    await expect(sidebar(page)).toContainText(markup(place));
  }
  await expect(thread(page)).toContainText(`${markup("message")} **not bold**`);
  await expect(thread(page)).toContainText("javascript:alert(1)");
  await expect(thread(page)).not.toContainText("native code");
  await expect(page.getByRole("main").locator("img, b, a:not([href^='/'])")).toHaveCount(0);
});
