// Keeps the chat where it can be seen and used. That is beside `<body>`, so that replacing or transforming the body
// leaves it alone, or inside the page's modal `<dialog>`, as the browser makes everything outside of that inert.

const MODAL = "dialog:modal";
/** Each costs the page a layout. */
const PLACES_TRIED = 5;

const isModal = (node?: Node | null): node is Element => (node as Element | null)?.matches?.(MODAL) ?? false;

/** The topmost modal holds the focus, which also leads to one in a shadow root. */
function focusedModal() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  let node: Node | undefined = focused ?? undefined;
  while (node && !isModal(node)) node = (node as Element).assignedSlot ?? node.parentNode ?? (node as ShadowRoot).host;
  return node;
}

/** At the first place that moves nothing, since the page may style a `:last-child`. */
function insert(host: Element, dialog: Element) {
  host.parentNode?.removeChild(host);
  const children = [...dialog.children];
  const layout = () => JSON.stringify([dialog, ...children].map((element) => element.getBoundingClientRect()));
  const before = layout();
  for (const next of [null, ...children.slice(0, PLACES_TRIED)]) {
    dialog.insertBefore(host, next);
    if (layout() === before) return;
  }
  dialog.append(host);
}

/** `root` is the one child of the host's shadow root. `moved` is for what a move resets, such as scrolling. */
export function place(host: HTMLElement, root: HTMLElement, moved: () => void) {
  const dialogs = new MutationObserver(settle);
  const removals = new MutationObserver(settle);

  function move(modal?: Element) {
    const focused = host.shadowRoot?.activeElement as HTMLElement | null;
    if (modal) insert(host, modal);
    else document.documentElement.append(host);
    // In the top layer, the dialog can neither clip nor transform it.
    root.popover = modal ? "manual" : null;
    if (modal) root.showPopover?.();
    focused?.focus({ preventScroll: true });
    moved();
  }

  /** Every change of the page is watched only while one may take the dialog away. */
  function watch(modal?: Element) {
    const options = { subtree: true, childList: Boolean(modal), attributeFilter: ["open"] };
    for (const tree of [document, modal?.getRootNode() ?? document]) dialogs.observe(tree, options);
    for (const parent of [document, document.documentElement]) removals.observe(parent, { childList: true });
  }

  function settle(changes: MutationRecord[] = []) {
    if (!document.documentElement) return;
    const modal = focusedModal() ?? [...document.querySelectorAll(MODAL), host.parentNode].findLast(isModal);
    // A dialog that is shown anew comes above all that was in the top layer.
    const reopened = changes.some(({ target, attributeName }) => attributeName && target === modal);
    if (reopened || host.parentNode !== (modal ?? document.documentElement)) move(modal);
    watch(modal);
  }

  addEventListener("focusin", () => settle(), true);
  settle();
}
