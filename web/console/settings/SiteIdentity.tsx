import { RotateCw } from "lucide-react";
import { useState } from "react";
import { sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { ConfirmDialog } from "../ui/Dialog";
import { Notice } from "../ui/states";
import { Section } from "./parts";
import { RotateDialog } from "./RotateDialog";

export function SiteIdentity({ site }: { site: Site }) {
  const [asking, setAsking] = useState<"rotate" | "retire">();
  const params = { path: { key: site.key } };
  const close = () => setAsking(undefined);

  async function rotate(headers: Record<string, string>) {
    const { identity_secret } = await body(api.POST("/sites/{key}/identity-secret", { params, headers }));
    await cache.invalidateQueries(sitesQuery);
    return identity_secret;
  }

  async function retire() {
    await body(api.DELETE("/sites/{key}/identity-secret/previous", { params }));
    await cache.invalidateQueries(sitesQuery);
  }

  return (
    <>
      <Section
        title="Say who is signed in"
        lead="Members then see a verified name, and a visitor's conversations follow them from device to device."
      >
        <ol className="settings-steps">
          <li>
            In your backend, sign a JWT as HS256 with the identity secret. It needs <code>sub</code>, the user's ID, and{" "}
            <code>exp</code>. It may have <code>name</code> and <code>email</code>.
          </li>
          <li>Pass it to the widget on each page, after the snippet:</li>
        </ol>
        <Copyable label="Example" text={'$connect.push(["set", "user:token", [jwt]]);'} />
      </Section>
      <Section
        title="Identity secret"
        lead="It is shown only when it is made. If you do not have it, or must replace it, make a new one:"
      >
        <ol className="settings-steps">
          <li>Rotate the secret. The current one goes on working.</li>
          <li>Give the new one to your backend, and let the JWTs that it has already signed expire.</li>
          <li>Retire the previous secret. If it has leaked, do that at once.</li>
        </ol>
        {site.rotating_secret && <Notice tone="warning">The previous secret is still accepted.</Notice>}
        <div className="form-actions">
          {site.rotating_secret && <Button onClick={() => setAsking("retire")}>Retire previous secret</Button>}
          <Button icon={RotateCw} onClick={() => setAsking("rotate")}>
            Rotate secret
          </Button>
        </div>
        {asking === "rotate" && (
          <RotateDialog
            name="identity secret"
            use="Sign each user's JWT with it, as HS256. Never put it in a page."
            rotate={rotate}
            onClose={close}
          >
            The current secret works until you retire it.
            {site.rotating_secret && " The previous one, which is still accepted, stops working now."}
          </RotateDialog>
        )}
        {asking === "retire" && (
          <ConfirmDialog title="Retire the previous secret?" submit="Retire" action={retire} onClose={close}>
            JWTs that were signed with it are refused from now on, and pages that connected with one must bring a new
            one.
          </ConfirmDialog>
        )}
      </Section>
    </>
  );
}
