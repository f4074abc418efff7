// Serves the pages in `pages/`, which are built with real component libraries.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../support/bundle";
import { type Host, htmlPage } from "../support/host";

export const PAGES = [
  "radix",
  "mui",
  "react-aria",
  "react-select",
  "bootstrap",
  "jquery-ui",
  "virtual",
  "bare",
  "shadow",
  "frames",
  "router",
] as const;

export type PageName = (typeof PAGES)[number];

const FOLDER = join(import.meta.dirname, "pages");
const PROJECT = join(import.meta.dirname, "../../..");
const CACHE = join(PROJECT, "target/test-pages");

/** Bundling takes seconds, so the workers share the result until a page or a library changes. */
async function scriptOf(name: PageName) {
  const files = readdirSync(FOLDER);
  const hash = createHash("sha256").update(readFileSync(join(PROJECT, "package-lock.json")));
  for (const file of files) hash.update(readFileSync(join(FOLDER, file)));
  const cached = join(CACHE, `${name}-${hash.digest("hex").slice(0, 12)}.js`);
  if (!existsSync(cached)) {
    const script = await bundle(
      join(
        FOLDER,
        files.find((file) => file.startsWith(`${name}.`)),
      ),
    );
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${cached}.${process.pid}`, script);
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return readFileSync(cached, "utf8");
}

/** Serves it at `/pages/NAME` with `embed` at its end, and returns its URL. Its application's state is `window.state`. */
export async function servePage(host: Host, name: PageName, embed = "") {
  if (name === "router") await servePage(host, "bootstrap", embed);
  host.serve(`/${name}.js`, await scriptOf(name), { "content-type": "text/javascript; charset=utf-8" });
  const html = htmlPage(`<script src="/${name}.js"></script>${embed}`);
  if (name === "router") host.serve("/pages/router/orders", html);
  return host.serve(`/pages/${name}`, html);
}
