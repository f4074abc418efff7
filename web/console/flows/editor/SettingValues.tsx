// Settings to read, and not to edit.

import { strings } from "../model/flow";
import { labelOf } from "../settings/Fields";

export function showSetting(name: string, value: unknown): string {
  const list = strings(value);
  if (list.length > 0 && list.length === (value as unknown[]).length) return list.join("\n");
  if (name === "allowed_functions" && (value === undefined || String(value) === "")) return "(all)";
  if (value === undefined) return "(the default)";
  if (value === "") return "(empty)";
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function SettingValues({ settings }: { settings: [name: string, value: unknown][] }) {
  return (
    <dl className="flow-values">
      {settings.map(([name, value]) => (
        <div key={name}>
          <dt>{labelOf(name)}</dt>
          <dd dir="auto">{showSetting(name, value)}</dd>
        </div>
      ))}
    </dl>
  );
}
