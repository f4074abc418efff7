// A number is sent with the digits that were typed, or not at all.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/gi;

/** A comma is refused, since 1,250 is a thousand times more in one country than in the next. */
export function readNumber(typed: string): number {
  const text = typed.trim();
  if (!NUMBER.test(text)) {
    throw new Error(text.includes(",") ? "Enter a number with no commas, such as 1250 or 12.5." : "Enter a number.");
  }
  const number = Number(text);
  if (!Number.isFinite(number)) throw new Error("A number is too large.");
  if (digitsOf(text) !== digitsOf(String(number))) throw new Error("A number has too many digits to be sent exactly.");
  return number;
}

/** Throws for the first number in valid JSON that parsing would change. */
export function checkNumbersIn(json: string) {
  for (const [token] of json.matchAll(STRING_OR_NUMBER)) if (!token.startsWith('"')) readNumber(token);
}

/** Without the sign, the point, the exponent, and the zeros at either end. */
function digitsOf(number: string): string {
  return number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}
