import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

const BUDGET_BYTES = 20_200;

/** Every visitor of every site downloads this file. */
const sizeBudget: Plugin = {
  name: "size-budget",
  writeBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.type !== "chunk") this.error(`The widget must be one script, but the build made ${file.fileName}.`);
      const bytes = gzipSync(file.code).length;
      const report = `${file.fileName} is ${bytes} bytes gzipped, of ${BUDGET_BYTES} allowed.`;
      if (bytes > BUDGET_BYTES) this.error(report);
      this.info(report);
    }
  },
};

export default defineConfig({
  plugins: [sizeBudget],
  build: {
    outDir: "../dist",
    emptyOutDir: false,
    reportCompressedSize: false,
    modulePreload: false,
    // The oldest browsers with constructed stylesheets.
    target: ["chrome111", "firefox114", "safari16.4"],
    rolldownOptions: { input: "main.ts", output: { format: "iife", entryFileNames: "widget.js" } },
  },
});
