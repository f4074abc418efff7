import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import jsQR from "jsqr";
import { type TOTP, URI } from "otpauth";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { button, expect, live, signIn, test } from "./fixtures";

/** Reads the QR code from the screen's pixels, as a phone's camera would. */
async function scan(page: Page) {
  const png = await page.getByRole("img", { name: "QR code" }).screenshot();
  const { pixels, width, height } = await page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const { width, height } = image;
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return { pixels: canvas.getImageData(0, 0, width, height).data.join(), width, height };
  }, png.toString("base64"));
  const { data } = jsQR(Uint8ClampedArray.from(pixels.split(","), Number), width, height, {
    inversionAttempts: "dontInvert",
  });
  return URI.parse(data) as TOTP;
}

async function setUp(page: Page, password: string) {
  await page.getByLabel("Your password").fill(password);
  await button(page, "Continue").click();
  const app = await scan(page);
  await expect(page.getByRole("group", { name: "Key" })).toContainText(app.secret.base32);
  await expectAccessible(page);
  await page.getByLabel("Code", { exact: true }).fill(app.generate());
  await button(page, "Turn on").click();
  const download = page.waitForEvent("download");
  await button(page, "Download").click();
  const recoveryCodes = (await readFile(await (await download).path(), "utf8")).match(/^(\w{4}-){3}\w{4}$/gm);
  expect(recoveryCodes).toHaveLength(10);
  await button(page, "I have saved them").click();
  return { app, recoveryCodes };
}

test("a team turns on a second factor, signs in with it, and gets over a lost phone", async ({
  page,
  browser,
  startServer,
}) => {
  const server = await startServer();
  const [admin, maya] = [
    await server.addMember(),
    await server.addMember({ email: "maya@example.com", name: "Maya", role: "member" }),
  ];
  const phone = await browser.newPage({ viewport: { width: 375, height: 700 }, colorScheme: "dark" });
  await phone.goto(`${server.url}/audit`);
  await signIn(phone, maya);

  await page.goto(`${server.url}/settings/account`);
  await signIn(page, admin);
  await button(page, "Set up a second factor").click();
  const { recoveryCodes } = await setUp(page, admin.password);
  await expect(page.getByText("10 recovery codes are left")).toBeVisible();
  await page.getByRole("link", { name: "Sign-in" }).click();
  await button(page, "Require it of everyone").click();
  await button(page, "Require it").click();

  // Her open console asks by itself, and then goes on where it was.
  const { app } = await setUp(phone, maya.password);
  await expect(phone.getByLabel("Outcome")).toBeAttached();
  await phone.context().clearCookies();
  await phone.goto(`${server.url}/settings/account`);
  await signIn(phone, maya);
  await phone.getByLabel("Code").fill(app.generate({ timestamp: 0 }));
  await button(phone, "Sign in").click();
  await expect(phone.getByRole("alert")).toContainText("This code is wrong");
  await phone.getByLabel("Code").fill(app.generate({ timestamp: Date.now() + 30_000 }));
  await button(phone, "Sign in").click();
  const sessions = phone.getByRole("region", { name: "Sessions" }).getByRole("listitem");
  await expect(sessions).toHaveText([/Chrome on .*This device/, /Last used/]);
  await sessions.getByRole("button").click();
  await button(phone, "End session").click();
  await expect(sessions).toHaveCount(1);

  await button(page, "Reset the second factor of Maya").click();
  await button(page, "Reset second factor").click();
  await expect(button(phone, "Sign in")).toBeVisible();
  await phone.close();

  const api = new Api(server.url, admin.token);
  const reset = await api.post(`/members/${(await api.get("/session")).member.id}/password-link`);
  await page.context().clearCookies();
  await page.goto(reset.url);
  await page.getByLabel("Password").fill("another long password");
  await button(page, "Save and sign in").click();
  await button(page, "Use a recovery code").click();
  await page.getByLabel("Recovery code").fill(recoveryCodes[0]);
  await button(page, "Sign in").click();
  await live(page);
});
