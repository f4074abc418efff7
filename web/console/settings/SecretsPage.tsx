import { queryOptions, useQuery } from "@tanstack/react-query";
import { LockKeyhole, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body, deletion, readAll } from "../api/client";
import { Button } from "../ui/Button";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded, Notice } from "../ui/states";

const secretsQuery = queryOptions({
  queryKey: ["flow-secrets"],
  queryFn: () => readAll((query) => body(api.GET("/flows/secrets", { params: { query } }))),
});

/** A name that begins with a digit cannot follow a dot. */
const templateFor = (name: string) => (/^\d/.test(name) ? `{{ secrets['${name}'] }}` : `{{ secrets.${name} }}`);

export function SecretsPage() {
  const [setting, setSetting] = useState<{ name?: string }>();
  const [deleting, setDeleting] = useState<string>();
  const query = useQuery(secretsQuery);

  async function remove(name: string) {
    await deletion(api.DELETE("/flows/secrets/{name}", { params: { path: { name } } }));
    await refresh(secretsQuery.queryKey);
  }

  return (
    <>
      <PageHeader title="Secrets" lead="Keys that any site's flow can put in an HTTP request. No model sees them.">
        <Button look="primary" icon={Plus} onClick={() => setSetting({})}>
          Add secret
        </Button>
      </PageHeader>
      <div className="card">
        <Loaded query={query}>
          {(secrets) =>
            secrets.length === 0 ? (
              <Empty icon={LockKeyhole} title="No secrets">
                Add one when a flow must sign in to your own API, to look up an order for example.
              </Empty>
            ) : (
              <ul className="settings-list">
                {secrets.map(({ name, stored }) => (
                  <li key={name} className="settings-row">
                    <div>
                      <strong className="truncate">{name}</strong>
                      <span className="muted settings-address">
                        <code>{templateFor(name)}</code>
                        {!stored && " · set where the server is started"}
                      </span>
                    </div>
                    <span className="settings-row-actions">
                      <Button look="quiet" aria-label={`Replace ${name}`} onClick={() => setSetting({ name })}>
                        Replace
                      </Button>
                      {stored && (
                        <Button
                          look="quiet"
                          icon={Trash2}
                          aria-label={`Delete ${name}`}
                          onClick={() => setDeleting(name)}
                        />
                      )}
                    </span>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {setting && (
        <SetSecret
          {...setting}
          taken={query.data?.map(({ name }) => name) ?? []}
          onClose={() => setSetting(undefined)}
        />
      )}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting}?`}
          submit="Delete secret"
          action={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          A flow that still uses it will fail there, and hand the conversation to the team.
        </ConfirmDialog>
      )}
    </>
  );
}

function SetSecret(props: { name?: string; taken: string[]; onClose: () => void }) {
  const { taken, onClose } = props;
  const [name, setName] = useState(props.name ?? "");

  async function save(form: FormData) {
    await body(api.PUT("/flows/secrets/{name}", { params: { path: { name } }, body: { value: text(form, "value") } }));
    onClose();
    refresh(secretsQuery.queryKey);
  }

  return (
    <Dialog title={props.name ? `Replace ${name}` : "Add a secret"} onClose={onClose}>
      <Form action={save} submit="Save secret" onCancel={onClose}>
        {!props.name && (
          <TextField
            label="Name"
            hint="Letters, digits and _, as in SHOP_KEY."
            value={name}
            onChange={({ target }) => setName(target.value)}
            pattern="\w{1,64}"
            autoComplete="off"
            required
          />
        )}
        {!props.name && taken.includes(name) && <Notice tone="warning">This replaces the secret {name}.</Notice>}
        <TextField
          label="Value"
          name="value"
          type="password"
          autoComplete="new-password"
          hint="It is stored encrypted, and never shown again."
          required
        />
      </Form>
    </Dialog>
  );
}
