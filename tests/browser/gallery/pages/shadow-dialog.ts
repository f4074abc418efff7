// A web component with a dialog in its shadow root, which is made for each use and removed while it is open.

import { add, EDIT, FORM, onClick } from "./shop";

add(EDIT);
onClick("edit", () => {
  const component = document.body.appendChild(document.createElement("shop-dialog"));
  component.innerHTML = FORM;
  component.attachShadow({ mode: "open" }).innerHTML = "<dialog><slot></slot></dialog>";
  component.shadowRoot.querySelector("dialog").showModal();
  onClick("done", () => component.remove());
});
