import { useEffect, useState } from "react";

/**
 * The secret after the `#` of a link that the server printed. It is moved from the address to the state of the tab's
 * history entry, which nobody sees or shares and which outlives a reload. Using the link replaces that entry.
 */
export function useLinkSecret(): string {
  const [secret, setSecret] = useState<string>(() => location.hash.slice(1) || (history.state?.secret ?? ""));
  useEffect(() => {
    function take() {
      if (!location.hash) return;
      const secret = location.hash.slice(1);
      setSecret(secret);
      history.replaceState({ secret }, "", location.pathname);
    }
    take();
    // Pasting a newer link into this tab does not load the page again.
    addEventListener("hashchange", take);
    return () => removeEventListener("hashchange", take);
  }, []);
  return secret;
}
