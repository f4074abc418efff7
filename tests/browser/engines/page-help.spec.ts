import { servePage } from "../page-help/libraries";
import { expect, test } from "./fixtures";

// A cold browser is slow to load its first page.
test.slow();

test("an address is changed through a dialog and a custom dropdown, and a link loads a page", async ({
  tab,
  host,
  embed,
}) => {
  const script = embed.replace("data-site", 'data-functions="read_page click fill_field press_key" data-site');
  await servePage(host, "bare", script);
  await tab.goto(await servePage(host, "radix", `<a href="/pages/bare">Old page</a>${script}`));
  const conversation = await tab.converse("Hello");
  await expect.poll(() => conversation.functionNames()).toHaveLength(4);
  const call = async (name: string, input: object) => {
    const { result, error } = await conversation.call(name, input);
    expect(error).toBeFalsy();
    return result;
  };
  const allowed = async (name: string, input: object) =>
    (await Promise.all([call(name, input), tab.click(".help-allow[aria-disabled=false]")]))[0];

  await allowed("read_page", {});
  expect((await call("click", { text: "Edit address" })).changes).toContain('dialog "Delivery address"');
  await call("fill_field", { field: "Country", value: "Zambia" });
  await call("fill_field", { field: "Street", value: "High St" });
  await allowed("press_key", { key: "Enter" });
  expect(await tab.page.evaluate(() => state.saved)).toEqual({ street: "High St", country: "Zambia" });

  expect((await call("click", { text: "Old page" })).url).toBe(`${host.url}/pages/bare`);
  await expect.poll(() => tab.page.evaluate(() => location.pathname)).toBe("/pages/bare");
  await call("fill_field", { field: "Note for the driver", value: "Ring twice" });
  expect(await tab.page.evaluate(() => state.note)).toBe("Ring twice");
});
