import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { tokensQuery } from "../api/accounts";
import { cache, refresh } from "../api/cache";
import { api, body, deletion } from "../api/client";
import type { Scope, Token } from "../api/types";
import { CreateForm } from "../editing/CreateForm";
import { Avatar } from "../ui/Avatar";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { Choices } from "./Choices";
import { SecretDialog } from "./parts";

const SCOPES: Record<Exclude<Scope, "all">, string> = {
  "conversations:read": "List and read conversations, with their notes and calls.",
  "conversations:write": "Join, leave, resolve, and write messages and notes.",
  "functions:call": "List a page's functions, and call them once joined. Joining needs conversations:write.",
  "audit:read": "Read the audit log. An admin's token can also export it.",
  "flows:run": "Run a site's flow without a browser.",
  "mail:receive": "Pass on incoming e-mail, as a mail server or forwarder does.",
  "metrics:read": "Read /metrics. Only an admin's token can.",
  "reports:read": "Read and export reports. Only an admin's token can.",
  "scenarios:run": "Run a site's scenarios, as in CI. Only an admin's token can.",
};

const LIFETIMES_DAYS = [7, 30, 90, 365];
const DAY_S = 24 * 60 * 60;

const BLANK = { name: "", days: "", access: "scopes", scopes: ["conversations:read"] as (keyof typeof SCOPES)[] };

export function TokensPage() {
  const [creating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<Token>();
  const query = useQuery(tokensQuery);

  async function revoke({ id }: Token) {
    await deletion(api.DELETE("/tokens/{id}", { params: { path: { id } } }));
    await cache.invalidateQueries(tokensQuery);
  }

  return (
    <>
      <PageHeader title="Tokens" lead="A token lets a program use the API and MCP as the member who made it.">
        <Button look="primary" icon={Plus} onClick={() => setCreating(true)}>
          Create token
        </Button>
      </PageHeader>
      <div className="card">
        <Loaded query={query}>
          {(tokens) =>
            tokens.length === 0 ? (
              <Empty icon={KeyRound} title="No tokens">
                Create one to read conversations and call functions from your own programs.
              </Empty>
            ) : (
              <ul className="settings-list">
                {tokens.map((token) => (
                  <li key={token.id} className="settings-row">
                    <Avatar name={token.member.name} icon={KeyRound} />
                    <div>
                      <strong className="truncate">{token.name}</strong>
                      <span className="muted truncate">
                        {token.member.name} · <Time at={token.created_at} format="day" />
                        {token.parent && ` · made by ${tokens.find(({ id }) => id === token.parent)?.name}`}
                      </span>
                      <Life token={token} />
                      <span className="settings-wrap settings-scopes">
                        {token.scopes.map((scope) => (
                          <Badge key={scope} tone={scope === "all" ? "warning" : "neutral"}>
                            {scope === "all" ? "Full access" : scope}
                          </Badge>
                        ))}
                      </span>
                    </div>
                    <Button small aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(token)}>
                      Revoke
                    </Button>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {creating && <CreateToken onClose={() => setCreating(false)} />}
      {revoking && (
        <ConfirmDialog
          title={`Revoke ${revoking.name}?`}
          submit="Revoke token"
          action={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        >
          Programs that use it lose their access at once.
          {query.data?.some(({ parent }) => parent === revoking.id) && " The tokens that it made end with it."}
        </ConfirmDialog>
      )}
    </>
  );
}

function Life({ token: { last_used_at, expires_at } }: { token: Token }) {
  const daysLeft = expires_at ? (Date.parse(expires_at) - Date.now()) / 1000 / DAY_S : Infinity;
  return (
    <span className="muted">
      {last_used_at ? (
        <>
          Last used <Time at={last_used_at} format="minute" />
        </>
      ) : (
        "No use recorded"
      )}
      {" · "}
      {expires_at ? (
        <>
          Expires <Time at={expires_at} format={daysLeft < 7 ? "minute" : "day"} />
        </>
      ) : (
        "Never expires"
      )}
    </span>
  );
}

function CreateToken({ onClose }: { onClose: () => void }) {
  const [secret, setSecret] = useState<string>();

  function create({ name, days, access, scopes }: typeof BLANK, headers: Record<string, string>) {
    const expires_in_s = days ? Number(days) * DAY_S : undefined;
    const request = { headers, body: { name, expires_in_s, scopes: access === "all" ? ["all" as const] : scopes } };
    return body(api.POST("/tokens", request)).finally(() => void refresh(tokensQuery.queryKey));
  }

  return secret ? (
    <SecretDialog title="Your new token" secret={secret} onClose={onClose}>
      Send it with each request as <code>Authorization: Bearer TOKEN</code>.
    </SecretDialog>
  ) : (
    <Dialog title="Create a token" onClose={onClose}>
      <CreateForm
        draft="token.new"
        blank={BLANK}
        labels={{ name: "Name", days: "Expires", access: "Access", scopes: "Scopes" }}
        send={create}
        submit="Create token"
        onCreated={({ token }) => setSecret(token)}
        onCancel={onClose}
      >
        {({ values, set, text }) => (
          <>
            <TextField {...text("name")} hint="Say what will use it, so that you know later what to revoke." required />
            <SelectField {...text("days")}>
              <option value="">Never</option>
              {LIFETIMES_DAYS.map((days) => (
                <option key={days} value={days}>
                  In {days} days
                </option>
              ))}
            </SelectField>
            <SelectField {...text("access")}>
              <option value="scopes">Chosen scopes</option>
              <option value="all">Full access: all that I can do</option>
            </SelectField>
            {values.access === "scopes" && (
              <Choices legend="Scopes" options={SCOPES} chosen={values.scopes} onChange={(scopes) => set({ scopes })} />
            )}
          </>
        )}
      </CreateForm>
    </Dialog>
  );
}
