// All that passes between functions.js (`main.ts`), which every reader of the site gets, and page-help.js
// (`page-help.ts`), which is fetched for a call or a grant.
//
// A page can stay open through many deploys and only then fetch page-help.js, so that must work with every functions.js
// that was ever released, and with the arguments that its manifests allow. Only add to this file.

import type { Companion, Handler } from "../widget/contract";

/** In sessionStorage, while this tab has a grant, or has yet to tell the server that one has ended. */
export const grantsKeyOf = (site: string) => `pagehand:${site}:grants`;

export type PageHelp = Companion & { run(name: string, ...call: Parameters<Handler>): unknown };

/** What page-help.js exports as `start`. It is called once. */
export type Start = (server: URL, site: string) => PageHelp;
