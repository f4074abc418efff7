// Declares the page's WebMCP tools as functions, and follows them as they come and go.

import { watchingDeparture } from "../shared/leaving";
import type { AddonHost } from "../widget/addons";
import type { Handler } from "../widget/contract";
import { execute, findModelContext, type ModelContext, manifestOf } from "./model-context";

/** Nothing announces a polyfill, and an app may install its own well after the page has loaded. */
const LOOK_EVERY_MS = 250;
const LOOKS = 120;

/** The empty result of a form that was sent and is loading its answer. The browser's own may come after the page has gone. */
function formLeft(name: string, departure: Promise<unknown>, signal: AbortSignal) {
  return new Promise<null>((resolve) => {
    const note = (event: Event) => {
      const isTool = (event.target as Element).getAttribute("toolname") === name;
      if (isTool) departure.then(() => event.defaultPrevented || resolve(null));
    };
    addEventListener("submit", note, { capture: true, signal });
  });
}

function follow(context: ModelContext, { registry, warn }: AddonHost) {
  const declared = new Map<string, { json: string; controller: AbortController }>();
  let synced = Promise.resolve();

  // Another origin's frame can expose tools to this page. They are not the site's to offer.
  const ownTools = async () => (await context.getTools()).filter(({ origin }) => !origin || origin === window.origin);

  async function call(name: string, args: unknown, signal: AbortSignal, departure: Promise<unknown>) {
    const tool = (await ownTools()).find((tool) => tool.name === name);
    if (!tool) throw new Error(`The page has removed the tool ${name}.`);
    try {
      return await Promise.race([formLeft(name, departure, signal), execute(context, tool, args, signal)]);
    } finally {
      // The caller's next step must see the tools that this one added or removed, if the page stays.
      await Promise.race([sync(), departure]);
    }
  }

  const handlerFor =
    (name: string): Handler =>
    // Not `(args, …)`: the widget would warn of each tool without a schema, as if that tool read its input.
    (...given) =>
      watchingDeparture((departure) => call(name, given[0], given[1].signal, departure));

  async function update() {
    const manifests = new Map<string, ReturnType<typeof manifestOf>>();
    for (const tool of await ownTools())
      if (!manifests.has(tool.name)) manifests.set(tool.name, manifestOf(context, tool));
    for (const [name, { json, controller }] of declared) {
      if (JSON.stringify(manifests.get(name)) === json) continue;
      controller.abort();
      declared.delete(name);
    }
    for (const [name, manifest] of manifests) {
      if (declared.has(name)) continue;
      const controller = new AbortController();
      declared.set(name, { json: JSON.stringify(manifest), controller });
      registry.define({ ...manifest, signal: controller.signal }, handlerFor(name));
    }
  }

  /** One update at a time, so that an older list never replaces a newer one. */
  function sync() {
    synced = synced.then(update).catch((error) => warn(`The page's WebMCP tools cannot be read: ${error}`));
    return synced;
  }

  context.addEventListener("toolchange", sync);
  return sync();
}

export function start(host: AddonHost, looksLeft = LOOKS) {
  const context = findModelContext();
  if (context) return follow(context, host);
  if (looksLeft === 0)
    return host.warn("data-webmcp is off: this browser has no document.modelContext. Add a polyfill.");
  const lookAgain = () => {
    clearTimeout(timer);
    document.removeEventListener("DOMContentLoaded", lookAgain);
    start(host, looksLeft - 1);
  };
  const timer = setTimeout(lookAgain, LOOK_EVERY_MS);
  document.addEventListener("DOMContentLoaded", lookAgain);
}
