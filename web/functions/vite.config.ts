import { pair } from "../pair.vite.ts";

export default pair(
  { input: "main.ts", preserveEntrySignatures: "strict", output: { entryFileNames: "functions.js" } },
  { input: "page-help.ts", output: { entryFileNames: "page-help.js" } },
  { firstBytes: 4_000, bothBytes: 45_000 },
);
