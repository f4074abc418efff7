// Functions for the support team. What "register" declares is for members and the API: the AI agent never sees it.

import { guides } from "./catalog.js";
import * as store from "./store.js";
import { openGuide, toast } from "./views.js";

const recentErrors = [];
addEventListener("error", ({ message }) => {
  recentErrors.unshift(message);
  recentErrors.splice(5);
});

const functions = [
  {
    name: "resend_receipt",
    description: "Ask for an order's receipt to be sent again, to the address on the order.",
    parameters: {
      type: "object",
      properties: { orderId: { type: "string", description: "Order number, such as A1042" } },
      required: ["orderId"],
    },
    // A real shop would call its backend here. Pass the context's `signal` to fetch, and `callId` as an idempotency key.
    handler({ orderId }) {
      store.requestReceipt(orderId);
      const { id, email } = store.order(orderId);
      toast(`Receipt requested for ${email}.`);
      return { orderId: id, requestedFor: email };
    },
  },
  {
    name: "get_client_diagnostics",
    description: "Report the visitor's browser, screen, language, time zone and recent script errors.",
    readOnly: true,
    handler: () => ({
      browser: navigator.userAgent,
      viewport: `${innerWidth} × ${innerHeight}`,
      language: navigator.language,
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      cookiesEnabled: navigator.cookieEnabled,
      recentErrors,
    }),
  },
  {
    name: "reload_app_state",
    description: "Read the cart and orders again and redraw the page, without reloading it.",
    handler() {
      store.reload();
      return { cartLines: store.cart().items.length, orders: store.orders().length };
    },
  },
  {
    name: "clear_local_cache",
    description:
      "Clear what the shop has saved in this browser, which resets the cart and orders. Asks the visitor first.",
    confirm: "Clear the shop's saved data in this browser? Your cart will be reset.",
    // The chat survives this: the widget puts its token back.
    handler() {
      localStorage.clear();
      sessionStorage.clear();
      store.reload();
      return { cleared: true };
    },
  },
  {
    name: "open_modal",
    description: "Open one of the shop's guides in a dialog on the visitor's screen.",
    parameters: {
      type: "object",
      properties: { name: { type: "string", description: "Guide", enum: Object.keys(guides) } },
      required: ["name"],
    },
    handler({ name }) {
      openGuide(name);
      return { opened: name };
    },
  },
];

export function registerSupportFunctions() {
  $connect.push(["register", "function", functions]);
}
