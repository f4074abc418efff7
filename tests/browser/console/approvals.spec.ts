import { expectAccessible } from "../support/accessibility";
import { button, expect, list, pick, run, test, thread } from "./fixtures";

test("a call waits for its approver, who sees its arguments even where they are masked", async ({
  page,
  api,
  site,
  newMember,
  chat: { visitor, conversation },
}) => {
  test.slow();
  const { page: approver, id } = await newMember("Member Two");
  const parameters = { properties: { card: { type: "string" } } };
  await visitor.declare({ name: "refund", parameters });
  await visitor.declare({ name: "charge", parameters, sensitive: true }, "receipt-77");
  for (const name of ["refund", "charge"]) {
    await api.request("PUT", `/sites/${site.key}/policies`, { name, policy: { approvers: [id] } });
  }
  await expect.poll(() => conversation.functionNames()).toHaveLength(2);

  const denied = conversation.call("refund", { card: "ending 1111" });
  await expect(thread(page)).toContainText(/Needs approval.*ending 1111.*Waiting for Member Two/);
  await expect(button(page, "Approve")).toHaveCount(0);
  await expect(approver).toHaveTitle(/^\(1\)/);
  await list(approver).getByRole("link", { name: "Approve refund?" }).click();
  await expect(button(approver, "Deny")).toBeVisible();
  await expectAccessible(approver);
  await button(approver, "Deny").click();
  expect(await denied).toMatchObject({ status: "refused", error: { code: "declined" } });
  await expect(thread(page)).toContainText(/Did not run.*Denied by Member Two/);
  expect(await visitor.received()).toEqual([]);

  const form = await pick(page, "charge");
  await form.getByLabel("card").fill("ending 2222");
  const approved = run(form);
  await expect(thread(approver)).toContainText("ending 2222");
  await expect(thread(page)).toContainText(/charge.*Needs approval/);
  await expect(thread(page)).not.toContainText("2222");
  await button(approver, "Approve").click();
  await approved;
  expect(await visitor.received()).toEqual([{ card: "ending 2222" }]);
  await expect(form).toContainText("receipt-77");

  for (const member of [page, approver]) {
    await expect(thread(member)).toContainText(/charge.*Succeeded.*Masked.*Approved by Member Two/);
    await expect(thread(member)).not.toContainText(/2222|receipt-77/);
  }
  await expect(approver).toHaveTitle("Inbox · Pagehand");
  await expect(button(approver, "Join")).toBeVisible();
});
