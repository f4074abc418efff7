// Hands a test the functions' plans, so that it can be any caller, and needs no server.

import { PLANS } from "../../../../web/functions/plans";

window.planOf = (name, input, context = {}) => {
  window.stopper = new AbortController();
  const member = { caller: "member", hasGrant: true, mustAsk: false, signal: window.stopper.signal };
  return PLANS[name](input, { ...member, ...context });
};
