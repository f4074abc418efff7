import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, deletion } from "../api/client";
import type { Site } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { Section } from "./parts";

export function DeleteSite({ site: { key, name } }: { site: Site }) {
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);

  async function remove(form: FormData) {
    if (text(form, "name").trim() !== name) throw new Error(`That is not this site's name, which is “${name}”.`);
    await deletion(api.DELETE("/sites/{key}", { params: { path: { key } } }));
    cache.setQueryData(sitesQuery.queryKey, (sites) => sites?.filter((site) => site.key !== key));
    navigate("/settings/sites", { replace: true });
  }

  return (
    <Section title="Delete this site" lead="Its widget stops working at once, and all of its data is erased.">
      <div className="form-actions">
        <Button icon={Trash2} onClick={() => setAsking(true)}>
          Delete site…
        </Button>
      </div>
      {asking && (
        <Dialog title={`Delete ${name}?`} onClose={close}>
          <Form action={remove} submit="Delete for good" destructive onCancel={close}>
            <p className="muted">
              Its visitors, conversations, files, calls, flow, articles and webhooks are erased, and cannot be brought
              back. Export what you need first.
            </p>
            <TextField label="Type the site's name to confirm" name="name" autoComplete="off" required />
          </Form>
        </Dialog>
      )}
    </Section>
  );
}
