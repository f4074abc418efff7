// The embedded script, which every reader of a site downloads. It takes over the page's command queue, shows the
// launcher once the page has loaded, and fetches the chat itself only when that is needed.

import { loadAddons } from "../addons";
import type { SecondScript, TakeOver } from "../contract";
import type { Setup } from "../protocol";
import { runCommand, type Target } from "./commands";
import { firstLauncher } from "./launcher";
import { watchLinks } from "./link";
import { emit } from "./listeners";
import { loader } from "./loader";
import { Registry } from "./registry";
import { fetchSetup } from "./setup";
import { standIn } from "./stand-in";
import { hasUnread } from "./unread";
import { warn } from "./warn";

const globals = window as { pagehand?: unknown; $connect?: unknown };
const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];

/** Deferred and module scripts have run by then, so the first hello carries their functions and their user. */
function pageParsed() {
  return new Promise((resolve) => {
    if (document.readyState === "complete" || navigation?.domContentLoadedEventStart) resolve(true);
    document.addEventListener("DOMContentLoaded", resolve);
    addEventListener("load", resolve);
  });
}

/** A page that the browser renders ahead of time may never be seen, and must take no call. */
function pageShown() {
  const { prerendering } = document as { prerendering?: boolean };
  return prerendering && new Promise((resolve) => document.addEventListener("prerenderingchange", resolve));
}

function installApi(target: Target) {
  // The queue itself becomes the API, so a reference that the page took earlier keeps working.
  const queue: unknown[] = Array.isArray(globals.$connect) ? globals.$connect : [];
  const push = (...commands: unknown[]) => {
    for (const command of commands) runCommand(target, command);
  };
  const api = Object.assign(queue, {
    push,
    defineFunction: (...args: unknown[]) => push(["define", "function", args]),
  });
  Object.assign(window, { pagehand: api, $connect: api, flowWidget: api });
  push(...queue.splice(0));
}

function run(script: HTMLScriptElement, site: string) {
  const server = new URL(".", script.src);
  const registry = new Registry();
  const early = standIn(server, site, update);
  const target: Target = { registry, chat: early, setLocale };
  let second: SecondScript | undefined;
  let launcher: ReturnType<typeof firstLauncher>;
  let locale: string | undefined;
  let setup: Setup | undefined;
  let attempt: Promise<void> | undefined;
  let failed = false;

  const importChat = loader(server, handOver, fail, update);

  function loadChat() {
    // The server may have been upgraded since the page loaded.
    if (setup && !attempt) showSetup();
    attempt = importChat();
  }

  function fail() {
    failed = true;
    draw();
  }

  async function handOver(takeOver: TakeOver) {
    await started;
    if (second) return;
    early.retire();
    const { actions, focused } = early;
    second = takeOver({
      server,
      site,
      registry,
      emit,
      warn,
      hasUnread,
      actions,
      focused,
      takeLauncher: () => launcher.handOver(),
    });
    target.chat = second;
    draw();
  }

  function update() {
    if (second) return;
    if (early.isNeeded()) loadChat();
    draw();
  }

  function draw() {
    if (!setup) return;
    launcher.draw(setup, failed);
    second?.draw(setup);
  }

  function setLocale(next?: string) {
    if (next === locale) return;
    locale = next;
    showSetup();
  }

  async function showSetup() {
    const wanted = locale;
    const fetched = await fetchSetup(server, site, wanted);
    await started;
    // A visitor who left the chat open sees it at once, and `ready` follows `chat:opened`.
    if (!setup) await attempt;
    if (!fetched || wanted !== locale) return;
    if (!setup) emit("ready");
    setup = fetched;
    launcher ??= firstLauncher(early, loadChat);
    draw();
  }

  const open = () => target.chat.act(["open", true]);
  const linked = watchLinks(navigation?.name, (test) => target.chat.act(["test", test]), open);
  showSetup();
  installApi(target);
  const declared = Promise.all([pageParsed(), pageShown(), ...loadAddons(script, registry)]);
  const started = declared.then(() => linked && open());
  addEventListener("online", update);
  addEventListener("pageshow", ({ persisted }) => persisted && !second && early.act(["back"]));
  update();
  // Under a modal <dialog> the launcher is inert, and only the second script can move it in.
  const isModal = (node: EventTarget) => (node as Element).matches?.("dialog:modal");
  addEventListener("focusin", (event) => event.composedPath().some(isModal) && loadChat(), true);
  if (document.querySelector("dialog:modal")) loadChat();
}

if (!globals.pagehand || globals.pagehand !== globals.$connect) {
  const script = document.currentScript as HTMLScriptElement | null;
  if (script?.dataset.site) run(script, script.dataset.site);
  else warn('The chat is off. Load widget.js with <script async src="…" data-site="KEY">.');
}
