// Declarations that people wrote for other products, each with one valid and one invalid set of arguments.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { button, expect, run, test } from "./fixtures";

const folder = process.env.PAGEHAND_CASES;

/** Enters a value with the controls that the form offers for its place in the schema. */
async function enter(form: Locator, schema, value, path = "", name = "") {
  const control = form.locator(`[data-path=${JSON.stringify(path)}]`);
  const isObject = typeof value === "object" && !Array.isArray(value);
  if (isObject && Object.keys(value).some((key) => !schema.properties?.[key])) {
    if (schema.properties) await button(control, `Edit ${name} as JSON`).click();
    await control.fill(JSON.stringify(value));
  } else if (isObject) {
    if (path && (await button(control, `Add ${name}`).count())) await button(control, `Add ${name}`).click();
    for (const [key, inner] of Object.entries(value))
      await enter(form, schema.properties[key], inner, `${path}/${key}`, key);
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      await button(control, `Add item to ${name}`).click();
      await enter(form, schema.items, item, `${path}/${index}`, `Item ${index + 1}`);
    }
  } else if (schema.enum) await control.selectOption({ label: String(value) });
  else if (typeof value !== "boolean") await control.fill(String(value));
  else if (await control.getAttribute("type")) await control.setChecked(value);
  else await control.selectOption(value ? "Yes" : "No");
}

/** The kinds of control that a value needs, and how they nest. Declarations of one shape differ only in their words. */
function shape(schema, value): string {
  if (typeof value !== "object") return `${schema?.type}${schema?.enum ? " enum" : ""}${"default" in (schema ?? {})}`;
  const inner = Object.entries(value ?? {}).map(([key, item]) =>
    shape(schema?.items ?? schema?.properties?.[key], item),
  );
  return `${schema?.type}(${[...new Set(inner)].sort()})`;
}

test("real declarations of every shape get a form that delivers valid arguments and refuses invalid ones", async ({
  page,
  chat: { visitor },
}) => {
  test.skip(!folder, "PAGEHAND_CASES is not set");
  test.setTimeout(600_000);
  const lines = readFileSync(join(folder, "declarations.jsonl"), "utf8").trim().split(/\r?\n/);
  expect(lines.length).toBeGreaterThan(0);

  const seen = new Set();
  for (const [index, line] of lines.entries()) {
    const { name, description, parameters, valid, invalid } = JSON.parse(line);
    if (seen.has(shape(parameters, valid))) continue;
    seen.add(shape(parameters, valid));
    await test.step(`line ${index + 1}: ${name}`, async () => {
      await visitor.page.evaluate(
        (manifest) => {
          window.declaration = new AbortController();
          const handler = (args) => void window.received.push(JSON.stringify(args));
          window.flowWidget.defineFunction({ ...manifest, handler, signal: window.declaration.signal });
        },
        { name, description, parameters },
      );
      const head = page.locator(".function-head");
      await head.click();
      const form = page.locator("form");
      await expect(form).toHaveAttribute("aria-label", name);
      await expect(form.locator("> .argument > .argument-head bdi")).toHaveText(
        Object.entries(parameters.properties).map(([key, property]) => property.description ?? key),
      );

      await enter(form, parameters, valid);
      expect(await run(form)).toMatchObject({ status: "ok" });
      expect(await visitor.received()).toEqual([valid]);

      if (invalid !== null) {
        // The inputs cannot hold a value of the wrong type.
        await button(form, "JSON").click();
        await form.locator("textarea").fill(JSON.stringify(invalid));
        expect(await run(form)).toMatchObject({ status: "refused", error: { code: "invalid_arguments" } });
        expect(await visitor.received()).toEqual([]);
      }

      await head.click();
      await visitor.page.evaluate(() => window.declaration.abort());
      await expect(head).toHaveCount(0);
    });
  }
});
