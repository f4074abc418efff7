import type { Fields } from "../editing/fields";
import { TextAreaField, TextField } from "../ui/Form";

type SiteValues = Record<"name" | "origins", string>;

export const SITE_LABELS = { name: "Name", origins: "Allowed origins" };

export function SiteFields({ text }: Fields<SiteValues>) {
  return (
    <>
      <TextField {...text("name")} required />
      <TextAreaField
        {...text("origins")}
        hint="Where the widget may run, one to a line. The subdomain or the port may be *, as in https://*.example.com."
        placeholder="https://www.example.com"
        spellCheck={false}
        required
      />
    </>
  );
}

export function writeSite({ name, origins }: SiteValues) {
  return { name, origins: origins.split(/[\s,]+/).filter(Boolean) };
}
