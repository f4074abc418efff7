// The second script of the ready-made functions: all that reads the page, acts on it, or asks the visitor.

import type { ChatLink } from "../widget/contract";
import { bar } from "./consent/bar";
import { Grants } from "./consent/grants";
import { Inquiries } from "./consent/inquiries";
import { chat, connectTo } from "./consent/link";
import { prompts } from "./consent/prompt";
import { grantsKeyOf, type Start } from "./contract";
import { Runner } from "./runner";
import { Views } from "./views";

export const start: Start = (server, site) => {
  const regionsUrl = new URL(`widget/sites/${encodeURIComponent(site)}/regions`, server);
  const runner = new Runner(regionsUrl, (grant, signal) => views.allow(grant, signal));
  const grants: Grants = new Grants(grantsKeyOf(site), () => {
    runner.abortUnless((grant) => grants.has(grant));
    views.review();
    showHelpers();
  });
  const showHelpers = () =>
    drawBar(grants.holders().map(({ id, author }) => ({ author, isWatching: views.isWatching(id) })));
  const views: Views = new Views(server, regionsUrl, grants, showHelpers);
  const inquiries = new Inquiries(grants, runner, prompts());
  const drawBar = bar(() => {
    runner.abortAll();
    grants.endAll("stopped");
    inquiries.stop();
  });

  return {
    see(...link: ChatLink) {
      const before = chat?.visitor;
      connectTo(...link);
      if (before !== undefined && before !== chat?.visitor) inquiries.forgetAll();
      grants.review();
    },
    hear(frame) {
      grants.hear(frame);
      inquiries.hear(frame);
      views.hear(frame);
    },
    run(name, input, { callId, caller, signal }) {
      const { isStopped, judgedAs = caller, ...leave } = inquiries.leaveFor(callId);
      if (isStopped) throw new Error("The visitor pressed Stop, so nothing was done.");
      return runner.run({ name, input, caller: judgedAs, signal, ...leave, grant: grants.use(leave.grant) });
    },
  };
};
