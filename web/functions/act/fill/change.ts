import { short } from "../../elements";
import { plain } from "../../matching";
import type { Hand } from "../perform";

const OPTIONS_LISTED = 20;

/** How to put a value in a field, and how to tell afterwards that it is there. Planning one throws if the value does not suit. */
export type Change = {
  how: "typing" | "choosing";
  /** The name of the option that the value stands for, if that is known beforehand. */
  option?: string;
  make(hand: Hand): Promise<unknown>;
  /** The page may have drawn a new field in the old one's place. */
  holds(field: Element): boolean;
};

/** A page may give a value its own form: `(555) 010-0100` for `5550100100`, or `12.00` for `12`. */
export function saysTheSame(a: string, b: string) {
  if (a.trim() && b.trim() && !Number.isNaN(Number(a) + Number(b))) return Number(a) === Number(b);
  const core = (text: string) => plain(text).replace(/[\s\p{P}+]/gu, "") || text.trim();
  return core(a).toUpperCase() === core(b).toUpperCase();
}

export function notAnOption(wanted: string, names: string[]) {
  const listed = names.slice(0, OPTIONS_LISTED).map(short).join(", ");
  return new Error(
    `"${wanted}" is not exactly one of the options. ${listed ? `They include: ${listed}.` : "The page showed none."}`,
  );
}
