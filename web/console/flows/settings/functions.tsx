// The settings that name a page's functions. They offer what the site's pages were seen to declare, and take any name.

import { useId, useState } from "react";
import type { FunctionReport, Manifest, Site } from "../../api/types";
import { Choices } from "../../catalogue/Choices";
import { mayCall } from "../../catalogue/standing";
import { Button } from "../../ui/Button";
import { isObject } from "../../ui/json";
import { isPlainEnter } from "../../ui/keys";
import { strings } from "../model/flow";
import { Frame, Json, Line, type SettingProps } from "./controls";

export interface Catalogue {
  site: Site;
  functions: FunctionReport[];
}

const NONE_SEEN = "No function has been seen yet. Open the chat on your site, and its functions are offered here.";

export function manifestOf({ functions }: Catalogue, name: unknown): Manifest | undefined {
  const report = functions.find((report) => report.name === name);
  return report?.policy.pinned ?? report?.manifest ?? undefined;
}

export function FunctionName({ catalogue, ...setting }: SettingProps & { catalogue: Catalogue }) {
  const list = useId();
  const seen = catalogue.functions.filter(({ manifest }) => manifest);
  const about = seen.length > 0 ? manifestOf(catalogue, setting.value)?.description : NONE_SEEN;
  return (
    <>
      <Line
        {...setting}
        schema={{ ...setting.schema, description: about || setting.schema.description }}
        code
        list={list}
      />
      <datalist id={list}>
        {seen.map((report) => (
          <option key={report.name} value={report.name}>
            {mayCall(catalogue.site, report, "flow") ? report.manifest?.description.slice(0, 80) : "Not open to flows"}
          </option>
        ))}
      </datalist>
    </>
  );
}

export function Arguments({ manifest, ...setting }: SettingProps & { manifest: Manifest | undefined }) {
  const given = isObject(setting.value) ? setting.value : {};
  const { properties, required } = manifest?.parameters ?? {};
  const missing = Object.keys(isObject(properties) ? properties : {}).filter((name) => !Object.hasOwn(given, name));
  return (
    <Json {...setting}>
      {missing.length > 0 && (
        <fieldset className="flow-chips" aria-label="Parameters to add">
          {missing.slice(0, 24).map((name) => (
            <button key={name} type="button" onClick={() => setting.onChange({ ...given, [name]: "" })}>
              + {name} {strings(required).includes(name) && "(required)"}
            </button>
          ))}
        </fieldset>
      )}
    </Json>
  );
}

export function AllowedFunctions({
  catalogue: { site, functions },
  ...setting
}: SettingProps & { catalogue: Catalogue }) {
  const [typed, setTyped] = useState("");
  const allowed = strings(setting.value);
  const seen = functions.filter(({ manifest }) => manifest);
  const options = [
    ...[...new Set(allowed)]
      .filter((name) => !seen.some((report) => report.name === name))
      .map((name) => ({ value: name, label: name, note: "not seen on any page" })),
    ...seen
      .map((report) => ({ name: report.name, open: mayCall(site, report, "ai") }))
      .toSorted((a, b) => Number(b.open) - Number(a.open))
      .map(({ name, open }) => ({ value: name, label: name, note: open ? undefined : "not open to the AI" })),
  ];

  function add() {
    if (typed.trim() !== "") setting.onChange([...new Set([...allowed, typed.trim()])]);
    setTyped("");
  }

  return (
    <Frame {...setting} group>
      {() => (
        <>
          {seen.length === 0 && <p className="hint">{NONE_SEEN}</p>}
          {options.length > 0 && (
            <Choices label="Declared functions" options={options} chosen={allowed} onChange={setting.onChange} />
          )}
          <div className="flow-row">
            <input
              className="input"
              aria-label="Another function's name"
              placeholder="Another name"
              spellCheck={false}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
              onKeyDown={(event) => isPlainEnter(event) && add()}
            />
            <Button onClick={add}>Add</Button>
          </div>
        </>
      )}
    </Frame>
  );
}
