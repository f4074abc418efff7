import type { Conversation, ReplyRoute } from "../api/types";
import { formatTime } from "../ui/time";

export interface Outlook {
  text: string;
  /** The visitor may never see the reply. */
  isDoubtful?: boolean;
}

function wait(seconds: number): string {
  if (seconds === 0) return "";
  return seconds < 120 ? ` after ${seconds} s` : ` after ${Math.round(seconds / 60)} min`;
}

function whyNot({ obstacle, address }: ReplyRoute): string {
  switch (obstacle) {
    case "no_mail_server":
      return "no mail server is set";
    case "no_address":
      return "there is no e-mail address";
    case "bad_address":
      return `${address?.address} is no address that e-mail can go to`;
    case "unsubscribed":
      return `${address?.address} has unsubscribed`;
    case "no_bot":
      return "the Telegram bot that they wrote to has been removed";
    case "bot_blocked":
      return "they have blocked the bot on Telegram";
    default:
      return "the visitor is blocked";
  }
}

/** How a reply will reach the visitor, or that it cannot. */
export function describeRoute({ channel, online }: Conversation, route: ReplyRoute): Outlook {
  const { sent, obstacle, hides_mail } = route;
  const address = route.address?.address;
  if (channel === "api") return { text: "Your reply is sent nowhere. The program that began this can read it." };
  if (!sent && (channel !== "widget" || obstacle === "blocked")) {
    return { text: `Your reply cannot be sent: ${whyNot(route)}.`, isDoubtful: true };
  }
  if (channel === "telegram") return { text: "Your reply is sent on Telegram." };
  if (!sent) {
    if (online) return { text: "Your reply shows in their chat." };
    return { text: `They have left, and see your reply only if they return: ${whyNot(route)}.`, isDoubtful: true };
  }
  if (sent.when === "at_once") {
    const inChat = hides_mail ? " It also shows in the chat's browser, which may be someone else's." : "";
    return { text: `Your reply is mailed to ${address} at once.${inChat}` };
  }
  const when = sent.not_before
    ? `. That address has had today's e-mails, so not before ${formatTime(sent.not_before, "plan")}`
    : wait(sent.after_s);
  const where = online ? "Your reply shows in their chat. If unread, it" : "They have left. If unread, your reply";
  return { text: `${where} is mailed to ${address}${when}.` };
}
