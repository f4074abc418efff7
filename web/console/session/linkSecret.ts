import { useEffect, useState } from "react";

/** The secret after the `#` of a link that the server printed. It is taken out of the address bar and the history. */
export function useLinkSecret(): string {
  const [secret, setSecret] = useState(() => location.hash.slice(1));
  useEffect(() => {
    function take() {
      if (!location.hash) return;
      setSecret(location.hash.slice(1));
      history.replaceState(null, "", location.pathname);
    }
    take();
    // Pasting a newer link into this tab does not load the page again.
    addEventListener("hashchange", take);
    return () => removeEventListener("hashchange", take);
  }, []);
  return secret;
}
