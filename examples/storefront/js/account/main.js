// The account page. Nothing here was written for Pagehand: support reads and uses the page as a visitor would.

import { countries, sampleAccount } from "../catalog.js";
import * as store from "../store.js";
import { html, money, renderLayout, renderViews, statusPill, toast } from "../views.js";
import { createDropdown } from "./dropdown.js";
import { startTabs } from "./tabs.js";

const KEY = "account";
const byId = (id) => document.getElementById(id);
const account = () => JSON.parse(localStorage.getItem(KEY)) ?? sampleAccount;

function save(changes) {
  localStorage.setItem(KEY, JSON.stringify({ ...account(), ...changes }));
  render();
}

const day = (date) => new Date(date).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

const orderRow = ({ id, placed, total, status }) => html`<tr>
  <td>${id}</td><td>${day(placed)}</td><td>${money(total)}</td>
  <td>
    ${statusPill(status)}
    ${status === store.PAYMENT_FAILED ? html`<button class="link" data-order="${id}">Retry payment</button>` : ""}
  </td>
</tr>`;

function render() {
  const { address, newsletter, deleted } = account();
  const { street, city, postalCode, country } = address;
  byId("account").hidden = deleted;
  byId("deleted").hidden = !deleted;
  document.querySelector("tbody").innerHTML = html`${store.orders().map(orderRow)}`;
  document.querySelector("address").innerHTML = html`${street}<br>${postalCode} ${city}<br>${country}`;
  byId("newsletter").setAttribute("aria-checked", newsletter);
  renderViews();
}

const dialog = byId("address-dialog");
const addressForm = byId("address");
const country = createDropdown(byId("country"), countries);

byId("change-address").addEventListener("click", () => {
  const { address } = account();
  for (const input of addressForm.querySelectorAll("input")) input.value = address[input.name];
  country.value = address.country;
  dialog.showModal();
});
byId("cancel-address").addEventListener("click", () => dialog.close());
addressForm.addEventListener("submit", (event) => {
  event.preventDefault();
  save({ address: { ...Object.fromEntries(new FormData(addressForm)), country: country.value } });
  dialog.close();
  toast("Your address was saved.");
});

byId("orders").addEventListener("click", ({ target }) => {
  if (!target.dataset.order) return;
  store.retryPayment(target.dataset.order);
  toast("The payment went through.");
});
byId("newsletter").addEventListener("click", () => save({ newsletter: !account().newsletter }));
byId("password").addEventListener("submit", (event) => {
  event.preventDefault();
  event.target.reset();
  toast("This shop is a demo, so it keeps no password.");
});
byId("delete").addEventListener("click", () => {
  save({ deleted: true });
  byId("restore").focus();
});
byId("restore").addEventListener("click", () => save(sampleAccount));

store.changes.addEventListener("change", render);
renderLayout("Open the chat and ask to change your delivery address.");
startTabs(document.querySelector("[role=tablist]"));
render();
