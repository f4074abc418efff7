import "bootstrap";
import css from "bootstrap/dist/css/bootstrap.min.css?raw";
import { add, addStyle, FREQUENCIES, main, ORDERS, set } from "./app";

addStyle(css);
add(`
<nav aria-label="Shop"><a href="/">Home</a> <a href="/account" aria-current="page">Account</a></nav>
<div class="alert alert-danger alert-dismissible" role="alert">Your last payment failed.
  <button class="btn-close" data-bs-dismiss="alert" aria-label="Close"></button></div>
<div class="nav nav-tabs" role="tablist">
  <button class="nav-link active" data-bs-toggle="tab" data-bs-target="#orders" role="tab">Orders</button>
  <button class="nav-link" data-bs-toggle="tab" data-bs-target="#billing" role="tab">Billing</button>
</div>
<div class="tab-content">
  <div class="tab-pane fade show active" id="orders" role="tabpanel"><div class="table-responsive"><table class="table">
    <tr><th>Order<th>Date<th>Status<th>
    ${ORDERS.map(
      ({ id, date, status }) => `<tr><td>${id}<td>${date}<td><span class="badge text-bg-secondary">${status}</span>
        <td><button class="btn btn-link" onclick="state.invoice = '${id}'">Invoice</button>`,
    ).join("")}
  </table></div></div>
  <div class="tab-pane fade" id="billing" role="tabpanel">You pay by invoice.</div>
</div>
<div class="form-check form-switch"><input class="form-check-input" type="checkbox" role="switch" id="newsletter">
  <label class="form-check-label" for="newsletter">Newsletter</label></div>
<input class="btn-check" type="checkbox" id="gift"><label class="btn" for="gift">Gift wrap</label>
<label for="frequency">Delivery frequency</label>
<select class="form-select" id="frequency">${FREQUENCIES.map((name) => `<option>${name}`).join("")}</select>
<span class="dropdown"><button class="btn dropdown-toggle" data-bs-toggle="dropdown" aria-expanded="false">Actions</button>
  <ul class="dropdown-menu">
    <li><button class="dropdown-item" onclick="state.action = 'Pause'">Pause</button>
    <li><button class="dropdown-item" onclick="state.action = 'Skip next'">Skip next</button>
  </ul></span>
<button class="btn" data-bs-toggle="collapse" data-bs-target="#returns" aria-expanded="false">Returns</button>
<button class="btn" data-bs-toggle="offcanvas" data-bs-target=".offcanvas">Basket</button>
<button class="btn btn-primary" data-bs-toggle="modal" data-bs-target=".modal">Edit address</button>
<p class="collapse" id="returns">Within 30 days.</p>
<div class="offcanvas offcanvas-end" tabindex="-1" aria-label="Basket">Nothing here yet.
  <button class="btn-close" data-bs-dismiss="offcanvas" aria-label="Close"></button></div>
<div class="modal fade" tabindex="-1" aria-labelledby="title"><div class="modal-dialog"><form class="modal-content p-3">
  <h2 id="title">Delivery address</h2>
  <div class="form-floating"><input class="form-control" id="street" name="street" placeholder="">
    <label for="street">Street</label></div>
  <button class="btn" type="button" data-bs-dismiss="modal">Cancel</button>
  <button class="btn btn-primary" data-bs-dismiss="modal">Save</button>
</form></div></div>`);

main.addEventListener("change", ({ target }) =>
  set(target.id, target.type === "checkbox" ? target.checked : target.value),
);
main.addEventListener("shown.bs.tab", ({ target }) => set("tab", target.textContent));
main.addEventListener("shown.bs.modal", () => set("dialog", true));
main.addEventListener("hidden.bs.modal", () => set("dialog", false));
main.addEventListener("submit", (event) => {
  event.preventDefault();
  set("saved", Object.fromEntries(new FormData(event.target)));
});
