// Runs handlers: at most once per call, never after the deadline, and only with the visitor's consent where it is due.

import { msLeft } from "./clock";
import type { Callable, Functions } from "./contract";
import { emit, warn } from "./events";
import { ERROR_MESSAGE_CHARS, RESULT_BYTES } from "./limits";
import type { Frame, Invocation, PageOutcome } from "./protocol";
import { byteLength, cut, describeError, toJson } from "./text";

export type Prompt = { invocation: Invocation; sentence?: string; allowed?: boolean };
export type Answer = Frame<"result" | "consent">;

type OpenCall = { controller: AbortController; prompt?: Prompt; answer?: Answer; timer?: number };

/** A handler that leaves less than this share of its time is warned of, as by the server's doctor. */
const SPARE_SHARE = 0.2;

const errorText = (error: unknown) => cut(describeError(error), ERROR_MESSAGE_CHARS);

function outcomeOf(value: unknown): PageOutcome {
  try {
    const json = toJson(value);
    const bytes = byteLength(json);
    return bytes > RESULT_BYTES ? { kind: "too_large", bytes } : { kind: "returned", json };
  } catch (error) {
    return { kind: "not_serializable", message: errorText(error) };
  }
}

function sentenceFor({ confirm }: Callable, { name, arguments: args }: Invocation) {
  try {
    const sentence: unknown = typeof confirm === "function" ? confirm(structuredClone(args)) : confirm;
    if (typeof sentence === "string") return sentence;
  } catch (error) {
    warn(`The confirm of "${name}" failed: ${describeError(error)}`);
  }
}

function mayRun({ manifest }: Callable, { name, arguments: args }: Invocation, prompt?: Prompt) {
  if (!prompt) return !manifest.confirm;
  return prompt.allowed && prompt.invocation.name === name && toJson(prompt.invocation.arguments) === toJson(args);
}

/** Call what it returns when the handler ends, or with the event that aborts it first. */
function speedJudge(invocation: Invocation) {
  const spareMs = msLeft(invocation) * SPARE_SHARE;
  return (aborted?: Event) => {
    const leftMs = msLeft(invocation);
    if (leftMs >= spareMs) return;
    const what = aborted || leftMs <= 0 ? "timed out" : "came close to its timeout";
    warn(`"${invocation.name}" ${what}. Return at once, and report the outcome later with event:send.`);
  };
}

export class Calls {
  anyRan = false;
  /** Ids that must never run (again). */
  #spent = new Set<string>();
  #open = new Map<string, OpenCall>();
  #registry;
  #send;
  #changed;

  constructor(registry: Functions, send: (answer: Answer) => void, changed: () => void) {
    this.#registry = registry;
    this.#send = send;
    this.#changed = changed;
  }

  /** What the visitor has yet to allow or decline. */
  prompts() {
    return [...this.#open.values()].flatMap(({ prompt, answer }) => (prompt && !answer ? prompt : []));
  }

  /** Returns whether this made a new prompt. */
  ask(invocation: Invocation) {
    const { id, name, version } = invocation;
    if (this.#spent.has(id) || this.#open.has(id)) return this.#repeat(id);
    if (msLeft(invocation) <= 0) return;
    const call = this.#begin(id);
    const target = this.#registry.find(name, version);
    if (!target) return this.#answer({ type: "result", call: id, outcome: { kind: "withdrawn" } });
    call.prompt = { invocation, sentence: sentenceFor(target, invocation) };
    call.timer = setTimeout(() => call.answer || this.settle(id), msLeft(invocation));
    return true;
  }

  consent(prompt: Prompt, allowed: boolean) {
    prompt.allowed = allowed;
    this.#answer({ type: "consent", call: prompt.invocation.id, allowed });
  }

  async run(invocation: Invocation) {
    const { id, name, version, caller } = invocation;
    if (this.#spent.has(id)) return this.#repeat(id);
    const target = this.#registry.find(name, version);
    if (msLeft(invocation) <= 0) return;
    this.#spent.add(id);
    const { prompt } = this.#open.get(id) ?? {};
    const call = this.#begin(id);
    if (!target || !mayRun(target, invocation, prompt)) {
      return this.#answer({ type: "result", call: id, outcome: { kind: "withdrawn" } });
    }

    this.anyRan = true;
    const { signal } = call.controller;
    call.timer = setTimeout(() => call.controller.abort(), msLeft(invocation));
    const judgeSpeed = speedJudge(invocation);
    signal.addEventListener("abort", judgeSpeed);
    let outcome: PageOutcome;
    try {
      outcome = outcomeOf(await target.handler(structuredClone(invocation.arguments), { callId: id, caller, signal }));
    } catch (error) {
      outcome = { kind: "threw", message: errorText(error) };
    }
    signal.removeEventListener("abort", judgeSpeed);
    if (!signal.aborted) judgeSpeed();
    // A throw that the deadline caused says nothing of what was done, so that call is left to time out.
    if (!signal.aborted || outcome.kind !== "threw") this.#answer({ type: "result", call: id, outcome });
    const status = outcome.kind === "returned" ? "ok" : "error";
    emit("call", { id, name, arguments: invocation.arguments, caller, status });
  }

  settle(id: string) {
    const call = this.#open.get(id);
    this.#spent.add(id);
    this.#open.delete(id);
    clearTimeout(call?.timer);
    call?.controller.abort();
    this.#changed();
  }

  /** For a page id that has ended: whatever its handlers still return goes nowhere. */
  settleAll() {
    for (const id of this.#open.keys()) this.settle(id);
  }

  /** What the server has yet to acknowledge. */
  answers() {
    return [...this.#open.values()].flatMap(({ answer }) => answer ?? []);
  }

  #begin(id: string) {
    clearTimeout(this.#open.get(id)?.timer);
    const call: OpenCall = { controller: new AbortController() };
    this.#open.set(id, call);
    return call;
  }

  #answer(answer: Answer) {
    const call = this.#open.get(answer.call);
    if (call) call.answer = answer;
    this.#repeat(answer.call);
    this.#changed();
  }

  #repeat(id: string) {
    const answer = this.#open.get(id)?.answer;
    if (answer) this.#send(answer);
  }
}
