// The Vite app. The test loads the widget itself, so that all of this is declared before the script is there.

import { type } from "arktype";
import * as library from "pagehand";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";
import { Cart } from "./Cart";

const { defineFunction } = library;

const removeInvite = defineFunction({
  name: "invite",
  description: "Invites a colleague.",
  parameters: z.object({
    email: z.email().refine(async (email) => !email.startsWith("taken"), "Already invited"),
    role: z.enum(["viewer", "editor"]).default("viewer"),
    tags: z.string().transform((tags) => tags.split(",")),
  }),
  handler: (args, { caller }) => ({ ...args, caller }),
});
defineFunction({
  name: "double",
  description: "Doubles a number.",
  parameters: type({ n: "number > 0" }),
  handler: ({ n }) => n * 2,
});
defineFunction({
  name: "remind",
  description: "Has a schema that JSON cannot hold.",
  parameters: z.object({ at: z.date() }),
  handler: ({ at }) => at.getTime(),
});
defineFunction({
  name: "echo",
  description: "Returns its arguments.",
  parameters: { type: "object", properties: { text: { type: "string" } } },
  handler: (args) => args,
});

Object.assign(window, { library, removeInvite });
createRoot(document.body.appendChild(document.createElement("main"))).render(
  <StrictMode>
    <Cart />
  </StrictMode>,
);
