import "./their-page.css";
import { useState } from "react";
import type { Conversation } from "../api/types";
import { useVisible } from "../ui/attention";
import { useInView } from "../ui/inView";
import { Segmented } from "../ui/Segmented";
import { LiveView } from "../view/LiveView";
import type { Watching } from "../view/useWatching";
import type { Access } from "./access";
import { Outline } from "./Outline";

const FORMS = { copy: "Live copy", outline: "Outline" };

interface TheirPageProps {
  conversation: Conversation;
  access: Access;
  watching: Watching;
}

/** The visitor's page, as a live copy or as an outline. */
export function TheirPage({ conversation, access: { page, offered }, access, watching }: TheirPageProps) {
  const [section, inView] = useInView();
  const inSight = useVisible() && inView;
  const hasCopy = offered.has("share_page") || watching.isOn;
  // A member who has a grant, and does not watch, has been using the outline.
  const startsAsCopy = watching.isOn || watching.isAsking || (hasCopy && !(access.grant && offered.has("read_page")));
  // It stays as it is between two pages, when nothing is offered.
  const [form, setForm] = useState<keyof typeof FORMS>(startsAsCopy ? "copy" : "outline");
  const otherIsOffered = form === "copy" ? offered.has("read_page") : hasCopy;
  return (
    <section className="their-page" aria-labelledby="their-page" ref={section}>
      <h2 id="their-page" className="visually-hidden">
        Their page
      </h2>
      <header>
        <div>
          <p className="truncate" title={page?.title}>
            {page && (page.title || "Untitled page")}
          </p>
          <p className="hint truncate" title={page?.url}>
            {page?.url}
          </p>
        </div>
        {otherIsOffered && <Segmented label="Show their page as" options={FORMS} value={form} onChange={setForm} />}
      </header>
      {form === "copy" ? (
        <LiveView conversation={conversation} access={access} watching={watching} />
      ) : (
        <Outline conversation={conversation} access={access} inSight={inSight} />
      )}
    </section>
  );
}
