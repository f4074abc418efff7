// Frames of the same origin, one of them an editor, and one whose sandbox gives it an origin of its own.

import { add, FREQUENCIES, main } from "./app";

const frame = (title: string, srcdoc: string, sandbox?: string) =>
  main.append(Object.assign(document.createElement("iframe"), { title, srcdoc, height: 120 }, sandbox && { sandbox }));

frame(
  "Delivery",
  `<form onsubmit="event.preventDefault(); parent.state.saved = Object.fromEntries(new FormData(this))">
    <label>Street <input name="street"></label>
    <label>Delivery frequency <select name="frequency">${FREQUENCIES.map((name) => `<option>${name}`).join("")}</select></label>
    <label><input type="checkbox" name="gift"> Gift wrap</label>
    <button>Save</button>
  </form>`,
);
frame(
  "Editor",
  `<body contenteditable aria-label="Note" oninput="parent.state.note = this.textContent" style="height: 80px">`,
);
frame("Card payment", "<button>Pay now</button>", "allow-forms");
add("<p>After the frames.</p>");
