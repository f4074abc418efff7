import { useQuery } from "@tanstack/react-query";
import { Plus, Tag, X } from "lucide-react";
import { useState } from "react";
import type { TagChanges } from "../api/types";
import { type Choice, Picker } from "../ui/Picker";
import { distinct, fold, TAG_CHARS, tagsQuery, tidy } from "./queries";

interface TagPickerProps {
  /** Whose tags are offered. */
  sites: string[];
  /** The tags that each of the conversations has. */
  held: string[][];
  onChange: (changes: TagChanges) => void;
  onClose: () => void;
}

/** Adds one tag to some conversations, or takes one off them. A name that is not in the list makes a new tag. */
export function TagPicker({ sites, held, onChange, onClose }: TagPickerProps) {
  const { data = [], error, isPending } = useQuery(tagsQuery(new Set(sites).size === 1 ? sites[0] : undefined));
  const [typed, setTyped] = useState("");
  const names = distinct([...data.filter(({ site }) => sites.includes(site)).map(({ name }) => name), ...held.flat()]);
  const isTyped = (name: string) => fold(name) === fold(typed);
  const holders = (name: string) => held.filter((tags) => tags.some((tag) => fold(tag) === fold(name))).length;

  const adding = (label: string): Choice => ({
    group: "Add a tag",
    label,
    icon: Tag,
    run: () => onChange({ add: [label] }),
  });
  const removing = (label: string): Choice => ({
    group: "Remove a tag",
    label,
    icon: X,
    run: () => onChange({ remove: [label] }),
  });
  const choices = [
    ...names.filter((name) => holders(name) < held.length).map(adding),
    ...names.filter((name) => holders(name) > 0).map(removing),
  ].toSorted((a, b) => Number(isTyped(b.label)) - Number(isTyped(a.label)));
  const problem = problemWith(typed);
  if (typed && !problem && !names.some(isTyped)) {
    // Until the list has come, nobody knows whether it is new.
    choices.push({ ...adding(typed), group: isPending ? "Add a tag" : "New tag", icon: Plus, found: true });
  }
  return (
    <Picker
      label="Tags"
      placeholder="Find a tag, or type a new one…"
      choices={choices}
      empty={problem ?? error?.message ?? (isPending ? "Loading…" : "Type a name, such as billing, to make a tag.")}
      onQuery={(query) => setTyped(tidy(query))}
      onClose={onClose}
    />
  );
}

function problemWith(name: string): string | undefined {
  if (name.includes(",")) return "Add one tag at a time. A name cannot have a comma.";
  return [...name].length > TAG_CHARS ? `A tag's name may have at most ${TAG_CHARS} characters.` : undefined;
}
