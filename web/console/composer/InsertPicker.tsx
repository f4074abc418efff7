import { useQuery } from "@tanstack/react-query";
import { BookOpen, Zap } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { cannedRepliesQuery, passagesQuery } from "../api/replies";
import type { Passage } from "../api/types";
import { type Choice, Picker } from "../ui/Picker";
import { useSettled } from "../ui/words";

interface InsertProps {
  site: string;
  onInsert: (text: string) => void;
  onClose: () => void;
}

/** Finds a canned reply, or a passage of an article, to put in the composer. */
export function InsertPicker({ site, onInsert, onClose }: InsertProps) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed);
  const replies = useQuery(cannedRepliesQuery(site));
  const passages = useQuery(passagesQuery(site, query));
  const settled = query === typed.trim();

  const choices: Choice[] = [
    ...(replies.data ?? []).map(({ id, name, text }) => ({
      id,
      group: "Canned replies",
      icon: Zap,
      label: name,
      detail: text,
      run: () => onInsert(text),
    })),
    ...((settled && passages.data?.items) || []).map((passage, index) => ({
      id: String(index),
      group: "Articles",
      icon: BookOpen,
      label: [...new Set([passage.article.title, passage.heading])].filter(Boolean).join(" › "),
      detail: passage.text,
      found: true,
      run: () => onInsert(quote(passage)),
    })),
  ];

  function empty() {
    const error = replies.error ?? passages.error;
    if (error) return error.message;
    if (!settled || replies.isLoading || passages.isLoading) return "Searching…";
    if (query) return "No canned reply or article matches.";
    return (
      <>
        Type to search the articles, or <Link href={`/sites/${site}/replies`}>write a canned reply</Link>.
      </>
    );
  }

  return (
    <Picker
      label="Insert"
      placeholder="Search canned replies and articles…"
      choices={choices}
      empty={empty()}
      onQuery={setTyped}
      onClose={onClose}
    />
  );
}

function quote({ text, article }: Passage): string {
  return article.url ? `${text}\n\n${article.url}` : text;
}
