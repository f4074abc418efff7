// Compiled against the packed declarations, and never run.

import { defineFunction, on, push } from "pagehand";
import { z } from "zod";

const named = { name: "f", description: "A function." };

defineFunction({
  ...named,
  parameters: z.object({ id: z.string().transform(Number), size: z.enum(["s", "m"]).default("s") }),
  confirm(sent) {
    // @ts-expect-error The default is not filled in yet.
    sent.size satisfies string;
    return sent.id;
  },
  handler(args) {
    args satisfies { id: number; size: "s" | "m" };
    // @ts-expect-error There is no such argument.
    return args.colour;
  },
});
// @ts-expect-error Without parameters there are no arguments.
defineFunction({ ...named, handler: ({ id }) => id });
// @ts-expect-error Plain JSON Schema gives no types.
defineFunction({ ...named, parameters: { type: "object" }, handler: ({ id }) => id satisfies string });
// @ts-expect-error Parameters are an object.
defineFunction({ ...named, parameters: z.string(), handler() {} });

on("unread", (count) => count satisfies number);
// @ts-expect-error There is no such event.
on("opened", () => {});
// @ts-expect-error Arguments go in an array.
push(["do", "message:send", "Hello"]);
