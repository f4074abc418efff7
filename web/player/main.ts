// The page in the console's frame for a live view. It has a policy and, where the browser can, a process of its own.
// It gets no input: the console catches the member's pointer above it, and says where that is.

import type { FromPlayer, ToPlayer } from "../shared/player";
import { Refusal } from "./bounds";
import { part } from "./marks";
import { Player } from "./player";
import { isCookieless, restrictTo } from "./policy";

let player: Player | undefined;
/** Drawing takes rests, and nothing may come between its parts. */
let work = Promise.resolve();
let wasElsewhere = false;

const tell = (message: FromPlayer) => parent.postMessage(message, location.origin);

async function obey(message: ToPlayer) {
  if (message.type === "start") {
    restrictTo(message.hosts);
    player = new Player();
  }
  if (!player) return;
  const { copy, marks, scrolling, unscaled } = player;
  if (message.type === "draw") await player.draw(message.batches);
  if (message.type === "hover") marks.hover(message.at && unscaled(message.at));
  if (message.type === "pick") tell({ type: "picked", picked: marks.pick(message.at && unscaled(message.at)) });
  if (message.type === "look") scrolling.look(unscaled(message.at), unscaled(message.by));
  if (message.type === "follow") scrolling.follow();

  if (marks.redraw()) tell({ type: "picked", picked: undefined });
  if (wasElsewhere !== scrolling.isElsewhere) tell({ type: "looking", elsewhere: scrolling.isElsewhere });
  wasElsewhere = scrolling.isElsewhere;
  if (message.type === "draw") tell({ type: "drawn", size: copy.size, trouble: player?.trouble });
}

function takeDown(error: unknown) {
  player = undefined;
  part("screen").replaceChildren();
  tell({ type: "refused", reason: error instanceof Refusal ? error.message : "what it sent makes no sense" });
}

addEventListener("message", ({ source, origin, data }) => {
  if (source === parent && origin === location.origin) work = work.then(() => obey(data)).catch(takeDown);
});
addEventListener("resize", () => player?.fit());
tell({ type: "ready", isCookieless });
