/** What kind of thing an id names, such as `con` or `site`. Undefined for any other text. */
export function kindOf(text: string): string | undefined {
  return /^([a-z]+)_[0-9a-f]{32}$/.exec(text)?.[1];
}
