// The widget's command queue. It takes commands before the script has loaded, and runs them in order afterwards.

export type CallerKind = "member" | "api" | "ai" | "flow";

export type Command =
  | ["do", "chat:open" | "chat:close" | "session:reset"]
  | ["do", "message:send", [text: string]]
  | ["do", "event:send", [name: string, data?: unknown]]
  | ["set", "user:token", [jwt: string | null]]
  | ["set", "user:data", [data: object]]
  | ["set", "locale", [tag: string | null]]
  | ["set", "launcher", ["left" | "right" | "hidden"]];

/** What each event's listener gets. */
export interface Events {
  ready: [];
  "chat:opened": [];
  "chat:closed": [];
  message: [
    { text: string; author: { kind: CallerKind | "visitor" | "system"; name: string | null }; createdAt: string },
  ];
  unread: [count: number];
  call: [{ id: string; name: string; arguments: unknown; caller: CallerKind; status: "ok" | "error" }];
  "token:expired": [];
}

export const inBrowser = () => typeof document !== "undefined";

/** A server keeps nothing: its one queue would mix the commands of all its visitors. */
export function enqueue(command: unknown[]) {
  if (!inBrowser()) return;
  const globals = window as { $connect?: unknown[] };
  globals.$connect ??= [];
  globals.$connect.push(command);
}

/** Sends the widget a command, such as `["do", "chat:open"]`. */
export function push(command: Command): void {
  enqueue(command);
}

/** Adds a listener, and returns a function that removes it. */
export function on<Name extends keyof Events>(event: Name, listener: (...payload: Events[Name]) => void): () => void {
  // The widget holds a listener once, so two subscriptions of one function would otherwise end together.
  const own = (...payload: Events[Name]) => listener(...payload);
  enqueue(["on", event, own]);
  return () => enqueue(["off", event, own]);
}
