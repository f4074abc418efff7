import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../dist/player",
    emptyOutDir: true,
    target: ["chrome123", "firefox120", "safari17.5"],
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { output: { entryFileNames: "player.js" } },
  },
});
