// The outline of pages that are built with real libraries, beside Playwright's ARIA snapshot.

import { controlsOf, snapshotOf } from "./measure";
import { expect, test, withoutNumbers } from "./reading";
import { play, SCENES } from "./scenes";

test.use({ viewport: { width: 1000, height: 1000 } });

/** What each outline starts with, or for a page as it loads, has somewhere. */
const EXPECTED = {
  radix: [
    '[e] combobox "Delivery frequency" = "Monthly" collapsed',
    '[e] tab "Delivery" selected',
    '[e] radio "Standard" checked',
  ],
  "radix menu": [
    '[e] menu "Actions"',
    '[e] menuitem "Pause"',
    '[e] menuitem "Skip next"',
    '[e] menuitem "Close account" disabled',
    "end",
  ],
  "radix dialog": ['[e] dialog "Delivery address"'],
  "radix list in a dialog": ['[e] listbox "Country"'],
  mui: [
    'alert "Your last payment failed."',
    'row: A1001 | 12 Dec | Payment failed | [e] button "Invoice"',
    '[e] combobox "Delivery frequency" = "Monthly" collapsed',
    '[e] spinbutton "Year" filled',
    '[e] button "Choose date"',
    '[e] slider "Boxes" = "2"',
  ],
  "mui dialog": ['[e] dialog "Delivery address"'],
  "mui autocomplete": ['[e] listbox "Country" scrollable', '[e] option "Argentina"'],
  "react-aria": [
    'row: [e] row "A1001" | Payment failed',
    '[e] button "Delivery frequency" = "Monthly" collapsed',
    '[e] switch "Newsletter"',
  ],
  "react-select": ['[e] combobox "Delivery frequency" = "Monthly" collapsed readonly', '[e] button "Remove Apples"'],
  "react-select list": ['[e] listbox "Country" scrollable', '[e] option "Argentina" active'],
  bootstrap: ['[e] link "Account" current', '[e] checkbox "Gift wrap"'],
  "bootstrap drawer": ['[e] dialog "Basket"', '"Nothing here yet."'],
  "jquery-ui": ['[e] combobox "Delivery frequency" = "Weekly" collapsed'],
  "jquery-ui dialog": ['[e] dialog "Delivery address"', '[e] button "Close"'],
  virtual: ['[e] region "" scrollable more-below', '[e] listbox "Store" scrollable more-below'],
  bare: [
    ...[
      "Listener with a pointer",
      "Handler as a property",
      "Handler as an attribute",
      "Bound by jQuery",
      "Delegated by jQuery",
      "Handled by React",
    ].map((name) => `[e] clickable "${name}"`),
    '"Only text"',
  ],
  "bare dialog": ['"Are you sure?"', '[e] clickable "Keep it"'],
  "shadow dialog": ['[e] dialog "Delivery address"', '[e] textbox "Street"', '[e] button "Save"', "end"],
  frames: ['[e] textbox "Street"', '[e] frame "Card payment"', "(This frame is another site's, and cannot be read.)"],
};

/** These have a value in them, which the outline leaves out or gives apart. */
const NAMED_WITH_VALUE = /^(Choose date|Monthly Delivery frequency|Delivery frequency Monthly)|^$/;

for (const [name, popups] of Object.entries(SCENES)) {
  test(`the outline of the ${name} page is shorter than the snapshot, and has every control`, async ({
    reader,
    page,
  }) => {
    for (const [popup, steps] of [["", []], ...Object.entries(popups)]) {
      const scene = `${name} ${popup}`.trim();
      await reader.open(name);
      await play(page, steps);
      const [outline, snapshot] = [await reader.outline(), await snapshotOf(page)];
      expect.soft(outline.length, scene).toBeLessThan(snapshot.length);

      const [lines, expected = []] = [withoutNumbers(outline).split("\n"), EXPECTED[scene]];
      if (popup) expect.soft(lines.slice(0, expected.length), scene).toEqual(expected);
      else expect.soft(lines, scene).toEqual(expect.arrayContaining(expected));
      if (popup === "dialog") {
        const behind = lines.slice(lines.findIndex((line) => line.startsWith("(What follows is behind")));
        expect.soft(behind, scene).toContain('heading "Test shop"');
        expect.soft(behind.join(), scene).not.toContain("[e]");
      }

      const controls = await controlsOf(page, snapshot, outline);
      if (!popup) expect.soft(controls.length, scene).toBeGreaterThan(0);
      const isMisnamed = ({ isItself, name, theirs }) => isItself && name !== theirs && !NAMED_WITH_VALUE.test(theirs);
      expect
        .soft(
          controls.filter((control) => control.isLeftOut || isMisnamed(control)),
          scene,
        )
        .toEqual([]);
    }
  });
}
