// Draws the shop from its state.

import { guides, products } from "./catalog.js";
import * as store from "./store.js";

export const pages = {
  home: "./",
  cart: "cart.html",
  checkout: "checkout.html",
  orders: "orders.html",
  account: "account.html",
};

class Html extends String {}

function markup(value) {
  if (Array.isArray(value)) return value.map(markup).join("");
  return value instanceof Html ? value : String(value).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A template whose values stay text. A handler's arguments are input like any other. */
export const html = (parts, ...values) => new Html(String.raw({ raw: parts }, ...values.map(markup)));

export const money = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });

export const statusPill = (status) =>
  html`<span class="pill ${status === store.PAYMENT_FAILED ? "failed" : ""}">${status}</span>`;

const picture = ({ id }) => html`<img class="picture ${id}" src="images/${id}.svg" alt="">`;

const stepButton = ({ id, name }, by, label, sign) =>
  html`<button id="${label}-${id}" data-product="${id}" data-by="${by}" aria-label="${label} one ${name}">${sign}</button>`;

const lines = (items, editable) =>
  html`<ul class="lines">${items.map(
    (item) => html`<li>
    ${picture(item)}
    <div><b>${item.name}</b><p class="muted">${editable ? item.glaze : `Quantity ${item.quantity}`}</p></div>
    ${editable ? html`<div class="stepper">${stepButton(item, -1, "Remove", "−")}${item.quantity}${stepButton(item, 1, "Add", "+")}</div>` : ""}
    <span>${money(item.price * item.quantity)}</span>
  </li>`,
  )}</ul>`;

const views = {
  count: () => store.cart().items.reduce((count, { quantity }) => count + quantity, 0),
  products: () =>
    products.map(
      (product) => html`<li>
        ${picture(product)}
        <div><h3>${product.name}</h3><p class="muted">${product.glaze} · ${money(product.price)}</p></div>
        <button class="button quiet" id="add-${product.id}" data-product="${product.id}" data-by="1"
          aria-label="Add ${product.name} to cart">Add</button>
      </li>`,
    ),
  cart: () => {
    const { items } = store.cart();
    return items.length ? lines(items, true) : html`<p>Your cart is empty. <a href="./">See the collection</a>.</p>`;
  },
  lines: () => lines(store.cart().items),
  totals: () => {
    const { subtotal, code, discount, total } = store.cart();
    return html`<dl class="totals">
      <dt>Subtotal</dt><dd>${money(subtotal)}</dd>
      ${code ? html`<dt>Discount (${code})</dt><dd>−${money(discount)}</dd>` : ""}
      <dt>Shipping</dt><dd>Free</dd>
      <dt class="total">Total</dt><dd class="total">${money(total)}</dd>
    </dl>`;
  },
  orders: () =>
    store.orders().map(
      (order) => html`<article class="box">
        <h2>Order ${order.id} ${statusPill(order.status)}</h2>
        <p class="muted">
          Placed ${order.placed} · ${money(order.total)}
          ${order.receiptRequested ? ` · Receipt requested for ${order.email}` : ""}
        </p>
        ${lines(order.items)}
      </article>`,
    ),
};

export function renderLayout(tip) {
  const link = (page, label) =>
    html`<a href="${pages[page]}" aria-current="${page === document.body.dataset.page && "page"}">${label}</a>`;
  document.querySelector("header").innerHTML = html`
    <a class="brand" href="./">Slow Kiln</a>
    <nav>
      ${link("home", "Shop")} ${link("orders", "Orders")} ${link("account", "Account")}
      ${link("cart", html`Cart <span class="count" data-view="count"></span>`)}
    </nav>`;
  document.querySelector("footer").innerHTML = html`
    <div class="guides">${Object.entries(guides).map(
      ([id, { title, summary }]) => html`<section id="${id}">
        <h2>${title}</h2><p class="muted">${summary}</p>
        <button class="link" data-guide="${id}">More about ${title.toLowerCase()}</button>
      </section>`,
    )}</div>
    <p class="muted">Slow Kiln is Pagehand's demo shop. ${tip}</p>
    <p class="toast" role="status"></p>
    <dialog class="box" aria-labelledby="guide-title"></dialog>`;
  for (const button of document.querySelectorAll("[data-guide]"))
    button.addEventListener("click", () => openGuide(button.dataset.guide));
}

export function renderViews() {
  const focused = document.activeElement?.id;
  for (const slot of document.querySelectorAll("[data-view]")) slot.innerHTML = markup(views[slot.dataset.view]());
  if (focused) document.getElementById(focused)?.focus();
}

export function openGuide(name) {
  const dialog = document.querySelector("footer dialog");
  dialog.innerHTML = html`<h2 id="guide-title">${guides[name].title}</h2><p>${guides[name].text}</p>
    <form method="dialog"><button class="button">Close</button></form>`;
  if (!dialog.open) dialog.showModal();
}

let toastTimer;

export function toast(text) {
  const element = document.querySelector(".toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 4000);
}

/** Shows the visitor where something happened. */
export function highlight(element) {
  element.scrollIntoView({ block: element.offsetHeight > innerHeight ? "start" : "center" });
  element.animate({ outline: ["3px solid #d9a441", "3px solid transparent"], outlineOffset: ["4px", "4px"] }, 2500);
}
