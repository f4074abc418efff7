// What the pages have in common: a field named Street. On those with a modal, Edit opens it and Done closes it.

export const EDIT = "<button id=edit>Edit</button>";
export const STREET = '<input aria-label="Street">';
export const FORM = `<h2>Address</h2>${STREET}<p><button id=done>Done</button></p>`;

export const main = document.querySelector("main");

export const add = (html: string) => main.insertAdjacentHTML("beforeend", html);

export const onClick = (id: string, listener: () => void) =>
  document.getElementById(id).addEventListener("click", listener);

/** What a library that took the visitor's input for its own would do. */
export const misfire = (what: string) => add(`<p role=alert>${what}</p>`);
