import { defineConfig } from "vite";

/** Builds a module that the widget imports on demand, for the same browsers. */
export const addon = (fileName: string) =>
  defineConfig({
    build: {
      outDir: "../dist",
      emptyOutDir: false,
      modulePreload: false,
      target: ["chrome111", "firefox114", "safari16.4"],
      rolldownOptions: { input: "main.ts", preserveEntrySignatures: "strict", output: { entryFileNames: fileName } },
    },
  });
