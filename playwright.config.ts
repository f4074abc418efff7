import { defineConfig } from "@playwright/test";
import { findHeadlessShell } from "./tests/browser/support/programs";

export default defineConfig({
  testDir: "tests/browser",
  forbidOnly: Boolean(process.env.CI),
  // Each has a browser and a server of its own.
  workers: 2,
  retries: 0,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  projects: [
    { name: "chromium", testIgnore: "engines/**", use: { launchOptions: { executablePath: findHeadlessShell() } } },
    ...["firefox", "webkit"].map((name) => ({ name, testMatch: "engines/*.spec.ts", use: { engineName: name } })),
  ],
});
