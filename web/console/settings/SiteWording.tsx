import "./wording.css";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Site, Wording } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form, SelectField, TextField, text } from "../ui/Form";
import { Loaded } from "../ui/states";
import { hasWords } from "../ui/words";
import { Section } from "./parts";

type Languages = Wording["overrides"];

const ENGLISH = "en";
const names = new Intl.DisplayNames(ENGLISH, { type: "language" });

const builtInQuery = queryOptions({
  queryKey: ["languages"],
  queryFn: (): Promise<Languages> => body(api.GET("/languages")),
  staleTime: Infinity,
});

function wordingQuery(key: string) {
  return queryOptions({
    queryKey: ["wording", key],
    queryFn: () => body(api.GET("/sites/{key}/wording", { params: { path: { key } } })),
  });
}

export function SiteWording({ site }: { site: Site }) {
  const builtIn = useQuery(builtInQuery);
  const wording = useQuery(wordingQuery(site.key));
  return (
    <Section
      title="Wording"
      lead="Reword anything that the widget, its e-mails and a flow's default texts say, or add a language. The built-in translations are model-written."
    >
      <Loaded query={builtIn}>
        {(builtIn) => (
          <Loaded query={wording}>{(saved) => <WordingForm site={site} builtIn={builtIn} saved={saved} />}</Loaded>
        )}
      </Loaded>
    </Section>
  );
}

function WordingForm({ site, builtIn, saved }: { site: Site; builtIn: Languages; saved: Wording }) {
  const [overrides, setOverrides] = useState(saved.overrides);
  const [fallback, setFallback] = useState(saved.fallback ?? ENGLISH);
  const [tag, setTag] = useState(fallback);
  const [filter, setFilter] = useState("");
  const [adding, setAdding] = useState(false);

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
  const options = [...new Set([...Object.keys(builtIn), ...Object.keys(overrides), tag, fallback])]
    .map((tag) => ({ tag, name: names.of(tag) ?? tag }))
    .sort((a, b) => a.name.localeCompare(b.name))
    .map(({ tag, name }) => (
      <option key={tag} value={tag}>
        {name}
      </option>
    ));

  async function save() {
    const wording = { fallback: fallback === ENGLISH ? null : fallback, overrides: withoutBlanks(overrides) };
    const stored = await body(api.PUT("/sites/{key}/wording", { params: { path: { key: site.key } }, body: wording }));
    cache.setQueryData(wordingQuery(site.key).queryKey, stored);
  }

  async function add(form: FormData) {
    const added = readTag(text(form, "tag"));
    setOverrides({ [added]: {}, ...overrides });
    setTag(added);
    setAdding(false);
  }

  return (
    <>
      <Form action={save} submit="Save" done="Saved.">
        <SelectField
          label="Fallback language"
          hint="For a visitor whose own language is not here."
          value={fallback}
          onChange={({ target }) => setFallback(target.value)}
        >
          {options}
        </SelectField>
        <div className="wording-tools">
          <SelectField label="Language to reword" value={tag} onChange={({ target }) => setTag(target.value)}>
            {options}
          </SelectField>
          <TextField
            label="Find a string"
            type="search"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add language
          </Button>
        </div>
        <div className="wording-strings">
          {Object.entries(english)
            .filter(([key, source]) =>
              hasWords(`${key} ${source} ${defaults[key]} ${overrides[tag]?.[key] ?? ""}`, filter),
            )
            .map(([key]) => (
              <label key={key}>
                <code>{key}</code>
                <input
                  className="input"
                  dir="auto"
                  placeholder={defaults[key]}
                  title={defaults[key]}
                  value={overrides[tag]?.[key] ?? ""}
                  onChange={({ target }) =>
                    setOverrides({ ...overrides, [tag]: { ...overrides[tag], [key]: target.value } })
                  }
                />
              </label>
            ))}
        </div>
        <p className="hint">An empty field keeps the text that it shows. A word in braces is filled in.</p>
      </Form>
      {adding && (
        <Dialog title="Add a language" onClose={() => setAdding(false)}>
          <Form action={add} submit="Add" onCancel={() => setAdding(false)}>
            <TextField label="Language tag" name="tag" hint="Such as it, nl or pt-BR." autoComplete="off" required />
          </Form>
        </Dialog>
      )}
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

function withoutBlanks(languages: Languages): Languages {
  const kept: Languages = {};
  for (const [tag, strings] of Object.entries(languages)) {
    const written = Object.entries(strings).filter(([, text]) => text.trim());
    if (written.length > 0) kept[tag] = Object.fromEntries(written);
  }
  return kept;
}
