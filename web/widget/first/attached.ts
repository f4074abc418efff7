/** Beside `<body>` and not in it, so that replacing or transforming the body leaves the chat alone. */
export function keepAttached(host: HTMLElement) {
  const observer = new MutationObserver(attach);
  function attach() {
    const root = document.documentElement;
    if (!root) return;
    if (!host.isConnected) root.append(host);
    observer.observe(root, { childList: true });
  }
  observer.observe(document, { childList: true });
  attach();
  return observer;
}
