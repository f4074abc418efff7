import { Button } from "../../ui/Button";
import { own } from "../../ui/json";
import { type Flow, ONLY_ON } from "../model/flow";
import type { Issue } from "../model/issues";
import { TRIGGERS } from "../model/nodeTypes";
import { UNFINISHED, unfinishedOf } from "../model/unfinished";
import type { SettingsSchema } from "../queries";
import { Choice, Count, Errors, Flag, Json, Line, Lines, type SettingProps } from "./controls";
import { AllowedFunctions, Arguments, type Catalogue, FunctionName, manifestOf } from "./functions";
import { Buttons, Headers } from "./lists";
import { PriorityChoice, TagList } from "./triage";

const LABELS: Record<string, string> = {
  on: "Starts when",
  event: "Event name",
  words: "Only with one of these words",
  if: "Condition",
  url: "URL",
  expect: "The answer must be",
  save_as: "Save as",
  needs_approval: "A member must approve each call",
  timeout_s: "Timeout in seconds",
  max_steps: "Most steps",
  max_output_tokens: "Most output tokens",
  history_chars: "History in characters",
  carry_on_when_unavailable: "Carry on when nobody is available",
};

export function labelOf(setting: string): string {
  return (
    (own(LABELS, setting) as string | undefined) ??
    setting.charAt(0).toUpperCase() + setting.slice(1).replaceAll("_", " ")
  );
}

const BUILT_IN = ["message", "visitor.label", "visitor.user.name", "page.url", "site.name"];

/** What a template in this flow may find a value in. */
function variablesOf({ nodes }: Flow): string[] {
  const has = (...types: string[]) => nodes.some(({ type }) => types.includes(type));
  const saved = nodes.map(({ save_as }) => save_as).filter((name) => typeof name === "string");
  return [
    ...new Set([
      ...saved,
      ...BUILT_IN,
      ...(has("widget_function", "http_request") ? ["error.message"] : []),
      ...(has("handoff") ? ["team.back_at"] : []),
      ...(nodes.some(({ on }) => on === "page_event") ? ["event.name", "event.data"] : []),
    ]),
  ];
}

export interface Surroundings extends Catalogue {
  flow: Flow;
  /** The names of the server's secrets. */
  secrets: string[];
}

interface FieldsProps {
  /** A node, or the flow. */
  settings: Record<string, unknown>;
  schema: SettingsSchema | undefined;
  /** Those that are not for the form. */
  skip: string[];
  issues: Issue[];
  surroundings: Surroundings;
  onChange: (name: string, value: unknown) => void;
}

/** The settings that `Fields` shows, with their problems beside them. */
export function fieldNames({ settings, schema, skip }: Pick<FieldsProps, "settings" | "schema" | "skip">): string[] {
  const applies = (name: string) => !own(ONLY_ON, name) || own(ONLY_ON, name) === settings.on || name in settings;
  const hidden = unfinishedOf(settings).size > 0 ? [...skip, UNFINISHED] : skip;
  return Object.keys({ ...schema?.properties, ...settings }).filter((name) => !hidden.includes(name) && applies(name));
}

/** A form for whatever the server's schema lists, so a new setting needs no change here. */
export function Fields({ settings, schema, skip, issues, surroundings, onChange }: FieldsProps) {
  return fieldNames({ settings, schema, skip }).map((name) => {
    const errors = issues.filter(({ field }) => field === name).map(({ message }) => message);
    const described = schema && Object.hasOwn(schema.properties, name) && schema.properties[name];
    if (!described) {
      return (
        <div className="field" key={name}>
          <Errors errors={errors} />
          <Button small onClick={() => onChange(name, undefined)}>
            <span className="truncate">Remove “{name}”</span>
          </Button>
        </div>
      );
    }
    const setting: SettingProps = {
      label: labelOf(name),
      schema: described,
      isOptional: (described.default ?? null) === null && !schema.required?.includes(name),
      value: unfinishedOf(settings).get(name) ?? own(settings, name),
      errors,
      onChange: (value) => onChange(name, value),
    };
    return <Field key={name} name={name} setting={setting} settings={settings} surroundings={surroundings} />;
  });
}

type FieldProps = Pick<FieldsProps, "settings" | "surroundings"> & { name: string; setting: SettingProps };

function Field({ name, setting, settings, surroundings }: FieldProps) {
  const { schema } = setting;
  switch (name) {
    case "on":
      return <Choice {...setting} labels={TRIGGERS} />;
    case "expect":
      return <Choice {...setting} labels={{ text: "Any text", number: "A number" }} />;
    case "buttons":
      return <Buttons {...setting} />;
    case "add_tags":
    case "remove_tags":
      return <TagList {...setting} site={surroundings.site.key} />;
    case "priority":
      return <PriorityChoice {...setting} />;
    case "headers": {
      const secrets = surroundings.secrets.map((secret) => `\`${secret}\``).join(", ") || "none";
      const description = `${schema.description} Secrets, from Settings: ${secrets}.`;
      return <Headers {...setting} schema={{ ...schema, description }} />;
    }
    case "function":
      return <FunctionName {...setting} catalogue={surroundings} />;
    case "arguments":
      return <Arguments {...setting} manifest={manifestOf(surroundings, settings.function)} />;
    case "allowed_functions":
      return <AllowedFunctions {...setting} catalogue={surroundings} />;
    case "if":
    case "name":
    case "url":
    case "event":
    case "save_as":
      return <Line {...setting} code />;
    case "words":
    case "display_name":
      return <Line {...setting} />;
  }
  if (schema.enum) return <Choice {...setting} />;
  if (schema.type === "integer") return <Count {...setting} />;
  if (schema.type === "boolean") return <Flag {...setting} />;
  if (schema.type !== "string") return <Json {...setting} />;
  const isTemplate = schema.description?.includes("template");
  return <Lines {...setting} variables={isTemplate ? variablesOf(surroundings.flow) : undefined} />;
}
