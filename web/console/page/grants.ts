import type { components } from "../../shared/api.generated";

const ENDINGS: Record<components["schemas"]["GrantEnd"], string> = {
  stopped: "The visitor pressed Stop",
  left: "They left the conversation",
  token_revoked: "The token no longer works",
  handed_off: "The flow no longer answers",
  resolved: "The conversation was resolved",
  signed_out: "The visitor signed out",
  idle: "It was not used for 15 minutes",
  moved: "The visitor allowed it in another tab",
};

export const grantEnded = (holder: string, reason: keyof typeof ENDINGS) =>
  `${holder} can no longer see or use the page. ${ENDINGS[reason] ?? ""}`;
