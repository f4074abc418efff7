// Keeps the visitor's input to the chat from the page's listeners, as a frame would. They would take a key for a
// shortcut, a click for one outside their modal, the focus for one that escaped, and the wheel for their own scrolling.

const PRESSES = "pointerdown mousedown touchstart keydown";
const RELEASES = "pointerup mouseup keyup";
const OTHERS =
  "click dblclick contextmenu touchmove touchend wheel focus focusin focusout selectstart " +
  "keypress beforeinput input copy cut paste dragenter dragover dragleave drop";

const PANEL = ".panel,.help";
export const DIALOG = "dialog, [role$=dialog], [aria-modal=true]";

export const passes = (event: Event, selector: string) =>
  event.composedPath().some((node) => (node as Element).matches?.(selector));

type Copy = Event & { original?: Event };

/** Whether the visitor made it, and no script. */
export const isTrusted = (event: Copy) => (event.original ?? event).isTrusted;

/** Gives the chat's own listeners a copy that stays in the shadow root. What the browser does is up to the original. */
function divert(event: Event) {
  event.stopImmediatePropagation();
  const copy: Copy = new Event(event.type, { bubbles: event.bubbles, cancelable: true });
  for (const key in event) if (!(key in copy)) Object.assign(copy, { [key]: event[key as keyof Event] });
  copy.original = event;
  copy.preventDefault();
  copy.preventDefault = () => event.preventDefault();
  event.composedPath()[0]?.dispatchEvent(copy);
}

/** At the first place that an event reaches. Browsers make those for touch and the wheel passive there. */
function intercept(types: string, listener: (event: Event) => void) {
  for (const type of types.split(" ")) addEventListener(type, listener, true);
}

export function shield(host: HTMLElement) {
  let pressed = false;
  /** The field in one of the page's dialogs that has not been told that it lost the focus. */
  let left: EventTarget | undefined;
  const inChat = (event: Event) => event.composedPath().includes(host);
  /** On the launcher, a key that does not press it is the page's, or its shortcuts would be dead once the chat closed. */
  const forChat = (event: Event) =>
    inChat(event) && ([undefined, "Enter", " "].includes((event as KeyboardEvent).key) || passes(event, PANEL));

  intercept(`${PRESSES} ${OTHERS}`, (event) => {
    if (PRESSES.includes(event.type)) pressed = forChat(event);
    if (forChat(event)) divert(event);
  });
  // A drag or a key that began on the page must end there too.
  intercept(RELEASES, (event) => pressed && inChat(event) && divert(event));

  // A trap would take the focus back, so its dialog hears of the loss only when the focus returns to the page.
  intercept("focusout", (event) => {
    if ((event as FocusEvent).relatedTarget !== host || !passes(event, DIALOG)) return;
    event.stopImmediatePropagation();
    left = event.composedPath()[0];
  });
  intercept("focusin", (event) => {
    const [relatedTarget] = event.composedPath();
    const field = left;
    left = undefined;
    if (field !== relatedTarget)
      field?.dispatchEvent(new FocusEvent("focusout", { bubbles: true, composed: true, relatedTarget }));
  });

  // A listener that captured on the window before us sees this element as the target. Shortcuts spare what is editable.
  Object.defineProperty(host, "isContentEditable", {
    get: () => !!host.shadowRoot?.activeElement?.closest(PANEL),
  });
}
