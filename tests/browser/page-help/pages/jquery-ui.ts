import "./global-jquery";
import "jquery-ui/dist/jquery-ui.js";
import $ from "jquery";
import css from "jquery-ui/dist/themes/base/jquery-ui.css?raw";
import { add, addStyle, COUNTRIES, FREQUENCIES, set } from "./app";

addStyle(`${css} .ui-autocomplete { max-height: 160px; overflow-y: auto }`);
add(`
<div id="tabs"><ul><li><a href="#delivery">Delivery</a><li><a href="#billing">Billing</a></ul>
  <p id="delivery">We deliver on Fridays.</p><p id="billing">You pay by invoice.</p></div>
<p><label for="frequency">Delivery frequency</label>
  <select id="frequency">${FREQUENCIES.map((name) => `<option>${name}`).join("")}</select>
<p><label>Country <input id="country"></label> <label>Next delivery <input id="date"></label>
<p><label for="gift">Gift wrap</label><input id="gift" type="checkbox"> <button id="edit">Edit address</button>
<div id="questions"><h3>Returns</h3><p>Within 30 days.</p></div>
<div id="address" title="Delivery address"><label>Street <input id="street"></label></div>`);

$("#tabs").tabs({ activate: (_, { newTab }) => set("tab", newTab.text().trim()) });
$("#frequency").selectmenu({ change: (_, { item }) => set("frequency", item.value) });
$("#country").autocomplete({ source: COUNTRIES, select: (_, { item }) => set("country", item.value) });
$("#date").datepicker({ dateFormat: "yy-mm-dd", defaultDate: "2027-03-10", onSelect: (date) => set("date", date) });
$("#gift")
  .checkboxradio()
  .on("change", ({ target }) => set("gift", target.checked));
$("#questions").accordion({ collapsible: true, active: false });
const address = $("#address").dialog({
  autoOpen: false,
  modal: true,
  open: () => set("dialog", true),
  close: () => set("dialog", false),
  buttons: {
    Save() {
      set("saved", { street: $("#street").val() });
      address.dialog("close");
    },
  },
});
$("#edit").on("click", () => address.dialog("open"));
