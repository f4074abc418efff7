import { address, title } from "./page/address";
import { readOutline } from "./page/outline";
import type { Plan } from "./ready-made";

export const plan = (input: { within?: string; after?: string }): Plan => ({
  run() {
    const { outline, next } = readOutline(input);
    return { url: address(), title: title(), outline, next };
  },
});
