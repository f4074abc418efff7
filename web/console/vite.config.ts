import { createHash } from "node:crypto";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Names the build in its page, so that an open console can tell when the server has another (`install/Upgraded.tsx`). */
const buildName: Plugin = {
  name: "build-name",
  transformIndexHtml: {
    order: "post",
    handler(_html, { bundle = {} }) {
      const hash = createHash("sha256");
      const files = Object.values(bundle).sort((a, b) => (a.fileName < b.fileName ? -1 : 1));
      for (const file of files) hash.update(file.type === "chunk" ? file.code : file.source);
      return [{ tag: "meta", attrs: { name: "build", content: hash.digest("hex").slice(0, 16) }, injectTo: "head" }];
    },
  },
};

export default defineConfig({
  plugins: [react(), buildName],
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    // The first versions with `light-dark()`, which the design tokens use.
    target: ["chrome123", "firefox120", "safari17.5"],
    modulePreload: { polyfill: false },
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: {
      // The build is committed, so names stay the same and libraries get a file that rarely changes.
      output: {
        entryFileNames: "assets/console.js",
        chunkFileNames: "assets/[name].js",
        assetFileNames: "assets/[name][extname]",
        codeSplitting: { groups: [{ name: "libraries", test: /node_modules/, tags: ["$initial"] }] },
      },
    },
  },
});
