/** The key `parent`, and those that add a colon and more to it. None if storage is denied. */
export function storedKeys(area: "localStorage" | "sessionStorage", parent: string) {
  try {
    return Object.keys(window[area]).filter((key) => `${key}:`.startsWith(`${parent}:`));
  } catch {
    return [];
  }
}
