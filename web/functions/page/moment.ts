// What has been found out about the page, kept only while the page cannot have changed: until the running script ends.

const forgetters = new Set<() => void>();

/** Each reading starts with this, since the script that is running may just have acted on the page. */
export function lookAfresh() {
  for (const forget of forgetters) forget();
  forgetters.clear();
}

export function forTheMoment<T>(find: () => T) {
  let known: { value: T } | undefined;
  const forget = () => {
    known = undefined;
  };
  return () => {
    if (!known) {
      if (forgetters.size === 0) queueMicrotask(lookAfresh);
      known = { value: find() };
      forgetters.add(forget);
    }
    return known.value;
  };
}
