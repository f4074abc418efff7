// The commands that a page pushes. A bad one is a warning in the browser console, never an exception in the page.

import type { SecondScript } from "../contract";
import { EVENT_NAME_CHARS, LOCALE_CHARS, MESSAGE_CHARS, PAGE_DATA_BYTES, UNSENT_ITEMS } from "../limits";
import { byteLength, describeError, isObject, longerThan, randomId, toJson } from "../text";
import { check } from "./declaration";
import { type Listener, listen } from "./listeners";
import type { Registry } from "./registry";
import { warn } from "./warn";

export type Target = {
  registry: Registry;
  /** The stand-in, and then the second script. */
  chat: Pick<SecondScript, "act" | "unsent">;
  setLocale(locale?: string): void;
};

function checkedText(value: unknown, what: string, chars: number) {
  check(typeof value === "string" && value.trim(), `it needs ${what}`);
  check(!longerThan(value, chars), `the limit for ${what} is ${chars} characters`);
  return value;
}

function dataJson(data: unknown) {
  const json = toJson(data);
  check(byteLength(json) <= PAGE_DATA_BYTES, `its data is over ${PAGE_DATA_BYTES} bytes`);
  return json;
}

function checkRoom(unsent: number) {
  check(unsent < UNSENT_ITEMS, `${UNSENT_ITEMS} messages and events are still unsent`);
}

function execute({ registry, chat, setLocale }: Target, verb: unknown, subject: unknown, payload: unknown) {
  if (verb === "on" || verb === "off") {
    check(typeof payload === "function", "it needs a function");
    return listen(String(subject), payload as Listener, verb === "on");
  }
  check(payload === undefined || Array.isArray(payload), "its arguments must be in an array");
  const [first, second]: unknown[] = payload ?? [];
  switch (`${verb} ${subject}`) {
    case "register function":
      check(payload, "it needs an array of functions");
      return registry.register(payload);
    case "define function":
      check(isObject(first), "it needs an object with a name");
      return registry.define(first, second);
    case "do chat:open":
      return chat.act(["open", true, true]);
    case "do chat:close":
      return chat.act(["open", false]);
    case "do message:send":
      checkRoom(chat.unsent());
      return chat.act(["message", randomId(), checkedText(first, "text", MESSAGE_CHARS)]);
    case "do event:send":
      checkRoom(chat.unsent());
      return chat.act(["event", randomId(), checkedText(first, "a name", EVENT_NAME_CHARS), dataJson(second)]);
    case "do session:reset":
      return chat.act(["reset"]);
    case "set user:token":
      check(first === null || (typeof first === "string" && first), "it needs a JWT, or null");
      return chat.act(["user", first ?? undefined]);
    case "set user:data":
      check(isObject(first), "it needs an object");
      return chat.act(["data", dataJson(first)]);
    case "set locale":
      return setLocale(first === null ? undefined : checkedText(first, "a language tag", LOCALE_CHARS));
    case "set launcher":
      check(first === "left" || first === "right" || first === "hidden", "it needs left, right or hidden");
      return chat.act(["launcher", first]);
    default:
      throw new Error("there is no such command");
  }
}

export function runCommand(target: Target, command: unknown) {
  if (!Array.isArray(command)) return warn('A command must be an array, such as ["do", "chat:open"].');
  const [verb, subject, payload] = command;
  try {
    execute(target, verb, subject, payload);
  } catch (error) {
    warn(`"${String(verb)} ${String(subject)}" was ignored: ${describeError(error)}.`);
  }
}
