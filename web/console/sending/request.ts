import { cache, refresh } from "../api/cache";
import { api, body, isRefusal } from "../api/client";
import type { Call, Conversation } from "../api/types";
import { refreshCall } from "../calls/approvals";
import { callQuery } from "../calls/queries";
import { conversationQuery } from "../inbox/queries";
import type { Act } from "./act";
import { argumentsOf } from "./store";

/** One try of an act, which is safe to repeat. It returns what the act has become. */
export async function request(act: Act, signal: AbortSignal): Promise<Partial<Act>> {
  const { id, conversation, deed, seen } = act;
  const params = { path: { id: conversation }, header: { "Idempotency-Key": id } };
  const guarded = { ...params, query: { seen } };
  try {
    switch (deed.kind) {
      case "message": {
        const message = {
          text: deed.text,
          note: deed.note,
          attachments: deed.files.map(({ id }) => id),
          client_id: id,
        };
        await body(api.POST("/conversations/{id}/messages", { params: { path: params.path }, body: message, signal }));
        break;
      }
      case "call": {
        const asked = { name: deed.name, arguments: argumentsOf(act), wait: false, suggested: !!deed.suggestion };
        const call = await body(api.POST("/conversations/{id}/calls", { params, body: asked, signal }));
        // Only this answer has what is wrong with a sensitive call's arguments.
        if (call.status === "refused") cache.setQueryData(callQuery(conversation, call.id).queryKey, call);
        return { state: "running", call: call.id };
      }
      case "approve":
      case "deny":
      case "cancel":
        await decide(act, deed.call, signal);
        break;
      case "assign": {
        const assignment = { member: deed.member, from: deed.ifStill };
        show(await body(api.POST("/conversations/{id}/assign", { params, body: assignment, signal })));
        break;
      }
      case "tags": {
        const changes = { add: deed.add, remove: deed.remove };
        show(await body(api.PATCH("/conversations/{id}/tags", { params, body: changes, signal })));
        break;
      }
      case "priority": {
        const priority = { priority: deed.priority, from: deed.ifStill };
        show(await body(api.PUT("/conversations/{id}/priority", { params, body: priority, signal })));
        break;
      }
      case "snooze": {
        const until = { until: deed.until };
        show(await body(api.POST("/conversations/{id}/snooze", { params: guarded, body: until, signal })));
        break;
      }
      case "resolve":
        show(await body(api.POST("/conversations/{id}/resolve", { params: guarded, signal })));
        break;
      default:
        show(await body(api.POST(`/conversations/{id}/${deed.kind}`, { params, signal })));
    }
    return { state: "done" };
  } catch (error) {
    if (deed.kind !== "message" || !isRefusal(error) || error.code !== "idempotency_key_reused") throw error;
    return { state: "failed", problem: "It had already arrived as it was before you edited it." };
  } finally {
    for (const key of [["conversation", conversation], ["entries", conversation], ["conversations"]]) refresh(key);
  }
}

/** Without this, the old button would be back until the next read. */
function show(changed: Conversation) {
  cache.setQueryData(conversationQuery(changed.id).queryKey, (known) =>
    known && known.revision < changed.revision ? changed : known,
  );
}

async function decide(act: Act, id: string, signal: AbortSignal) {
  const options = { params: { path: { id } }, signal };
  const { kind } = act.deed;
  try {
    if (kind === "cancel") await body(api.POST("/calls/{id}/cancel", options));
    else await body(api.POST("/calls/{id}/approval", { ...options, body: { approved: kind === "approve" } }));
  } catch (error) {
    // "It no longer waits" is also the answer when an earlier try is the reason.
    if (!isRefusal(error) || error.status !== 409) throw error;
    if (!isAsWanted(await body(api.GET("/calls/{id}", options)), act)) throw error;
  } finally {
    refreshCall(act);
  }
}

function isAsWanted({ status, approval }: Call, { deed, member }: Act): boolean {
  if (deed.kind === "cancel") return status === "refused";
  return approval?.decision?.member.id === member && approval.decision.approved === (deed.kind === "approve");
}
