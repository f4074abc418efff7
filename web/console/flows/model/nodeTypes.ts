// How each type of node is presented. Its help and its settings come from the server's schema.

import {
  BookOpen,
  Bot,
  CircleHelp,
  Globe,
  Headset,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquareText,
  Play,
  Server,
  Split,
  SquareFunction,
  Tag,
  UserRoundPlus,
  Wrench,
} from "lucide-react";
import { own } from "../../ui/json";
import { type FlowNode, type Port, strings } from "./flow";
import { unfinishedOf } from "./unfinished";

export const CATEGORIES = {
  ai: "AI",
  conversation: "Conversation",
  action: "Actions",
  logic: "Triggers and logic",
};

export interface NodeType {
  label: string;
  category: keyof typeof CATEGORIES;
  icon: LucideIcon;
  /** The settings of a new one. */
  initial?: object;
  /** What its card says. */
  summary: (node: FlowNode) => unknown;
}

export const TRIGGERS = {
  message: "The visitor writes",
  conversation_started: "The chat is first opened",
  page_event: "The page sends an event",
};

export const NODE_TYPES: Record<string, NodeType> = {
  ai_agent: {
    label: "AI agent",
    category: "ai",
    icon: Bot,
    initial: { instructions: "Help the visitors of this site." },
    summary: (node) => node.instructions,
  },
  widget_tools: {
    label: "Widget tools",
    category: "ai",
    icon: Wrench,
    summary: (node) =>
      !unfinishedOf(node).has("allowed_functions") &&
      (strings(node.allowed_functions).join(", ") || "All of the page's functions"),
  },
  knowledge: { label: "Knowledge", category: "ai", icon: BookOpen, summary: () => "Searches the site's articles" },
  http_tool: {
    label: "HTTP tool",
    category: "ai",
    icon: Server,
    initial: {
      name: "find_order",
      description: "Finds one of the visitor's orders by its number.",
      parameters: { type: "object", properties: { number: { type: "string" } }, required: ["number"] },
    },
    summary: (node) => node.name,
  },
  handoff_tool: {
    label: "Handoff tool",
    category: "ai",
    icon: UserRoundPlus,
    summary: () => "Can ask for a person",
  },
  send_message: {
    label: "Send message",
    category: "conversation",
    icon: MessageSquareText,
    summary: (node) => node.text,
  },
  ask: { label: "Ask", category: "conversation", icon: MessageCircleQuestion, summary: (node) => node.text },
  handoff: {
    label: "Handoff",
    category: "conversation",
    icon: Headset,
    summary: (node) => node.text || "Passes the conversation to a person",
  },
  triage: {
    label: "Tags and priority",
    category: "conversation",
    icon: Tag,
    summary: ({ add_tags, remove_tags, priority }) =>
      [
        ...strings(add_tags).map((name) => `+${name}`),
        ...strings(remove_tags).map((name) => `−${name}`),
        ...(priority ? [`${priority} priority`] : []),
      ].join(", "),
  },
  widget_function: {
    label: "Widget Function",
    category: "action",
    icon: SquareFunction,
    summary: (node) => node.function,
  },
  http_request: {
    label: "HTTP request",
    category: "action",
    icon: Globe,
    summary: (node) => node.url && `${node.method ?? "GET"} ${node.url}`,
  },
  start: {
    label: "Start",
    category: "logic",
    icon: Play,
    initial: { on: "message" },
    summary(node) {
      if (node.words) return `The visitor mentions “${node.words}”`;
      return node.event ? `The page sends “${node.event}”` : own(TRIGGERS, String(node.on));
    },
  },
  condition: { label: "Condition", category: "logic", icon: Split, summary: (node) => node.if },
};

export function nodeType(type: string): NodeType {
  const known = own(NODE_TYPES, type) as NodeType | undefined;
  return known ?? { label: type, category: "logic", icon: CircleHelp, summary: () => "" };
}

export function portLabel(node: FlowNode, port: Port): string {
  if (port !== null) return port;
  if (node.type !== "ask") return "next";
  return strings(node.buttons).length > 0 ? "any other answer" : "the answer";
}
