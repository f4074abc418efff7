// The shop's state. It lives in localStorage, where a real shop would call its backend with the visitor's session.

import { discounts, products, sampleCart, sampleOrders } from "./catalog.js";

const KEY = "shop";
const DAY_MS = 86_400_000;

export const PAYMENT_FAILED = "Payment failed";

const dateOf = (ms) => new Date(ms).toISOString().slice(0, 10);
const toCents = (amount) => Math.round(amount * 100) / 100;

function priced(quantities, code = null) {
  const items = products.filter(({ id }) => quantities[id]).map((item) => ({ ...item, quantity: quantities[item.id] }));
  const subtotal = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  const discount = toCents(subtotal * (discounts.get(code) ?? 0));
  return { items, subtotal, code, discount, total: toCents(subtotal - discount) };
}

function load() {
  const orders = sampleOrders.map(({ id, daysAgo, status, quantities }) => ({
    id,
    placed: dateOf(Date.now() - daysAgo * DAY_MS),
    status,
    email: "shopper@example.com",
    ...priced(quantities),
  }));
  return JSON.parse(localStorage.getItem(KEY)) ?? { quantities: { ...sampleCart }, code: null, orders };
}

let state = load();

/** Fires `change` whenever the state has changed. */
export const changes = new EventTarget();

export function reload() {
  state = load();
  changes.dispatchEvent(new Event("change"));
}

// Another tab, or a later page before the visitor went back, may have changed the state.
addEventListener("storage", reload);
addEventListener("pageshow", reload);

function save() {
  localStorage.setItem(KEY, JSON.stringify(state));
  reload();
}

export const cart = () => priced(state.quantities, state.code);

export const orders = () => state.orders;

export function order(id) {
  const found = state.orders.find((order) => order.id === id.trim().toUpperCase());
  if (!found)
    throw new Error(
      `There is no order ${id}. The orders are ${orders()
        .map((order) => order.id)
        .join(", ")}.`,
    );
  return found;
}

export function changeQuantity(productId, by) {
  state.quantities[productId] = Math.max(0, (state.quantities[productId] ?? 0) + by);
  save();
}

export function applyDiscount(code) {
  const normalized = code.trim().toUpperCase();
  if (!discounts.has(normalized)) throw new Error(`${code} is not a valid discount code.`);
  state.code = normalized;
  save();
}

export function requestReceipt(id) {
  order(id).receiptRequested = dateOf(Date.now());
  save();
}

export function retryPayment(id) {
  order(id).status = "Processing";
  save();
}

export function placeOrder(email) {
  if (!cart().items.length) throw new Error("Your cart is empty.");
  const id = `A${Number(state.orders[0].id.slice(1)) + 1}`;
  const placed = { id, placed: dateOf(Date.now()), status: "Processing", email, ...cart() };
  state = { quantities: {}, code: null, orders: [placed, ...state.orders] };
  save();
}
