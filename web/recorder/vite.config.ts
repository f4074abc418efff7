import type { Plugin } from "vite";
import { addon } from "../addon.vite.ts";

const ON_FRAME_LOAD = "const iframeDoc = n.contentDocument;";

/**
 * Each of rrweb's snapshots leaves a `load` listener on every frame for good, which would start recording that frame
 * again after Stop. With this, only the latest acts, and none does once the mirror is reset.
 */
const staleFrameListeners: Plugin = {
  name: "stale-frame-listeners",
  transform(code, id) {
    if (!id.includes("@rrweb/record/")) return undefined;
    if (code.split(ON_FRAME_LOAD).length !== 2) this.error("rrweb has changed how it waits for a frame.");
    return code.replace(ON_FRAME_LOAD, `if (mirror.getMeta(n) !== serializedNode) return; ${ON_FRAME_LOAD}`);
  },
};

export default { ...addon("recorder.js"), plugins: [staleFrameListeners] };
