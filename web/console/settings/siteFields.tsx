import type { Site } from "../api/types";
import { TextAreaField, TextField, text } from "../ui/Form";

export function SiteFields({ site }: { site?: Site }) {
  return (
    <>
      <TextField label="Name" name="name" defaultValue={site?.name} required />
      <TextAreaField
        label="Allowed origins"
        name="origins"
        hint="Where the widget may run, one to a line. The subdomain or the port may be *, as in https://*.example.com."
        placeholder="https://www.example.com"
        defaultValue={site?.origins.join("\n")}
        spellCheck={false}
        required
      />
    </>
  );
}

export function readSiteFields(form: FormData) {
  return {
    name: text(form, "name"),
    origins: text(form, "origins")
      .split(/[\s,]+/)
      .filter(Boolean),
  };
}
