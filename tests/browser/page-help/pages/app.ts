// What the pages share. Each keeps what its application believes in `window.state`, for a test to check an effect.

export const main = document.querySelector("main");

export const state = {};
Object.assign(window, { state });

export const set = (key: string, value: unknown) => void Object.assign(state, { [key]: value });

export const add = (html: string) => main.insertAdjacentHTML("beforeend", html);

export const addStyle = (css: string) => document.head.insertAdjacentHTML("beforeend", `<style>${css}</style>`);

export const FREQUENCIES = ["Weekly", "Fortnightly", "Monthly"];

/** Long enough that the last are scrolled out of sight. */
export const COUNTRIES = (
  "Argentina Australia Austria Belgium Brazil Canada Chile Denmark Egypt Finland France Germany Greece India Ireland " +
  "Italy Japan Kenya Mexico Morocco Norway Peru Poland Portugal Spain Sweden Turkey Uruguay Vietnam Zambia"
).split(" ");

export const ORDERS = [
  { id: "A1001", date: "12 Dec", status: "Payment failed" },
  { id: "A1002", date: "19 Dec", status: "Shipped" },
  { id: "A1003", date: "28 Dec", status: "Packing" },
];
