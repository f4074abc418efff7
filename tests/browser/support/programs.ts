import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path in that environment variable, or else the first of these names on PATH. */
export function findProgram(variable: string, names: string[]) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] || candidates.find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its full path.`);
  return found;
}

const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"];

/** The whole browser, for what its headless shell lacks. */
export const findChromium = () => findProgram("CHROMIUM", CHROMIUM);

/** The same engine without a window and toolbar for each context, which cost more than most tests do. */
export const findHeadlessShell = () => findProgram("CHROMIUM", ["chromium-headless-shell", ...CHROMIUM]);
