import { join } from "node:path";
import { pair } from "../pair.vite.ts";
import { internalNames, shortenVariables } from "./short-names.ts";

const internal = new RegExp(`^(${internalNames(join(import.meta.dirname, "main.ts")).join("|")})$`);

export default pair(
  { input: "first/main.ts", output: { format: "iife", entryFileNames: "widget.js", topLevelVar: false } },
  {
    input: "main.ts",
    plugins: [{ name: "short-variables", renderChunk: shortenVariables }],
    output: { entryFileNames: "chat.js", topLevelVar: false, minify: { mangleProps: { include: internal } } },
  },
  { firstBytes: 7_000, bothBytes: 30_000 },
);
