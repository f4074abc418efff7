// Answers what the server asks before a ready-made function runs, and remembers what the visitor allowed each call.

import type { Answer, CallerKind, Frame, ToPage } from "../../widget/protocol";
import { manifestOf } from "../manifests";
import type { Asked, Runner } from "../runner";
import type { Grants } from "./grants";
import { chat } from "./link";
import type { Prompt, ShowPrompt } from "./prompt";

type OpenCall = {
  round: number;
  /** To that round. */
  answer?: Answer;
  mustAsk: boolean;
  isStopped?: boolean;
  /** Whose rules decide what the visitor is asked. For a call that a model proposed to a member, the AI's. */
  judgedAs?: CallerKind;
  grant?: string;
  /** What its latest plan would ask. */
  asked?: Asked;
  memory: { hasRegions?: boolean; allowed?: Asked };
  /** While it waits for the visitor. */
  prompt?: Prompt;
  deadline?: number;
};

export class Inquiries {
  /** In the order in which they came, which is also that of their prompts. */
  #calls = new Map<string, OpenCall>();
  #shown?: Prompt;
  #grants;
  #runner;
  #show;

  constructor(grants: Grants, runner: Runner, show: ShowPrompt) {
    this.#grants = grants;
    this.#runner = runner;
    this.#show = show;
    addEventListener("pagehide", () => this.forgetAll());
  }

  hear(frame: ToPage) {
    if (frame.type === "inquiry") this.#consider(frame);
    if (frame.type === "settled") this.#forget(frame.call);
    if (frame.type !== "entries") return;
    // A server that crashed sends no `settled`.
    for (const { call } of frame.entries) if (call && call.status !== "pending") this.#forget(call.id);
  }

  leaveFor(id: string) {
    const { grant, mustAsk = false, memory, isStopped, judgedAs } = this.#calls.get(id) ?? {};
    return { grant, mustAsk, memory, isStopped, judgedAs };
  }

  /** Stop is also a no to every call that is on its way. */
  stop() {
    for (const [id, call] of this.#calls) {
      call.isStopped = true;
      if (!call.answer) this.#answer(id, call, { kind: "stopped" });
    }
    this.#update();
  }

  forgetAll() {
    for (const id of this.#calls.keys()) this.#forget(id);
  }

  async #consider(frame: Frame<"inquiry">) {
    const { call: invocation, inquiry } = frame;
    const { id, caller, caller_name } = invocation;
    const call: OpenCall = this.#calls.get(id) ?? { round: 0, mustAsk: false, memory: {} };
    if (inquiry.round === call.round && call.answer) return this.#answer(id, call, call.answer);
    const leftMs = chat?.msLeft(invocation) ?? 0;
    if (inquiry.round <= call.round || leftMs <= 0) return;
    Object.assign(call, { round: inquiry.round, answer: undefined, mustAsk: inquiry.must_ask });
    call.grant = invocation.grant ?? undefined;
    this.#calls.set(id, call);

    if (call.isStopped || this.#grants.wasStopped(call.grant)) return this.#answer(id, call, { kind: "stopped" });
    if (inquiry.about === "needs") {
      const needs = await this.#needs(frame, call, AbortSignal.timeout(Math.ceil(leftMs)));
      return call.answer || this.#answer(id, call, needs);
    }
    const asked = inquiry.about === "question" ? call.asked : undefined;
    if (inquiry.about === "question" && !asked) return this.#answer(id, call, { kind: "needs_nothing" });
    const grant = !asked && this.#grants.justGivenTo(inquiry.holder);
    if (grant) return this.#answer(id, call, { kind: "granted", grant });

    const prompts = [...this.#calls.values()].map(({ prompt }) => prompt);
    const shared = asked ? undefined : prompts.find((prompt) => prompt?.holder === inquiry.holder && !prompt.asked);
    const author = { kind: caller, name: caller_name };
    call.prompt = shared ?? { holder: inquiry.holder, author, asked, isForView: invocation.name === "share_page" };
    call.deadline = setTimeout(() => this.#forget(id), leftMs);
    this.#update();
  }

  async #needs({ call: invocation }: Frame<"inquiry">, call: OpenCall, signal: AbortSignal): Promise<Answer> {
    const { name, arguments: input, caller } = invocation;
    const grant = this.#grants.has(call.grant) ? call.grant : undefined;
    if (manifestOf(name)?.grant && !grant) return { kind: "needs_grant" };
    call.judgedAs = caller;
    const { mustAsk, memory } = call;
    call.asked = await this.#runner.questionFor({ name, input, caller, signal, grant, mustAsk, memory });
    return { kind: call.asked ? "needs_question" : "needs_nothing" };
  }

  #decide(prompt: Prompt, allowed: boolean) {
    const { holder, author, asked } = prompt;
    let answer: Answer = { kind: allowed ? "allowed" : "declined" };
    if (allowed && !asked) answer = { kind: "granted", grant: this.#grants.give(holder, author) };
    // A no to a program also answers whatever else it has queued.
    const isFinal = !allowed && author.kind !== "member";
    for (const [id, call] of this.#calls) {
      if (call.prompt !== prompt && !(isFinal && call.prompt?.holder === holder)) continue;
      if (allowed) call.memory.allowed = asked;
      this.#answer(id, call, answer);
    }
    this.#update();
  }

  #answer(id: string, call: OpenCall, answer: Answer) {
    clearTimeout(call.deadline);
    call.answer = answer;
    call.prompt = undefined;
    chat?.send({ type: "answer", call: id, round: call.round, answer }, id);
  }

  #forget(id: string) {
    clearTimeout(this.#calls.get(id)?.deadline);
    if (this.#calls.delete(id)) this.#update();
  }

  /** One prompt at a time, and none is replaced while the visitor may be reading it. */
  #update() {
    const waiting = [...this.#calls.values()].flatMap(({ prompt }) => prompt ?? []);
    if (this.#shown && waiting.includes(this.#shown)) return;
    const [next] = waiting;
    this.#shown = next;
    this.#show(next, (allowed) => next && this.#decide(next, allowed));
  }
}
