// Functions for every caller: support members, the API, the AI agent and flows. That is defineFunction's default, so
// declare here only what visitors could do themselves: they can talk a model into calling any of it.

import { products } from "./catalog.js";
import * as store from "./store.js";
import { highlight, pages, toast } from "./views.js";

// Results are read by the visitor, the support team and a model. Return a few plain fields, not your whole state.
const brief = (items) => items.map(({ name, quantity, price }) => ({ name, quantity, price }));

function cartSummary() {
  const { items, code, discount, total } = store.cart();
  return { items: brief(items), ...(code && { code, discount }), total, currency: "USD" };
}

export function defineShoppingFunctions() {
  flowWidget.defineFunction({
    name: "get_cart",
    description: "List what is in the visitor's shopping cart, with unit prices and the total.",
    readOnly: true,
    handler: cartSummary,
  });

  flowWidget.defineFunction({
    name: "add_to_cart",
    description: `Add a product to the cart. The shop sells: ${products.map(({ id, name, price }) => `${id} (${name}, $${price})`).join(", ")}.`,
    parameters: {
      type: "object",
      properties: {
        // The console labels each field with its description, and turns an enum into a menu.
        product: { type: "string", description: "Product", enum: products.map(({ id }) => id) },
        quantity: { type: "integer", description: "How many to add", minimum: 1, maximum: 20, default: 1 },
      },
      required: ["product"],
    },
    // Arguments have passed the schema by now, but a schema's default is not filled in.
    handler({ product, quantity = 1 }) {
      store.changeQuantity(product, quantity);
      toast("Added to your cart.");
      return cartSummary();
    },
  });

  flowWidget.defineFunction({
    name: "get_order",
    description: "Look up one of the visitor's orders: its status, date, items and total.",
    readOnly: true,
    parameters: {
      type: "object",
      properties: { orderId: { type: "string", description: "Order number, such as A1042" } },
      required: ["orderId"],
    },
    handler({ orderId }) {
      // This throws for an unknown order. The caller reads the message, so it says what would work.
      const { id, status, placed, items, total } = store.order(orderId);
      return { orderId: id, status, placed, items: brief(items), total, currency: "USD" };
    },
  });

  flowWidget.defineFunction({
    name: "apply_discount",
    description: "Apply a discount code to the cart, in place of any earlier one. Returns the new total.",
    parameters: {
      type: "object",
      properties: { code: { type: "string", description: "Discount code", minLength: 1, maxLength: 40 } },
      required: ["code"],
    },
    handler({ code }) {
      store.applyDiscount(code);
      toast("Discount applied.");
      return cartSummary();
    },
  });

  // Every page declares anew, so a schema can describe the page that the visitor is on.
  const sections = [...document.querySelectorAll("section[id]")].map(({ id }) => id);
  flowWidget.defineFunction({
    name: "scroll_to",
    description: "Scroll to a section of the current page and highlight it for the visitor.",
    parameters: {
      type: "object",
      properties: { section: { type: "string", description: "Section", enum: sections } },
      required: ["section"],
    },
    handler({ section }) {
      highlight(document.getElementById(section));
      return { showing: section };
    },
  });

  flowWidget.defineFunction({
    name: "fill_field",
    description: "Type into one field of the checkout form. Works on the checkout page only, and places no order.",
    parameters: {
      type: "object",
      properties: {
        name: {
          type: "string",
          description: "Field",
          enum: ["name", "email", "address", "city", "postal_code", "note"],
        },
        value: { type: "string", description: "Text to enter", maxLength: 200 },
      },
      required: ["name", "value"],
    },
    handler({ name, value }) {
      const field = document.forms.checkout?.elements.namedItem(name);
      if (!field) throw new Error('The form is on the checkout page. Call go_to with the page "checkout" first.');
      field.value = value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
      highlight(field);
      return { filled: name, valid: field.validity.valid };
    },
  });

  flowWidget.defineFunction({
    name: "go_to",
    description: "Take the visitor to another page of the shop. The chat stays open.",
    parameters: {
      type: "object",
      // Names and not URLs, so that no caller can send the visitor off the site.
      properties: { page: { type: "string", description: "Page", enum: Object.keys(pages) } },
      required: ["page"],
    },
    // Navigate last and return at once: the result is sent before the page unloads.
    handler({ page }) {
      location.assign(pages[page]);
      return { opened: page };
    },
  });
}
