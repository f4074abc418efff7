const warned = new Set<string>();

/** Tells the site's developer, in the browser console. Says each thing once: a page may declare on every render. */
export function warn(message: string) {
  if (!warned.has(message)) console.warn(`[Pagehand] ${message}`);
  warned.add(message);
}
