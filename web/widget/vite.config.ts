import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildEnvironmentOptions, defineConfig, type Plugin } from "vite";
import { internalNames } from "./short-names.ts";

/** Gzipped. Every reader of every site downloads widget.js, and those who chat download chat.js too. */
const FIRST_SCRIPT_BYTES = 7_000;
const BOTH_SCRIPTS_BYTES = 30_000;

/** Lightning CSS's `Features.LightDark`, a stand-in for a function that the styles do not use. */
const LIGHT_DARK = 1 << 20;

const internal = new RegExp(`^(${internalNames(join(import.meta.dirname, "main.ts")).join("|")})$`);

let chat = "";

/** Gives widget.js the fingerprint of chat.js, as `src/http/assets.rs` computes it, and holds both to their budgets. */
const pairing: Plugin = {
  name: "pairing",
  renderChunk(code) {
    const fingerprint = createHash("sha256").update(chat).digest().subarray(0, 12).toString("base64url");
    return code.replace("CHAT_FINGERPRINT", fingerprint);
  },
  writeBundle(_options, bundle) {
    const [file, other] = Object.values(bundle);
    if (file?.type !== "chunk" || other) this.error(`Expected one script, but the build made ${Object.keys(bundle)}.`);
    if (file.fileName === "chat.js") {
      chat = file.code;
      return;
    }
    const first = gzipSync(file.code).length;
    const both = first + gzipSync(chat).length;
    const report =
      `widget.js is ${first} bytes gzipped, of ${FIRST_SCRIPT_BYTES} allowed. ` +
      `With chat.js it is ${both}, of ${BOTH_SCRIPTS_BYTES}.`;
    if (first > FIRST_SCRIPT_BYTES || both > BOTH_SCRIPTS_BYTES) this.error(report);
    this.info(report);
  },
};

const script = (rolldownOptions: BuildEnvironmentOptions["rolldownOptions"]) =>
  ({ consumer: "client", build: { rolldownOptions } }) as const;

export default defineConfig({
  plugins: [pairing],
  css: { lightningcss: { exclude: LIGHT_DARK } },
  build: {
    outDir: "../dist",
    emptyOutDir: false,
    reportCompressedSize: false,
    modulePreload: false,
    // The oldest browsers with constructed stylesheets.
    target: ["chrome111", "firefox114", "safari16.4"],
  },
  environments: {
    chat: script({
      input: "main.ts",
      preserveEntrySignatures: "strict",
      output: { entryFileNames: "chat.js", topLevelVar: false, minify: { mangleProps: { include: internal } } },
    }),
    client: script({
      input: "first/main.ts",
      output: { format: "iife", entryFileNames: "widget.js", topLevelVar: false },
    }),
  },
  builder: {
    sharedConfigBuild: true,
    async buildApp(builder) {
      for (const name of ["chat", "client"]) await builder.build(builder.environments[name]);
    },
  },
});
