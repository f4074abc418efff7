// Compares what a caller wrote with what a page says, which was typeset.

/** Without accents, Arabic vowel signs, full-width forms and invisible marks, which pages write or leave out as they
 * like. Japanese voicing marks stay: without its own, "card" is "cart". */
export const plain = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{Script=Inherited}(?<![\u3099\u309a])|[\u0640\p{Cf}]/gu, "")
    .normalize();

export const tidy = (text: string) => text.replace(/\s+/g, " ").trim();

/** As on any keyboard: one kind of quote and of dash, and no space beside punctuation. */
const typed = (text: string) =>
  tidy(plain(text.replace(/["`´ʼ′″‚„「」\p{Pi}\p{Pf}]/gu, "'")))
    .replace(/[\p{Pd}−]+/gu, "-")
    .replace(/ ?(\p{P}) ?/gu, "$1")
    .replaceAll("×", "x")
    .toUpperCase();

/** Those with a name that is `wanted`; failing that, one that is typeset otherwise; failing that, and unless it must be `whole`, one that contains it. */
export function bestMatches<T>(candidates: T[], namesOf: (candidate: T) => string[], wanted: string, whole = false) {
  // A long label is reported cut short, and may come back so.
  const [exact, loose] = [tidy(wanted).toLowerCase(), typed(wanted.replace(/(…|\.{3})\s*$/, ""))];
  if (!exact) return [];
  const named = candidates.map((candidate) => ({ candidate, names: namesOf(candidate) }));
  const tests = [
    (name: string) => name.toLowerCase() === exact,
    (name: string) => loose && typed(name) === loose,
    (name: string) => loose && !whole && typed(name).includes(loose),
  ];
  for (const test of tests) {
    const matches = named.filter(({ names }) => names.some(test));
    if (matches.length > 0) return matches.map(({ candidate }) => candidate);
  }
  return [];
}

export function pick<T>(matches: T[], wanted: string, occurrence = 1) {
  const match = matches[occurrence - 1];
  if (match) return match;
  if (matches.length > 0) throw new Error(`"${wanted}" has no match ${occurrence}: there are only ${matches.length}.`);
  throw new Error(`Nothing visible on this page matches "${wanted}".`);
}
