// Web components with open shadow roots and slots.

import { add, set } from "./app";

function define(tag: string, html: string, connect = (_root: ShadowRoot, _host: HTMLElement) => {}) {
  class Component extends HTMLElement {
    connectedCallback() {
      const root = this.attachShadow({ mode: "open" });
      root.innerHTML = html;
      connect(root, this);
    }
  }
  customElements.define(tag, Component);
}

define("shop-button", "<button><slot></slot></button>");
define("shop-card", `<h2><slot name="title"></slot></h2><slot></slot><p><slot name="foot">No small print.</slot></p>`);
define("shop-field", `<label for="field"><slot></slot></label> <input id="field">`, (root, host) =>
  root.addEventListener("input", ({ target }) => set(host.id, target.value)),
);
define("shop-switch", `<button role="switch" aria-checked="false"><slot></slot></button>`, (root, host) =>
  root.addEventListener("click", () => {
    const button = root.querySelector("button");
    button.ariaChecked = String(button.ariaChecked !== "true");
    set(host.id, button.ariaChecked === "true");
  }),
);
define("shop-dialog", `<dialog aria-label="Delivery address"><slot></slot></dialog>`);

add(`
<shop-card>
  <shop-switch id="newsletter">Newsletter</shop-switch>
  <shop-button id="edit">Edit address</shop-button>
  <span slot="title">Delivery</span>
  <span slot="nowhere">In no slot</span>
</shop-card>
<shop-dialog><shop-field id="street">Street</shop-field><shop-button id="save">Save</shop-button></shop-dialog>`);

const dialog = document.querySelector("shop-dialog").shadowRoot.querySelector("dialog");
dialog.addEventListener("toggle", () => set("dialog", dialog.open));
document.getElementById("edit").addEventListener("click", () => dialog.showModal());
document.getElementById("save").addEventListener("click", () => {
  set("saved", true);
  dialog.close();
});
