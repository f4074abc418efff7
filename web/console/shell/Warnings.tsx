// What the server says that an admin should see to. A warning goes when its cause does, or until the next load if dismissed.

import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api, body } from "../api/client";
import { Button } from "../ui/Button";

export function Warnings() {
  const { data } = useQuery({
    queryKey: ["warnings"],
    queryFn: () => body(api.GET("/warnings")),
    meta: { follows: ["warnings"] },
  });
  const [dismissed, setDismissed] = useState<string[]>([]);
  const warnings = (data?.items ?? [])
    .map(({ code, site, message }) => ({ id: `${code} ${site}`, message }))
    .filter(({ id }) => !dismissed.includes(id));
  if (warnings.length === 0) return null;
  return (
    <ul className="shell-warnings" aria-label="Warnings">
      {warnings.map(({ id, message }) => (
        <li key={id} className="shell-banner">
          <TriangleAlert />
          <span>{message}</span>
          <Button small onClick={() => setDismissed([...dismissed, id])}>
            Dismiss
          </Button>
        </li>
      ))}
    </ul>
  );
}
