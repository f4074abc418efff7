// The system's Firefox over WebDriver BiDi. Puppeteer drives it, as Playwright needs commands that Firefox ESR lacks.

import puppeteer, { type Page } from "puppeteer-core";
import { findProgram } from "../support/programs";
import type { Driver, Engine } from "./engine";

function drive(page: Page): Driver {
  const find = (selector: string) => page.locator(`pagehand-widget >>> ${selector}`);
  return {
    goto: (url) => page.goto(url),
    evaluate: (script, argument) => page.evaluate(script, argument),
    click: (selector) => find(selector).click(),
    type: (keys) => page.keyboard.type(keys),
    pressEscape: () => page.keyboard.press("Escape"),
    upload: async (selector, path) => (await find(selector).waitHandle()).uploadFile(path),
    resize: (width, height) => page.setViewport({ width, height }),
    screenshot: () => page.screenshot(),
    bringToFront: () => page.bringToFront(),
  };
}

export async function launchFirefox(): Promise<Engine> {
  const executablePath = findProgram("FIREFOX", ["firefox-esr", "firefox"]);
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 0 });
  return {
    async newProfile() {
      const context = await firefox.createBrowserContext();
      const errors: string[] = [];
      return {
        async newTab() {
          const page = await context.newPage();
          // Firefox reports a socket or a fetch that cannot connect as an error of the page.
          page.on(
            "pageerror",
            (error) => /ws:\/\/|CORS request did not succeed/.test(String(error)) || errors.push(String(error)),
          );
          return drive(page);
        },
        close: () => context.close().then(() => errors),
      };
    },
    close: () => firefox.close(),
  };
}
