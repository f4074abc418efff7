import "./settings.css";
import { CircleCheck, Copy, Trash2 } from "lucide-react";
import { Prose } from "../../catalogue/Prose";
import { Button } from "../../ui/Button";
import { own } from "../../ui/json";
import { NodeIcon } from "../canvas/NodeIcon";
import type { Editing } from "../editor/useEditing";
import { type FlowNode, findNode, setSetting, withSetting } from "../model/flow";
import type { Issue } from "../model/issues";
import { nodeType } from "../model/nodeTypes";
import type { FlowSchema, SettingsSchema } from "../queries";
import { Connections, MoreExtensions } from "./Connections";
import { Frame, useTyped } from "./controls";
import { Fields, fieldNames, type Surroundings } from "./Fields";
import { IssueList } from "./IssueList";

interface PanelProps {
  schema: FlowSchema;
  issues: Issue[];
  /** Whether all who look for issues have seen the draft as it stands. */
  isChecked: boolean;
  surroundings: Surroundings;
  editing: Editing;
}

/** The selected node's form, or else the flow's own. */
export function SettingsPanel(props: PanelProps) {
  const { nodes } = props.surroundings.flow;
  const { selection } = props.editing;
  const index = selection.length === 1 ? nodes.findIndex(({ id }) => id === selection[0]) : -1;
  const node = nodes[index];
  // Not keyed by id, which changes as it is typed.
  return node ? <NodeSettings key={index} node={node} {...props} /> : <FlowSettings {...props} />;
}

function NodeSettings({
  node,
  schema: { $defs },
  issues: all,
  surroundings,
  editing,
}: PanelProps & { node: FlowNode }) {
  const { flow } = surroundings;
  const { edit, add } = editing;
  const { label } = nodeType(node.type);
  const schema = own($defs, node.type) as SettingsSchema | undefined;
  const form = { settings: node, schema, skip: ["id", "type", "position"] };
  const issues = all.filter(({ nodes }) => nodes.includes(node.id));
  const isOnField = ({ tone, field }: Issue) => tone === "danger" && fieldNames(form).includes(field ?? "");

  const id = useTyped(node.id, (text) => {
    const id = text.trim();
    if (id === "") throw new Error("It cannot be empty.");
    if (id !== node.id && findNode(flow, id)) throw new Error("Another node has this name.");
    editing.rename(node.id, id);
    return id;
  });

  return (
    <section className="form flow-settings" aria-label={`${label} settings`}>
      <header>
        <NodeIcon type={node.type} />
        <h2 className="truncate">{label}</h2>
        <Button look="quiet" small icon={Copy} aria-label="Duplicate node" onClick={editing.duplicate} />
        <Button look="quiet" small icon={Trash2} aria-label="Delete node" onClick={editing.remove} />
        <p className="hint">
          <Prose text={schema?.description ?? ""} />
        </p>
      </header>
      <IssueList issues={issues.filter((issue) => !isOnField(issue))} edit={edit} />
      {node.type === "ai_agent" && <MoreExtensions flow={flow} node={node} onAdd={add} />}
      <Fields
        {...form}
        issues={issues.filter(isOnField)}
        surroundings={surroundings}
        onChange={(name, value) =>
          edit((flow) => setSetting(flow, node.id, name, value), typingIn(`${node.id} ${name}`))
        }
      />
      <Connections flow={flow} node={node} edit={edit} onAdd={add} />
      <Frame label="Node name" schema={{ description: "For you, and for traces." }} errors={id.errors}>
        {(control) => <input {...control} {...id.input} className="input mono" maxLength={64} spellCheck={false} />}
      </Frame>
    </section>
  );
}

/** Keystrokes are undone together, and presses one by one. */
function typingIn(setting: string): string | undefined {
  return document.activeElement?.matches("textarea, input:not([type=checkbox])") ? setting : undefined;
}

function FlowSettings({ schema, issues, isChecked, surroundings, editing: { edit, open } }: PanelProps) {
  const form = { settings: surroundings.flow, schema, skip: ["$schema", "version", "nodes", "edges"] };
  const isOwn = ({ tone, nodes, field }: Issue) =>
    tone === "danger" && nodes.length === 0 && fieldNames(form).includes(field ?? "");
  return (
    <section className="form flow-settings" aria-label="Flow settings">
      <header>
        <h2>This flow</h2>
        <p className="hint">Select a node to edit it.</p>
      </header>
      {isChecked && issues.length === 0 && (
        <p className="flow-well">
          <CircleCheck /> Nothing looks wrong.
        </p>
      )}
      {/* An empty flow lacks a start, but nobody has made a mistake yet. */}
      {surroundings.flow.nodes.length > 0 && (
        <IssueList issues={issues.filter((issue) => !isOwn(issue))} edit={edit} onOpen={open} />
      )}
      <Fields
        {...form}
        issues={issues.filter(isOwn)}
        surroundings={surroundings}
        onChange={(name, value) => edit((flow) => withSetting(flow, name, value), typingIn(name))}
      />
    </section>
  );
}
