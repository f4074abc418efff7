import "./totp.css";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { membersQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body, isRefusal } from "../api/client";
import type { Member } from "../api/types";
import { useSession } from "../session/session";
import { Section } from "../settings/parts";
import { Avatar } from "../ui/Avatar";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";

const rulesQuery = queryOptions({ queryKey: ["sign-in-rules"], queryFn: () => body(api.GET("/sign-in-rules")) });

/** For admins: requiring a second factor, who has one, and resetting a lost one. */
export function TeamRule() {
  const self = useSession().member;
  const [wanted, setWanted] = useState<boolean>();
  const close = () => setWanted(undefined);

  async function save(totp_required: boolean) {
    await body(api.PUT("/sign-in-rules", { body: { totp_required } }));
    await refresh(rulesQuery.queryKey);
    close();
  }

  return (
    <Section
      title="Second factor"
      lead="Members can act in your visitors' browsers. A code from their phone keeps a stolen password from doing so."
    >
      <Loaded query={useQuery(rulesQuery)}>
        {({ totp_required }) => (
          <>
            <div className="totp-rule">
              <p>{totp_required ? "Everyone must have one." : "Each member chooses whether to have one."}</p>
              <Button disabled={!totp_required && !self.has_totp} onClick={() => setWanted(!totp_required)}>
                {totp_required ? "Stop requiring it" : "Require it of everyone"}
              </Button>
            </div>
            {!self.has_totp && (
              <Notice>
                To require it, first <Link href="/settings/account">set up your own</Link>.
              </Notice>
            )}
          </>
        )}
      </Loaded>
      <Members />
      {wanted !== undefined && (
        <Dialog title={wanted ? "Require a second factor?" : "Stop requiring a second factor?"} onClose={close}>
          <Form action={() => save(wanted)} submit={wanted ? "Require it" : "Stop requiring it"} onCancel={close}>
            <p className="muted">
              {wanted
                ? "Whoever has none must set one up at once, even in the middle of a conversation. Tokens go on working."
                : "Members keep theirs, and can turn them off."}
            </p>
          </Form>
        </Dialog>
      )}
    </Section>
  );
}

function Members() {
  const self = useSession().member;
  const [resetting, setResetting] = useState<Member>();

  async function reset({ id }: Member) {
    await body(api.DELETE("/members/{id}/totp", { params: { path: { id } } })).catch((error) => {
      // An earlier try, or another admin, got there first.
      if (!(isRefusal(error) && error.code === "no_totp")) throw error;
    });
    await refresh(membersQuery.queryKey);
  }

  return (
    <>
      <Loaded query={useQuery(membersQuery)}>
        {(members) => (
          <ul className="settings-list totp-members" aria-label="Members' second factors">
            {members.map((member) => (
              <li key={member.id} className="settings-row">
                <Avatar name={member.name} />
                <div>
                  <strong className="truncate">{member.name}</strong>
                  <span className="muted truncate">{member.email}</span>
                </div>
                {member.has_totp && member.id !== self.id && (
                  <Button
                    small
                    aria-label={`Reset the second factor of ${member.name}`}
                    onClick={() => setResetting(member)}
                  >
                    Reset
                  </Button>
                )}
                {member.has_totp ? <Badge tone="success">On</Badge> : <Badge>Not set up</Badge>}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {resetting && (
        <ConfirmDialog
          title={`Reset the second factor of ${resetting.name}?`}
          submit="Reset second factor"
          action={() => reset(resetting)}
          onClose={() => setResetting(undefined)}
        >
          Make sure that it is really they who asked. They are signed out everywhere, and can then sign in without a
          code and set up a new one.
        </ConfirmDialog>
      )}
    </>
  );
}
