// What the admin is pointing at, and the commands that act on it. The canvas, the forms and the keyboard share them.

import { useState } from "react";
import { useSearchParams } from "wouter";
import type { Draft } from "../model/draft";
import { type Flow, findNode, remove, rename } from "../model/flow";
import { useKept } from "../model/kept";
import { type Anchor, addNode, duplicate, tidy } from "../model/layout";

export const PANELS = { settings: "Settings", test: "Test", history: "History" };

const panels = new WeakMap<Draft, keyof typeof PANELS>();

export type Editing = ReturnType<typeof useEditing>;

export function useEditing(draft: Draft) {
  const { edit } = draft;
  const linked = useSearchParams()[0].get("node");
  const [selection, select] = useState(linked === null ? [] : [linked]);
  const [panel, setPanel] = useKept(panels, draft, (last) => (linked === null && last) || "settings");
  /** Where the node goes that is being picked from the palette. */
  const [adding, setAdding] = useState<Anchor>();
  const [fitKey, setFitKey] = useState(0);
  const fit = () => setFitKey((key) => key + 1);

  function open(node?: string) {
    select(node === undefined ? [] : [node]);
    setPanel("settings");
  }

  function replace(change: (flow: Flow) => Flow) {
    edit(change);
    open();
    fit();
  }

  return {
    edit,
    selection,
    select,
    panel,
    setPanel,
    adding,
    fitKey,
    open,
    replace,
    stopAdding: () => setAdding(undefined),

    /** Without a type, the palette opens. Without an anchor, the node follows the selected one. */
    add(anchor: Anchor = { node: selection[0] }, type?: string) {
      setAdding(type ? undefined : anchor);
      if (!type) return;
      open(edit((flow) => addNode(flow, type, anchor)).nodes.at(-1)?.id);
      if (!anchor.at) fit();
    },

    remove() {
      edit((flow) => remove(flow, selection));
      select([]);
    },

    duplicate() {
      const before = draft.state.flow;
      const nodes = selection.flatMap((id) => findNode(before, id) ?? []);
      const copies = edit((flow) => duplicate(flow, nodes)).nodes.slice(before.nodes.length);
      select(copies.map(({ id }) => id));
      fit();
    },

    rename(before: string, after: string) {
      edit((flow) => rename(flow, before, after), "rename");
      select([after]);
    },

    tidy: () => replace(tidy),
  };
}
