// When to expect an answer, and the offer to send it by e-mail.

import type { Chat } from "../chat";
import type { Outlook } from "../protocol";
import { button, element, setChildren, setText } from "./dom";
import { formatTime, languageTag, say } from "./language";

function expectation({ available, back_at }: Outlook["team"]) {
  if (available) return say("team.here");
  return back_at ? say("team.back", { time: formatTime(back_at, { weekday: "long" }) }) : say("team.away");
}

/** `refocus` takes the focus from a control that is about to go. */
export function outlookView({ session, kept }: Chat, refocus: () => void) {
  const setEmail = (address: string | null) =>
    session.setEmail({ type: "email", address, language: languageTag(), origin: location.origin });
  const team = element("p", "team");
  const address = element("input", { id: "email", type: "email", autocomplete: "email", required: "", dir: "ltr" });
  const problem = element("p", "failure");
  const form = element(
    "form",
    {},
    element("label", { for: "email" }, say("email.ask")),
    element("div", {}, address, element("button", "choice primary", say("email.save"))),
    problem,
  );
  address.addEventListener("input", () => {
    kept.set("address", address.value);
    if (kept.get("email")) session.setEmail();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setEmail(address.value);
  });
  const savedText = element("span");
  const remove = button("link", () => setEmail(null), say("email.remove"));
  const saved = element("p", {}, savedText, " ", remove);
  const sending = element("p", {}, say("sending"));
  const node = element("div", { class: "outlook", "aria-live": "polite" });

  function update() {
    const { thread } = session;
    const outlook = session.isShut() ? undefined : thread.outlook;
    const parts: HTMLElement[] = [];
    const writer = thread.entries().findLast(({ kind }) => kind === "message")?.author.kind;
    // Right after a person's answer, nobody wonders when one will come.
    if (outlook?.needs_person && writer !== "member" && writer !== "api") {
      setText(team, expectation(outlook.team));
      team.classList.toggle("here", outlook.team.available);
      parts.push(team);
    }
    const typed = kept.get("address") ?? "";
    if (address.value !== typed) address.value = typed;
    if (outlook?.email) {
      setText(savedText, say("email.saved", { address: outlook.email }));
      parts.push(saved);
    } else if (outlook?.offer_email || ((typed || form.matches(":focus-within")) && !session.isShut())) {
      // The offer may end while the visitor is taking it up.
      setText(problem, session.emailRefused ? say("email.refused") : "");
      parts.push(form);
    }
    if (kept.get("email") && !session.isShut()) parts.push(sending);
    const hadFocus = node.matches(":focus-within");
    setChildren(node, parts);
    if (hadFocus && !node.matches(":focus-within")) refocus();
  }

  return { node, update };
}
