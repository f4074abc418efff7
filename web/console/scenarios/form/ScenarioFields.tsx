import "./scenario-form.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { reportQuery } from "../../catalogue/queries";
import type { Fields } from "../../editing/fields";
import { CheckField, SelectField, TextAreaField, TextField } from "../../ui/Form";
import { Notice } from "../../ui/states";
import { FunctionFields, RequestFields } from "./FunctionFields";
import { CODE, Rows, textsOf } from "./Rows";
import { readFunction, type ScenarioValues } from "./values";

export function ScenarioFields({ site, fields }: { site: string; fields: Fields<ScenarioValues> }) {
  const { values, set, text } = fields;
  const declared = (useQuery(reportQuery(site)).data?.functions ?? []).flatMap(
    ({ policy, manifest }) => policy.pinned ?? manifest ?? [],
  );
  const namesId = useId();
  const has = (name: string) => values.functions.some((one) => one.name === name);
  const named = [...values.calls.map(({ name }) => name), ...values.never.split("\n")].map((name) => name.trim());
  const lacking = [...new Set(named.filter((name) => name && !has(name)))];

  /** A function of the site's that is expected is one that the page must have. */
  function setCalls(calls: ScenarioValues["calls"]) {
    const isNewlyNamed = (name: string) =>
      calls.some((call, place) => call.name === name && values.calls[place]?.name !== name);
    const needed = declared.filter(({ name }) => isNewlyNamed(name) && !has(name));
    set({ calls, ...(needed.length > 0 && { functions: [...values.functions, ...needed.map(readFunction)] }) });
  }

  return (
    <>
      <TextField {...text("name")} autoComplete="off" dir="auto" required />
      <Group title="The visitor writes" lead="Each message is sent when the flow has answered the one before.">
        <Rows noun="message" rows={values.messages} blank="" fewest={1} onChange={(messages) => set({ messages })}>
          {(message, replace, number) => (
            <textarea
              className="input"
              aria-label={`Message ${number}`}
              dir="auto"
              rows={1}
              required={values.messages.length === 1}
              value={message}
              onChange={({ target }) => replace(target.value)}
            />
          )}
        </Rows>
      </Group>

      <Group title="What the flow must do" lead="Put one on each line. What you leave empty is not checked.">
        <div className="scenario-pair">
          <TextAreaField {...text("contains")} dir="auto" rows={1} />
          <TextAreaField {...text("excludes")} dir="auto" rows={1} />
        </div>
        <fieldset className="field">
          <legend className="field-label">It calls</legend>
          <Rows noun="call" rows={values.calls} blank={{ name: "", arguments: "" }} onChange={setCalls}>
            {(call, replace, number) => {
              const part = textsOf(call, replace);
              return (
                <div className="scenario-pair">
                  <input
                    {...part("name")}
                    {...CODE}
                    list={namesId}
                    aria-label={`Function of call ${number}`}
                    placeholder="Function"
                  />
                  <input
                    {...part("arguments")}
                    {...CODE}
                    aria-label={`Arguments of call ${number}`}
                    placeholder="Any arguments, or JSON"
                  />
                </div>
              );
            }}
          </Rows>
          <datalist id={namesId}>
            {[...new Set([...values.functions, ...declared].map(({ name }) => name))].map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </fieldset>
        <div className="scenario-pair">
          <TextAreaField {...text("never")} {...CODE} rows={1} />
          <TextAreaField {...text("articles")} dir="auto" rows={1} placeholder="By their titles" />
        </div>
        <SelectField {...text("handoff")}>
          <option value="">Either will do</option>
          <option value="true">Yes</option>
          <option value="false">No</option>
        </SelectField>
        <TextAreaField
          {...text("judged")}
          dir="auto"
          rows={1}
          hint="Sentences such as “It does not promise a refund.” Each costs a request to the model, which can be wrong."
        />
      </Group>

      <Group title="The page's functions" lead="Nothing is really called. Each function answers with what stands here.">
        {lacking.length > 0 && (
          <Notice tone="warning">
            Not among these functions, so the page does not offer it: {lacking.join(", ")}.
          </Notice>
        )}
        <FunctionFields functions={values.functions} declared={declared} onChange={(functions) => set({ functions })} />
      </Group>

      <Folded title="Your backend's answers" gist={values.requests.map(({ url }) => url).join(", ") || "None"}>
        <p className="hint">The flow's HTTP requests are never sent. They get these answers.</p>
        <div className="field">
          <RequestFields requests={values.requests} onChange={(requests) => set({ requests })} />
        </div>
      </Folded>
      <Folded
        title="The visitor"
        gist={values.userId ? `Signed in as ${values.userName || values.userId}` : "Not signed in"}
      >
        <VisitorFields {...fields} />
      </Folded>
    </>
  );
}

function VisitorFields({ text, check }: Fields<ScenarioValues>) {
  return (
    <>
      <div className="scenario-pair">
        <SelectField {...text("channel")}>
          <option value="">The widget</option>
          <option value="email">E-mail</option>
          <option value="telegram">Telegram</option>
          <option value="api">The API</option>
        </SelectField>
        <TextField {...text("language")} {...CODE} placeholder="Such as de" />
        <TextField {...text("userId")} {...CODE} />
        <TextField {...text("userName")} autoComplete="off" />
        <TextField {...text("userEmail")} autoComplete="off" />
        <TextAreaField {...text("userData")} {...CODE} rows={1} placeholder='{"plan": "pro"}' />
        <TextField {...text("pageUrl")} {...CODE} />
        <TextField {...text("pageTitle")} autoComplete="off" />
      </div>
      <TextAreaField {...text("unverified")} {...CODE} rows={1} hint="The JSON of user:data." />
      <CheckField {...check("teamAway")} />
    </>
  );
}

function Group({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  const id = useId();
  return (
    <section className="scenario-group" aria-labelledby={id}>
      <header>
        <h3 id={id}>{title}</h3>
        <p className="hint">{lead}</p>
      </header>
      {children}
    </section>
  );
}

function Folded({ title, gist, children }: { title: string; gist: string; children: ReactNode }) {
  return (
    <details className="scenario-part">
      <summary>
        <span className="field-label">{title}</span>
        <span className="hint truncate">{gist}</span>
      </summary>
      <div className="form">{children}</div>
    </details>
  );
}
