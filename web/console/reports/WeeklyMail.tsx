import { queryOptions, useQuery } from "@tanstack/react-query";
import { Mail } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { membersQuery } from "../api/accounts";
import { api, body } from "../api/client";
import type { Member } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { toggled } from "../editing/fields";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { CheckField, SelectField } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";

function weeklyReportOf(key: string, team: Member[]) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/weekly-report", { params }));
  const namesOf = (ids: string[]) => team.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
  return editable({
    draft: `${key}.weekly-report`,
    source: allOf(queryOptions({ queryKey: ["weekly-report", key], queryFn })),
    read: (saved) => saved,
    write: (values) => values,
    labels: { members: "Mail it to", time_zone: "Time zone" },
    show: (field, value) => (field === "members" ? namesOf(value as string[]).join(", ") || "Nobody" : undefined),
    send: (request) => body(api.POST("/sites/{key}/weekly-report/edits", { params, ...request })),
  });
}

interface WeeklyMailProps {
  site: string;
  /** That of the report in view, which the mail takes when it is turned on. */
  timeZone: string;
}

export function WeeklyMail(props: WeeklyMailProps) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button icon={Mail} onClick={() => setIsOpen(true)}>
        Mail weekly
      </Button>
      {isOpen && <WeeklyMailDialog {...props} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function WeeklyMailDialog({ site, timeZone, onClose }: WeeklyMailProps & { onClose: () => void }) {
  return (
    <Dialog title="Mail this report weekly" onClose={onClose}>
      {!useSession().mail && (
        <Notice tone="warning">
          This server sends no e-mail yet. <Link href="/settings/mail">Set an SMTP server</Link>.
        </Notice>
      )}
      <Loaded query={useQuery(membersQuery)}>
        {(team) => (
          <EditForm editable={weeklyReportOf(site, team)} onClose={onClose}>
            {({ values, set, text }) => (
              <>
                <p className="muted">
                  Last week's figures, every Monday at 08:00. Someone you add gets the latest one within a minute.
                </p>
                <fieldset>
                  <legend className="field-label">Mail it to</legend>
                  <div className="field">
                    {team
                      .filter(({ role }) => role === "admin")
                      .map(({ id, name, email }) => (
                        <CheckField
                          key={id}
                          label={name}
                          hint={email}
                          checked={values.members.includes(id)}
                          onChange={() => {
                            const isNew = values.members.length === 0 && values.time_zone === "UTC";
                            set({ members: toggled(values.members, id), ...(isNew && { time_zone: timeZone }) });
                          }}
                        />
                      ))}
                    <p className="hint">Only admins can see reports.</p>
                  </div>
                </fieldset>
                <SelectField {...text("time_zone")}>
                  {[...new Set([...Intl.supportedValuesOf("timeZone"), "UTC", values.time_zone].sort())].map((zone) => (
                    <option key={zone} value={zone}>
                      {zone.replaceAll("_", " ")}
                    </option>
                  ))}
                </SelectField>
              </>
            )}
          </EditForm>
        )}
      </Loaded>
    </Dialog>
  );
}
