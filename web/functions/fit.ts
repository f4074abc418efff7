import { RESULT_BYTES } from "../widget/limits";
import { byteLength, toJson } from "../widget/text";

/** Shortens the longest of `lists`, which are parts of `result`, until a page may return it. */
export function fit<T extends object>(result: T, lists: unknown[][]) {
  const size = (value: unknown) => byteLength(toJson(value));
  const shortened = { ...result, truncated: true };
  if (size(result) <= RESULT_BYTES) return result;
  while (size(shortened) > RESULT_BYTES && lists.some((list) => list.length > 0)) {
    const longest = lists.reduce((a, b) => (size(a) >= size(b) ? a : b));
    longest.length = Math.floor(longest.length * 0.8);
  }
  return shortened;
}
