// The provider is on localhost and the console on 127.0.0.1, so the way back is from another site.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { button, expect, live, signIn, test } from "./fixtures";

async function atProvider(page: Page, subject: string, verifiedAddress?: string) {
  await page.getByLabel("Subject").fill(subject);
  await page.getByLabel("Address", { exact: true }).fill(verifiedAddress ?? "unverified@example.com");
  await page.getByLabel("Verified").setChecked(Boolean(verifiedAddress));
  await button(page, "Go on").click();
}

test("an admin sets up single sign-on, and invited members get in by it", async ({ page, startServer }) => {
  const server = await startServer({ PAGEHAND_ALLOW_NETWORK: "127.0.0.1" });
  const admin = await server.addMember();
  const api = new Api(server.url, admin.token);
  // It ends when its input does.
  const provider = spawn("node", [join(import.meta.dirname, "../../servers/oidc.mjs"), "hush", `${server.url}/sso`]);
  const issuer = String(await once(provider.stdout, "data")).trim();
  const offer = button(page, "Continue with Acme");

  try {
    await page.goto(`${server.url}/settings/sign-in`);
    await signIn(page, admin);
    await button(page, "Add provider").click();
    const dialog = page.getByRole("dialog");
    await expect(dialog).toContainText(`${server.url}/sso`);
    await dialog.getByLabel("Name").fill("Acme");
    await dialog.getByLabel("Issuer").fill(issuer);
    await dialog.getByLabel("Client ID").fill("pagehand");
    await dialog.getByLabel("Client secret").fill("wrong");
    await button(dialog, "Check and save").click();
    await expect(dialog.getByRole("alert")).toContainText("does not accept the client ID or the client secret");
    await dialog.getByLabel("Client secret").fill("hush");
    await button(dialog, "Check and save").click();
    await expect(page.getByText("0 of 1 on the team")).toBeVisible();
    await expectAccessible(page);

    await page.goto(`${server.url}/settings/account`);
    await button(page, "Connect account").click();
    await dialog.getByLabel("Your Pagehand password").fill(admin.password);
    await button(dialog, "Continue").click();
    await atProvider(page, "boss");
    await expect(page.getByText("You can sign in with Acme, as unverified@example.com.")).toBeVisible();

    await page.context().clearCookies();
    await api.post("/members", { email: "maya@example.com", name: "Maya", role: "member" });
    await page.goto(`${server.url}/settings/members?from=alert`);
    await offer.click();
    await atProvider(page, "eve", "eve@example.com");
    await expect(page.getByRole("alert")).toContainText("eve@example.com is not on this team");
    await expectAccessible(page);
    await button(page, "Try again").click();
    await atProvider(page, "maya", "maya@example.com");
    await expect(page).toHaveURL(`${server.url}/settings/members?from=alert`);
    await expect(page.getByText("Maya (you)")).toBeVisible();

    await page.context().clearCookies();
    const kim = await api.post("/members", { email: "kim@example.com", name: "Kim", role: "member" });
    await page.goto((await api.post(`/members/${kim.id}/password-link`)).url);
    await offer.click();
    await button(page, "Cancel").click();
    await page.getByRole("link", { name: "Back to your invitation" }).click();
    await offer.click();
    await atProvider(page, "kim");
    await live(page);
  } finally {
    provider.stdin.end();
  }
});
