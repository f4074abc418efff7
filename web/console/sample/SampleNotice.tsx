import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { useIsAdmin } from "../session/session";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Notice } from "../ui/states";

/** For each page whose figures the demo's made-up conversations are part of. */
export function SampleNotice({ site: { key } }: { site: Site }) {
  const isAdmin = useIsAdmin();
  const [isAsking, setAsking] = useState(false);
  const params = { path: { key } };
  const { data } = useQuery({
    queryKey: ["sample-history", key],
    queryFn: () => body(api.GET("/sites/{key}/sample-history", { params })),
  });
  if (!data?.conversations) return null;
  return (
    <Notice tone="warning">
      <p>
        <strong>Sample history.</strong> The demo made up {data.conversations} conversations, with their ratings, calls
        and costs, and this page counts them along with yours. Their visitors' names begin with “Sample”.
      </p>
      {isAdmin && (
        <Button small onClick={() => setAsking(true)}>
          Remove the sample history
        </Button>
      )}
      {isAsking && (
        <ConfirmDialog
          title="Remove the sample history?"
          submit="Remove"
          action={() => body(api.DELETE("/sites/{key}/sample-history", { params })).then(() => refresh([]))}
          onClose={() => setAsking(false)}
        >
          Your own conversations stay.
        </ConfirmDialog>
      )}
    </Notice>
  );
}
