import { defineShoppingFunctions } from "./shopping-functions.js";
import * as store from "./store.js";
import { registerSupportFunctions } from "./support-functions.js";
import { pages, renderLayout, renderViews, toast } from "./views.js";

const forms = {
  discount(fields) {
    store.applyDiscount(fields.get("code"));
    toast("Discount applied.");
  },
  checkout(fields) {
    store.placeOrder(fields.get("email"));
    location.assign(pages.orders);
  },
};

document.addEventListener("click", ({ target }) => {
  const { product, by } = target.closest("button")?.dataset ?? {};
  if (!product) return;
  store.changeQuantity(product, Number(by));
  if (document.body.dataset.page === "home") toast("Added to your cart.");
});

document.addEventListener("submit", (event) => {
  const submit = forms[event.target.dataset.submit];
  if (!submit) return;
  event.preventDefault();
  try {
    submit(new FormData(event.target));
  } catch (error) {
    toast(error.message);
  }
});

store.changes.addEventListener("change", renderViews);

renderLayout("Open the chat and ask what is in your cart.");
renderViews();

// It does not matter whether the widget has loaded yet: until it has, the snippet queues these.
defineShoppingFunctions();
registerSupportFunctions();

// On a wide screen the shop steps aside, so that the visitor sees what a call changes.
$connect.push(["on", "chat:opened", () => document.documentElement.classList.add("chatting")]);
$connect.push(["on", "chat:closed", () => document.documentElement.classList.remove("chatting")]);
