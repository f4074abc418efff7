import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../dist/console",
    emptyOutDir: false,
    target: ["chrome123", "firefox120", "safari17.5"],
    reportCompressedSize: false,
    // Not a module, which older versions of Firefox refuse as a service worker.
    lib: { entry: "main.ts", formats: ["iife"], name: "pagehand", fileName: () => "service-worker.js" },
  },
});
