import "./install.css";
import { CheckField } from "../ui/Form";

export const READY_MADE = [
  ["share_page", "Watch the page", "See a live copy of it, but nothing typed. The visitor is asked first."],
  ["read_page", "Read the page", "See its text, tables and controls, but nothing typed. The visitor is asked first."],
  ["click", "Click", "Press buttons, links, tabs and options. The visitor is asked first."],
  ["press_key", "Press keys", "Press Enter, Escape, Tab or an arrow. The visitor is asked first."],
  ["fill_field", "Fill in fields", "Type into forms and choose in dropdowns, but never a password or a card number."],
  ["scroll_to", "Point", "Scroll to something and put a ring around it, with a note."],
  ["go_to", "Open a page", "Take the visitor to another page of your site."],
  ["get_page_info", "List the page's parts", "See its headings, alerts, buttons, fields and links, without asking."],
  ["get_client_diagnostics", "Check the browser", "See which browser it is, and recent errors and failed requests."],
] as const;

export function ReadyMadeChoices({ chosen, onChange }: { chosen: string[]; onChange: (chosen: string[]) => void }) {
  function choose(changed: string, on: boolean) {
    const names = READY_MADE.map(([name]) => name);
    onChange(names.filter((name) => (name === changed ? on : chosen.includes(name))));
  }
  return (
    <fieldset className="field">
      <legend className="field-label">What support may do on your pages, with no code</legend>
      <p className="hint">
        Each box changes the snippet above. It takes effect once you put that snippet on your site.
      </p>
      <div className="install-choices">
        {READY_MADE.map(([name, label, hint]) => (
          <CheckField
            key={name}
            label={label}
            hint={hint}
            checked={chosen.includes(name)}
            onChange={({ target }) => choose(name, target.checked)}
          />
        ))}
      </div>
    </fieldset>
  );
}
