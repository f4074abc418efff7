import { inBrowser } from "./commands.js";

export type ReadyMadeFunction =
  | "get_page_info"
  | "get_client_diagnostics"
  | "scroll_to"
  | "fill_field"
  | "go_to"
  | "read_page"
  | "click"
  | "press_key"
  | "share_page";

export interface LoadOptions {
  /** Your Pagehand server, such as `https://chat.example.com`. */
  url: string;
  /** The site's key. */
  site: string;
  /** For a Content Security Policy that allows scripts by nonce. */
  nonce?: string;
  /** For a page that requires Trusted Types: a policy that accepts the server's `/widget.js`. */
  trustedTypesPolicy?: { createScriptURL(url: string): unknown };
  /** Offers the page's WebMCP tools as functions. */
  webmcp?: boolean;
  /** The ready-made functions to declare. */
  functions?: readonly ReadyMadeFunction[];
}

let loading: Promise<boolean> | undefined;

/**
 * Adds the widget's script to the page, once: a later call's options are ignored.
 *
 * Resolves to whether the script ran. That is false on a server, and when the script was blocked or unreachable, in
 * which case calling again tries again.
 */
export function load(options: LoadOptions): Promise<boolean> {
  if (!inBrowser()) return Promise.resolve(false);
  loading ??= run(createScript(options));
  return loading;
}

function createScript({ url, site, nonce, trustedTypesPolicy, webmcp, functions }: LoadOptions) {
  if (!/^https?:\/\/[^/]/.test(url) || !site) {
    throw new TypeError('Pagehand needs a url, such as "https://chat.example.com", and a site key.');
  }
  const source = new URL("/widget.js", url).href;
  const script = document.createElement("script");
  script.src = (trustedTypesPolicy?.createScriptURL(source) ?? source) as string;
  script.dataset.site = site;
  if (nonce) script.nonce = nonce;
  if (webmcp) script.dataset.webmcp = "";
  if (functions?.length) script.dataset.functions = functions.join(" ");
  return script;
}

function run(script: HTMLScriptElement) {
  return new Promise<boolean>((resolve) => {
    script.onload = () => resolve(true);
    script.onerror = () => {
      console.warn(`[Pagehand] ${script.src} did not load. Check the URL and the Content Security Policy.`);
      script.remove();
      loading = undefined;
      resolve(false);
    };
    document.head.append(script);
  });
}
