import { build } from "vite";

/** One script from a source file and all that it imports, with React in its development mode. */
export async function bundle(entry: string) {
  const [{ output }] = [
    await build({
      configFile: false,
      logLevel: "error",
      define: { "process.env.NODE_ENV": '"development"' },
      build: { write: false, minify: false, rolldownOptions: { input: entry, output: { format: "iife" } } },
    }),
  ].flat();
  return output[0].code;
}
