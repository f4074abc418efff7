import { defineConfig } from "@playwright/test";
import { findProgram } from "./tests/browser/support/programs";

export default defineConfig({
  testDir: "tests/browser",
  forbidOnly: Boolean(process.env.CI),
  retries: 0,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: { executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]) },
  },
});
