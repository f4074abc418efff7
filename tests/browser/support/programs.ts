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
