// An installed console stays open for weeks, and so outlives the release that served it.

import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useLocation } from "wouter";
import { useFrames } from "../live/live";
import { Button } from "../ui/Button";

function buildOf(page: Document): string | undefined {
  return page.querySelector<HTMLMetaElement>("meta[name=build]")?.content;
}

/** A proxy's own page names no build, and says nothing about the server's. */
async function serverHasAnotherBuild(): Promise<boolean> {
  const response = await fetch("/", { cache: "no-cache" });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const served = buildOf(new DOMParser().parseFromString(await response.text(), "text/html"));
  return served !== undefined && served !== buildOf(document);
}

export function Upgraded() {
  // An upgrade breaks the socket, so there is nothing to ask until it has had to start over.
  const [resyncs, setResyncs] = useState(0);
  useFrames(({ type }) => type === "resync" && setResyncs((count) => count + 1));
  const { data: outdated } = useQuery({
    queryKey: ["build"],
    queryFn: serverHasAnotherBuild,
    enabled: resyncs > 1,
    refetchOnWindowFocus: false,
  });

  // Arriving at the list is a moment at which a reload interrupts nothing.
  const [location] = useLocation();
  const reloadIfOutdated = useEffectEvent(() => outdated && window.location.reload());
  useEffect(() => {
    if (location === "/inbox") reloadIfOutdated();
  }, [location]);

  return (
    outdated && (
      <p className="shell-banner">
        <RefreshCw /> Pagehand has been upgraded.
        <Button small onClick={() => window.location.reload()}>
          Reload
        </Button>
      </p>
    )
  );
}
