import { address, title } from "./page/address";
import type { Context, Plan } from "./ready-made";

export const plan = (_input: unknown, { share }: Context): Plan => ({
  async run() {
    await share();
    return { url: address(), title: title() };
  },
});
