import { defineConfig } from "@playwright/test";
import { findHeadlessShell } from "../../tests/browser/support/programs";

export default defineConfig({
  testMatch: "delay.ts",
  timeout: 300_000,
  use: { launchOptions: { executablePath: findHeadlessShell() } },
});
