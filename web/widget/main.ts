// The embedded script. It takes over the page's command queue, and shows the chat once the page has loaded.

import { loadAddons } from "./addons";
import { Chat } from "./chat";
import { runCommand } from "./commands";
import { emit, warn } from "./events";
import { fetchSetup } from "./setup";
import { mount } from "./ui/mount";

const globals = window as { pagehand?: unknown; $connect?: unknown };

/** Deferred and module scripts have run by then, so the first hello carries their functions and their user. */
function pageParsed() {
  const [timing] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return new Promise((resolve) => {
    if (document.readyState === "complete" || timing?.domContentLoadedEventStart) resolve(true);
    document.addEventListener("DOMContentLoaded", resolve);
    addEventListener("load", resolve);
  });
}

/** A page that the browser renders ahead of time may never be seen, and must take no call. */
function pageShown() {
  const { prerendering } = document as { prerendering?: boolean };
  return prerendering && new Promise((resolve) => document.addEventListener("prerenderingchange", resolve));
}

function installApi(chat: Chat) {
  // The queue itself becomes the API, so a reference that the page took earlier keeps working.
  const queue: unknown[] = Array.isArray(globals.$connect) ? globals.$connect : [];
  const push = (...commands: unknown[]) => {
    for (const command of commands) runCommand(chat, command);
  };
  const api = Object.assign(queue, {
    push,
    defineFunction: (...args: unknown[]) => push(["define", "function", args]),
  });
  Object.assign(window, { pagehand: api, $connect: api, flowWidget: api });
  push(...queue.splice(0));
}

function main() {
  if (globals.pagehand && globals.pagehand === globals.$connect) return;
  const script = document.currentScript as HTMLScriptElement | null;
  const site = script?.dataset.site;
  if (!script || !site) return warn('The chat is off: load widget.js with <script async src="…" data-site="KEY">.');

  const server = new URL(".", script.src);
  const chat = new Chat(server, site);
  installApi(chat);
  const declared = Promise.all([pageParsed(), pageShown(), ...loadAddons(script, chat.registry)]);
  const started = declared.then(() => chat.start());
  let draw: ReturnType<typeof mount> | undefined;
  chat.onLocale = async () => {
    const { locale } = chat;
    const [setup] = await Promise.all([fetchSetup(server, site, locale), started]);
    if (!setup || locale !== chat.locale) return;
    if (!draw) emit("ready");
    draw ??= mount(chat);
    draw(setup);
    chat.session.sync();
  };
  chat.onLocale();
}

main();
