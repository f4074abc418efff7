import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import type { BuildEnvironmentOptions, Plugin, UserConfig } from "vite";

type Script = NonNullable<BuildEnvironmentOptions["rolldownOptions"]>;
/** Gzipped. */
type Budget = { firstBytes: number; bothBytes: number };

/** Lightning CSS's `Features.LightDark`, a stand-in for a function that the styles do not use. */
const LIGHT_DARK = 1 << 20;

/** Gives the first script the second's fingerprint, as `src/http/assets.rs` computes it, and holds both to the budget. */
function pairing({ firstBytes, bothBytes }: Budget): Plugin {
  let second = { fileName: "", code: "" };
  return {
    name: "pairing",
    renderChunk(code) {
      const fingerprint = createHash("sha256").update(second.code).digest().subarray(0, 12).toString("base64url");
      return code.replace("SECOND_FINGERPRINT", fingerprint);
    },
    writeBundle(_options, bundle) {
      const [file, other] = Object.values(bundle);
      if (file?.type !== "chunk" || other)
        this.error(`Expected one script, but the build made ${Object.keys(bundle)}.`);
      if (this.environment.name === "second") {
        second = file;
        return;
      }
      const first = gzipSync(file.code).length;
      const both = first + gzipSync(second.code).length;
      const report =
        `${file.fileName} is ${first} bytes gzipped, of ${firstBytes} allowed. ` +
        `With ${second.fileName} it is ${both}, of ${bothBytes}.`;
      if (first > firstBytes || both > bothBytes) this.error(report);
      this.info(report);
    },
  };
}

/** Builds a script that every reader of a site downloads, and the one that it imports when there is work for it. */
export const pair = (first: Script, second: Script, budget: Budget): UserConfig => ({
  plugins: [pairing(budget)],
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
    second: { consumer: "client", build: { rolldownOptions: { preserveEntrySignatures: "strict", ...second } } },
    client: { consumer: "client", build: { rolldownOptions: first } },
  },
  builder: {
    sharedConfigBuild: true,
    async buildApp(builder) {
      for (const name of ["second", "client"]) await builder.build(builder.environments[name]);
    },
  },
});
