import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Globe, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import { useIsAdmin } from "../session/session";
import { Avatar } from "../ui/Avatar";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { SecretDialog } from "./parts";
import { readSiteFields, SiteFields } from "./siteFields";

export function SitesPage() {
  const isAdmin = useIsAdmin();
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader title="Sites" lead="The websites that show your widget.">
        {isAdmin && (
          <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
            Add site
          </Button>
        )}
      </PageHeader>
      <div className="card">
        <Loaded query={useQuery(sitesQuery)}>
          {(sites) =>
            sites.length === 0 ? (
              <Empty icon={Globe} title="No sites yet">
                {isAdmin
                  ? "Add a site to get the snippet that puts the widget on it."
                  : "Ask an admin to give you a site."}
              </Empty>
            ) : (
              <ul className="settings-list">
                {sites.map(({ key, name, origins }) => (
                  <li key={key}>
                    <Link href={`/sites/${key}`} className="settings-row">
                      <Avatar name={name} icon={Globe} />
                      <div>
                        <strong className="truncate">{name}</strong>
                        <span className="muted truncate">{origins.join(", ")}</span>
                      </div>
                      <ChevronRight className="muted" />
                    </Link>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {adding && <AddSite onClose={() => setAdding(false)} />}
    </>
  );
}

function AddSite({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [added, setAdded] = useState<{ key: string; identity_secret: string }>();

  async function add(form: FormData) {
    const site = await body(api.POST("/sites", { body: readSiteFields(form) }));
    await cache.invalidateQueries(sitesQuery);
    setAdded(site);
  }

  return added ? (
    <SecretDialog
      title="Identity secret"
      secret={added.identity_secret}
      onClose={() => navigate(`/sites/${added.key}/install`)}
    >
      Needed only if the site's backend will sign who a visitor is. Keep it out of the browser. You can make a new one
      later.
    </SecretDialog>
  ) : (
    <Dialog title="Add a site" onClose={onClose}>
      <Form action={add} submit="Add site" onCancel={onClose}>
        <SiteFields />
      </Form>
    </Dialog>
  );
}
