import { html } from "../views.js";

/** A dropdown made of `div`s, as component libraries make them. It has no `<select>` behind it. */
export function createDropdown(root, choices) {
  const box = root.querySelector("[role=combobox]");
  const list = root.querySelector("[role=listbox]");
  list.innerHTML = html`${choices.map((choice, index) => html`<div role="option" id="${list.id}-${index}">${choice}</div>`)}`;
  const options = [...list.children];
  let chosen = 0;
  let active = 0;

  function open(index) {
    active = Math.max(0, Math.min(index, options.length - 1));
    list.hidden = false;
    box.setAttribute("aria-expanded", true);
    box.setAttribute("aria-activedescendant", options[active].id);
    for (const option of options) option.classList.toggle("active", option === options[active]);
    options[active].scrollIntoView({ block: "nearest" });
  }

  function close() {
    list.hidden = true;
    box.setAttribute("aria-expanded", false);
    box.removeAttribute("aria-activedescendant");
  }

  function choose(index) {
    chosen = index;
    box.textContent = choices[chosen];
    for (const option of options) option.setAttribute("aria-selected", option === options[chosen]);
    close();
  }

  box.addEventListener("click", () => (list.hidden ? open(chosen) : close()));
  box.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const confirms = event.key === "Enter" || event.key === " ";
    if (event.key === "Tab") return close();
    if (list.hidden && (step || confirms)) open(chosen);
    else if (step) open(active + step);
    else if (confirms) choose(active);
    else if (event.key === "Escape" && !list.hidden) close();
    else return;
    event.preventDefault();
  });
  // The focus stays on the box.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  for (const [index, option] of options.entries()) option.addEventListener("click", () => choose(index));
  root.closest("dialog").addEventListener("pointerdown", ({ target }) => root.contains(target) || close());

  return {
    get value() {
      return choices[chosen];
    },
    set value(choice) {
      choose(choices.indexOf(choice));
    },
  };
}
