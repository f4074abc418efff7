// Web storage, which may be denied or full. The widget then works from memory.

type Area = "localStorage" | "sessionStorage";

export function load(area: Area, key: string) {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Gives nothing for what is missing or not JSON. The page's own scripts can write there too. */
export function parse<T>(json = ""): T | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Without a value, removes the key. */
export function save(area: Area, key: string, value?: string) {
  try {
    if (value) window[area].setItem(key, value);
    else window[area].removeItem(key);
  } catch {
    // Nothing depends on it but the next page load.
  }
}
