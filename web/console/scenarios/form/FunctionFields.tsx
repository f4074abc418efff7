import { useState } from "react";
import type { Manifest } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { CheckField, TextAreaField, TextField } from "../../ui/Form";
import { CODE, Rows, textsOf } from "./Rows";
import { type AnswerValues, type FunctionValues, type RequestValues, readFunction } from "./values";

interface FunctionsProps {
  functions: FunctionValues[];
  /** What the site's pages declare. */
  declared: Manifest[];
  onChange: (functions: FunctionValues[]) => void;
}

export function FunctionFields({ functions, declared, onChange }: FunctionsProps) {
  const [added, setAdded] = useState<string>();
  const missing = declared.filter(({ name }) => !functions.some((one) => one.name === name));
  function addDeclared(name: string) {
    onChange([...functions, ...missing.filter((one) => one.name === name).map(readFunction)]);
    setAdded(name);
  }
  const picker = missing.length > 0 && (
    <select
      className="input"
      aria-label="Add one of the site's functions"
      value=""
      onChange={({ target }) => addDeclared(target.value)}
    >
      <option value="">Add one of the site's…</option>
      {missing.map(({ name }) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
  return (
    <Rows noun="function" rows={functions} blank={readFunction({ name: "" })} onChange={onChange} beside={picker}>
      {(one, replace) => <OneFunction values={one} replace={replace} isNew={!one.name || one.name === added} />}
    </Rows>
  );
}

function gist({ answers, result, error }: FunctionValues): string {
  if (answers.length > 0) return answers.length === 1 ? "1 answer" : `${answers.length} answers`;
  return error ? "No result" : result.replace(/\s+/g, " ") || "Returns nothing";
}

interface OneProps {
  values: FunctionValues;
  replace: (values: FunctionValues) => void;
  isNew: boolean;
}

function OneFunction({ values, replace, isNew }: OneProps) {
  const [open, setOpen] = useState(isNew);
  const text = textsOf(values, replace);
  const otherwise = values.answers.length > 0;
  return (
    <details className="scenario-part" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code className="truncate">{values.name || "New function"}</code>
        {values.sensitive && <Badge>Sensitive</Badge>}
        <span className="hint truncate">{gist(values)}</span>
      </summary>
      <div className="form">
        <TextField label="Function's name" {...text("name")} {...CODE} />
        <TextAreaField label="Description" {...text("description")} rows={1} />
        <div className="field">
          <Rows
            noun="answer for certain arguments"
            rows={values.answers}
            blank={{ arguments: "", result: "", error: "", declined: false }}
            onChange={(answers) => replace({ ...values, answers })}
          >
            {(answer, replaceAnswer) => <Answer values={answer} replace={replaceAnswer} />}
          </Rows>
        </div>
        <TextAreaField
          label={otherwise ? "Result for any other call" : "Result"}
          {...text("result")}
          // An error comes first, and a function that was never called has one.
          onChange={({ target }) => replace({ ...values, result: target.value, error: "" })}
          {...CODE}
          rows={1}
          hint='As JSON, such as {"items": ["socks"]}.'
        />
        <TextField label="Or it fails with" {...text("error")} autoComplete="off" />
        <TextAreaField
          label="Parameters"
          {...text("parameters")}
          {...CODE}
          rows={1}
          hint="A JSON Schema for an object. Without it, the function takes no arguments."
        />
      </div>
    </details>
  );
}

function Answer({ values, replace }: { values: AnswerValues; replace: (values: AnswerValues) => void }) {
  const text = textsOf(values, replace);
  return (
    <div className="form scenario-answer">
      <TextField label="When called with" {...text("arguments")} {...CODE} placeholder='{"orderId": "A1042"}' />
      {!values.declined && (
        <>
          <TextAreaField label="It returns" {...text("result")} {...CODE} rows={1} />
          <TextField label="Or it fails with" {...text("error")} autoComplete="off" />
        </>
      )}
      <CheckField
        label="The visitor declines"
        checked={values.declined}
        onChange={({ target }) => replace({ ...values, declined: target.checked })}
      />
    </div>
  );
}

export function RequestFields(props: { requests: RequestValues[]; onChange: (requests: RequestValues[]) => void }) {
  return (
    <Rows
      noun="answer"
      rows={props.requests}
      blank={{ method: "", url: "", status: "", body: "" }}
      onChange={props.onChange}
    >
      {(request, replace) => {
        const text = textsOf(request, replace);
        return (
          <div className="form scenario-answer">
            <TextField label="When the URL begins with" {...text("url")} {...CODE} />
            <div className="scenario-pair">
              <TextField label="Method" {...text("method")} {...CODE} placeholder="Any" />
              <TextField label="Status" {...text("status")} inputMode="numeric" placeholder="200" />
            </div>
            <TextAreaField label="Body, as JSON" {...text("body")} {...CODE} rows={1} />
          </div>
        );
      }}
    </Rows>
  );
}
