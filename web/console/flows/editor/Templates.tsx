import handoff from "../../../../examples/flows/handoff.json";
import orderLookup from "../../../../examples/flows/order-lookup.json";
import pageTools from "../../../../examples/flows/page-tools.json";
import siteGuide from "../../../../examples/flows/site-guide.json";
import { NodeIcon } from "../canvas/NodeIcon";
import { type Flow, withSetting } from "../model/flow";
import { readFlow } from "../model/layout";

const TEMPLATES = [
  {
    title: "AI with page tools",
    help: "A model answers, and calls the functions that the visitor's page declares.",
    icon: "ai_agent",
    file: pageTools,
  },
  {
    title: "AI site guide",
    help: "A model reads the visitor's page, points the way and clicks for them. It needs no code.",
    icon: "widget_tools",
    file: siteGuide,
  },
  {
    title: "Order lookup",
    help: "Asks for an order's number and looks it up in the page. It needs no model.",
    icon: "widget_function",
    file: orderLookup,
  },
  {
    title: "AI with handoff",
    help: "A model answers from your articles and the page, and passes the rest to a person.",
    icon: "handoff",
    file: handoff,
  },
];

export function Templates({ onPick }: { onPick: (flow: Flow) => void }) {
  return (
    <ul className="flow-templates">
      {TEMPLATES.map(({ title, help, icon, file }) => (
        <li key={title}>
          {/* `$schema` is a path that holds only beside the example. */}
          <button type="button" onClick={() => onPick(readFlow(withSetting(file, "$schema", undefined)))}>
            <NodeIcon type={icon} />
            <strong>{title}</strong>
            <span className="hint">{help}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
