// Safari's engine, as the system's WebKitGTK over WebDriver. It has no headless mode, so it gets a virtual screen.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Builder, By, Key, type WebDriver } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { DriverService } from "selenium-webdriver/remote/index.js";
import { findProgram } from "../support/programs";
import type { Driver, Engine, Profile } from "./engine";

/** WebDriver reports no errors of a page, so each page that `goto` loads keeps its own. */
function keepErrors() {
  window.thrown = [];
  addEventListener("error", ({ message }) => thrown.push(message));
  addEventListener("unhandledrejection", ({ reason }) => thrown.push(String(reason)));
}

/** WebKit leaves the microtasks of a driver's script to run after whichever callback comes next, even a ResizeObserver's. */
const inOwnTask = (script) =>
  `return new Promise((resolve) => setTimeout(resolve)).then(() => (${script})(arguments[0]))`;

function profile(session: WebDriver): Profile {
  const errors: string[] = [];
  const tabs: string[] = [];
  const takeErrors = async () => errors.push(...(await session.executeScript("return window.thrown?.splice(0) ?? []")));
  const find = async (selector: string) =>
    (await session.findElement(By.css("pagehand-widget")).getShadowRoot()).findElement(By.css(selector));

  // A session drives one tab at a time, and brings it to the front.
  let current: string;
  function drive(tab: string): Driver {
    const inTab =
      (step) =>
      async (...args) => {
        if (current !== tab) await session.switchTo().window(tab);
        current = tab;
        return step(...args);
      };
    return {
      goto: inTab(async (url) => {
        await takeErrors();
        await session.get(url);
        await session.executeScript(keepErrors);
      }),
      evaluate: inTab((script, argument) => session.executeScript(inOwnTask(script), argument ?? null)),
      click: inTab(async (selector) =>
        session
          .actions()
          .click(await find(selector))
          .perform(),
      ),
      type: inTab((keys) => session.actions().sendKeys(keys.replaceAll("\n", Key.RETURN)).perform()),
      pressEscape: inTab(() => session.actions().sendKeys(Key.ESCAPE).perform()),
      upload: inTab(async (selector, path) => (await find(selector)).sendKeys(path)),
      resize: inTab((width, height) => session.manage().window().setRect({ width, height })),
      screenshot: inTab(async () => Buffer.from(await session.takeScreenshot(), "base64")),
      bringToFront: inTab(() => {}),
    };
  }

  return {
    async newTab() {
      if (tabs.length) await session.switchTo().newWindow("tab");
      current = await session.getWindowHandle();
      tabs.push(current);
      return drive(current);
    },
    async close() {
      try {
        for (const tab of tabs) await session.switchTo().window(tab).then(takeErrors);
      } finally {
        await session.quit();
      }
      return errors;
    },
  };
}

export async function launchWebKit(): Promise<Engine> {
  const program = findProgram("WEBKIT_DRIVER", ["WebKitWebDriver"]);
  const screen = spawn(findProgram("XVFB", ["Xvfb"]), ["-displayfd", "1"], { stdio: ["ignore", "pipe", "ignore"] });
  const [display] = await once(screen.stdout, "data");
  const port = await findFreePort("127.0.0.1");
  // Compositing without a graphics card takes most of a core.
  const env = { ...process.env, DISPLAY: `:${Number(display)}`, WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  const service = new DriverService(program, { hostname: "127.0.0.1", port, args: [`--port=${port}`], env });
  const url = await service.start();
  return {
    // Each session starts a browser that stores nothing on disk.
    newProfile: async () => profile(await new Builder().usingServer(url).forBrowser("MiniBrowser").build()),
    async close() {
      await service.kill();
      screen.kill();
    },
  };
}
