import "./wording.css";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import type { Fields } from "../editing/fields";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { Dialog } from "../ui/Dialog";
import { Form, SelectField, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Loaded } from "../ui/states";
import { hasWords } from "../ui/words";
import { ENGLISH, fieldOf, type Languages, languageName, overridesIn, type WordingValues, wordingOf } from "./wording";

const builtInQuery = queryOptions({
  queryKey: ["languages"],
  queryFn: (): Promise<Languages> => body(api.GET("/languages")),
  staleTime: Infinity,
});

export function SiteWording({ site }: { site: Site }) {
  const [tag, setTag] = useState<string>();
  const [adding, setAdding] = useState(false);

  async function add(form: FormData) {
    setTag(readTag(text(form, "tag")));
    setAdding(false);
  }

  return (
    <Column>
      <PageHeader
        title="Wording and languages"
        lead="Reword anything that the widget, its e-mails and a flow's default texts say, or add a language. The built-in translations are model-written."
      />
      <div className="card settings-section">
        <Loaded query={useQuery(builtInQuery)}>
          {(builtIn) => (
            <EditForm editable={wordingOf(site.key)}>
              {(fields, saved) => (
                <Strings
                  site={site}
                  builtIn={builtIn}
                  fields={fields}
                  tag={tag ?? saved.fallback ?? ENGLISH}
                  onTag={setTag}
                  onAdd={() => setAdding(true)}
                />
              )}
            </EditForm>
          )}
        </Loaded>
      </div>
      {adding && (
        <Dialog title="Add a language" onClose={() => setAdding(false)}>
          <Form action={add} submit="Add" onCancel={() => setAdding(false)}>
            <TextField label="Language tag" name="tag" hint="Such as it, nl or pt-BR." autoComplete="off" required />
          </Form>
        </Dialog>
      )}
    </Column>
  );
}

interface StringsProps {
  site: Site;
  builtIn: Languages;
  fields: Fields<WordingValues>;
  /** The language that is being reworded. */
  tag: string;
  onTag: (tag: string) => void;
  onAdd: () => void;
}

function Strings({ site, builtIn, fields, tag, onTag, onAdd }: StringsProps) {
  const { values, set } = fields;
  const [filter, setFilter] = useState("");
  // A string that is being typed in stays, though it may no longer have the words that found it.
  const [typingIn, setTypingIn] = useState<string>();
  const overrides = overridesIn(values);
  const primary = tag.replace(/-.*/, "");
  const { title, greeting } = site.appearance;
  // The greeting that every site starts with is translated, and one that it wrote is not.
  const own: Record<string, string> = greeting === builtIn[ENGLISH]?.greeting ? {} : { greeting };
  const english = { title, ...builtIn[ENGLISH], ...own };
  const defaults: Record<string, string> = {
    ...english,
    ...builtIn[primary],
    ...own,
    ...(tag !== primary && overrides[primary]),
  };
  const options = [...new Set([...Object.keys(builtIn), ...Object.keys(overrides), tag, values.fallback])]
    .sort((a, b) => languageName(a).localeCompare(languageName(b)))
    .map((tag) => (
      <option key={tag} value={tag}>
        {languageName(tag)}
      </option>
    ));
  // The API can word these two in English, and such a text must be there to clear.
  const isInGeneral = (key: string) =>
    tag === ENGLISH && ["title", "greeting"].includes(key) && !(fieldOf(tag, key) in values);
  const isFound = (key: string, source: string) =>
    key === typingIn || hasWords(`${key} ${source} ${defaults[key]} ${overrides[tag]?.[key] ?? ""}`, filter);

  return (
    <>
      <SelectField
        label="Fallback language"
        value={values.fallback}
        onChange={({ target }) => set({ fallback: target.value })}
        hint="For a visitor whose own language is not here."
      >
        {options}
      </SelectField>
      <div className="wording-tools">
        <SelectField label="Language to reword" value={tag} onChange={({ target }) => onTag(target.value)}>
          {options}
        </SelectField>
        <TextField
          label="Find a string"
          type="search"
          value={filter}
          onChange={({ target }) => {
            setFilter(target.value);
            setTypingIn(undefined);
          }}
        />
        <Button icon={Plus} onClick={onAdd}>
          Add language
        </Button>
      </div>
      <div className="wording-strings">
        {Object.entries(english)
          .filter(([key, source]) => !isInGeneral(key) && isFound(key, source))
          .map(([key]) => (
            <label key={key}>
              <code>{key}</code>
              <input
                className="input"
                dir="auto"
                placeholder={defaults[key]}
                title={defaults[key]}
                value={values[fieldOf(tag, key)] ?? ""}
                onChange={({ target }) => {
                  onTag(tag);
                  setTypingIn(key);
                  set({ [fieldOf(tag, key)]: target.value || undefined });
                }}
              />
            </label>
          ))}
      </div>
      <p className="hint">
        An empty field keeps the text that it shows. A word in braces is filled in. The title and the greeting are set
        under <Link href={`/sites/${site.key}/general`}>Appearance</Link>, and only translated here.
      </p>
    </>
  );
}

function readTag(typed: string): string {
  try {
    return new Intl.Locale(typed.trim().replaceAll("_", "-")).baseName;
  } catch {
    throw new Error(`“${typed}” is not a language tag.`);
  }
}
