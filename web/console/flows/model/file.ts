import type { Flow } from "./flow";
import { readFlow } from "./layout";

const MOST_BYTES = 1 << 20;

/** Throws a sentence that names the file and the cause. */
export async function importFlow(file: File): Promise<Flow> {
  try {
    if (file.size > MOST_BYTES) throw new Error("It is larger than 1 MB.");
    return readFlow(parse(decode(new Uint8Array(await file.arrayBuffer()))));
  } catch (error) {
    throw new Error(`${file.name} was not imported. ${(error as Error).message}`);
  }
}

/** The decoder drops a byte order mark. Windows PowerShell writes UTF-16, with one. */
function decode(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`It is not ${encoding.toUpperCase()} text.`);
  }
}

export function parse(text: string, subject = "It"): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${subject} is not JSON: ${(error as Error).message}`);
  }
}

export function exportFlow(flow: object, siteName: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`${JSON.stringify(flow, null, 2)}\n`], { type: "application/json" }));
  link.download = `${[...(siteName.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []), "flow"].join("-")}.json`;
  link.click();
  // Safari reads the address some time after the click.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
