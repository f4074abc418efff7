import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, body, readAll } from "../api/client";
import type { MemberLoad, Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import type { Fields } from "../editing/fields";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Section } from "../settings/parts";
import { Badge } from "../ui/Badge";
import { CheckField, TextField } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";
import "./assignment.css";

const LOAD = { type: "number", min: 0, max: 100 };

/** Each member's own load is a field of its own, so that two admins can change different ones. */
type Values = { in_turn: boolean; load: string; [field: `member.${string}`]: string };
const fieldOf = (id: string) => `member.${id}` as const;

function loadsQuery(key: string) {
  return queryOptions({
    queryKey: ["member-loads", key],
    queryFn: () =>
      readAll((query) => body(api.GET("/sites/{key}/assignment/members", { params: { path: { key }, query } }))),
    meta: { follows: ["conversations", "availability"] },
  });
}

function assignmentOf(key: string, team: MemberLoad[]) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/assignment", { params }));
  const members = team.map(({ member }) => member);
  return editable({
    draft: `${key}.assignment`,
    source: allOf(queryOptions({ queryKey: ["assignment", key], queryFn })),
    read: ({ in_turn, load, member_loads }): Values => ({
      in_turn,
      load: String(load),
      ...Object.fromEntries(members.map(({ id }) => [fieldOf(id), String(member_loads?.[id] ?? "")])),
    }),
    write: (values) => ({
      in_turn: values.in_turn,
      load: Number(values.load),
      member_loads: Object.fromEntries(
        members.filter(({ id }) => values[fieldOf(id)]).map(({ id }) => [id, Number(values[fieldOf(id)])]),
      ),
    }),
    labels(field) {
      if (field === "in_turn") return "Assign waiting conversations in turn";
      if (field === "load") return "Load for each member";
      return `Load for ${members.find(({ id }) => fieldOf(id) === field)?.name ?? "a former member"}`;
    },
    send: (request) => body(api.POST("/sites/{key}/assignment/edits", { params, ...request })),
  });
}

export function SiteAssignment({ site }: { site: Site }) {
  return (
    <Section
      title="Assignment"
      lead="A conversation that waits for a person stays in Unassigned until someone takes it, unless you have it assigned in turn."
    >
      <Loaded query={useQuery(loadsQuery(site.key))}>
        {(team) => (
          <EditForm editable={assignmentOf(site.key, team)}>
            {(fields, saved) => (
              <>
                <CheckField
                  {...fields.check("in_turn")}
                  hint="To the members who are available, within the site's hours. If one goes away without answering, it goes to the next."
                />
                {fields.values.in_turn && <Loads fields={fields} team={team} isOn={saved.in_turn} />}
              </>
            )}
          </EditForm>
        )}
      </Loaded>
    </Section>
  );
}

const hasRoom = ({ available, assigned, load }: MemberLoad) => available && assigned < load;

function Loads({ fields, team, isOn }: { fields: Fields<Values>; team: MemberLoad[]; isOn: boolean }) {
  return (
    <>
      <TextField
        {...fields.text("load")}
        {...LOAD}
        required
        hint="A member with this many open conversations on this site is passed over, until they resolve or snooze one."
      />
      <fieldset className="field">
        <legend className="field-label">Members with a load of their own</legend>
        <p className="hint">Leave a field empty for the load above. Enter 0 for someone who should get none.</p>
        <ul className="assignment-members">
          {team.map((one) => {
            const { label, ...control } = fields.text(fieldOf(one.member.id));
            return (
              <li key={one.member.id}>
                <div>
                  <strong className="truncate">{one.member.name}</strong>
                  <span className="muted">{one.assigned} open</span>
                </div>
                {isOn && <Readiness {...one} />}
                <input className="input" aria-label={label} placeholder={fields.values.load} {...LOAD} {...control} />
              </li>
            );
          })}
        </ul>
      </fieldset>
      {isOn && !team.some(hasRoom) && (
        <Notice tone="warning">Nobody can take another conversation now, so new ones wait in Unassigned.</Notice>
      )}
    </>
  );
}

function Readiness(member: MemberLoad) {
  if (member.load === 0) return <Badge>Gets none</Badge>;
  if (!member.available) return <Badge>Not available</Badge>;
  return hasRoom(member) ? <Badge tone="success">Available</Badge> : <Badge tone="warning">Full</Badge>;
}
