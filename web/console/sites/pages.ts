import {
  BookOpen,
  Bot,
  CircleCheckBig,
  Clock,
  Code,
  Fingerprint,
  FlaskConical,
  Languages,
  ListChecks,
  ListTree,
  Mail,
  MessageCircleQuestionMark,
  ShieldCheck,
  SlidersHorizontal,
  SquareFunction,
  Tags,
  UsersRound,
  Wallet,
  Webhook,
  Workflow,
  Zap,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Site } from "../api/types";
import { SiteAssignment } from "../assignment/SiteAssignment";
import { SiteResolving } from "../assignment/SiteResolving";
import { SiteChannels } from "../channels/SiteChannels";
import { ChecklistPage } from "../checklist/ChecklistPage";
import { SiteKnowledge } from "../knowledge/SiteKnowledge";
import { useIsAdmin } from "../session/session";
import { SiteGeneral } from "../settings/SiteGeneral";
import { SiteHours } from "../settings/SiteHours";
import { SiteIdentity } from "../settings/SiteIdentity";
import { SiteInstall } from "../settings/SiteInstall";
import { SiteRatings } from "../settings/SiteRatings";
import { SiteRegions } from "../settings/SiteRegions";
import { SiteReplies } from "../settings/SiteReplies";
import { SiteRetention } from "../settings/SiteRetention";
import { SiteSpending } from "../settings/SiteSpending";
import { SiteVisitors } from "../settings/SiteVisitors";
import { SiteWording } from "../settings/SiteWording";
import { SiteWebhooks } from "../settings/webhooks/SiteWebhooks";
import { SiteSuggestions } from "../suggestions/SiteSuggestions";
import { SiteTags } from "../tags/SiteTags";
import type { NavPage } from "../ui/SideNav";
import { SiteViewHosts } from "../view/SiteViewHosts";

type OfSite = ComponentType<{ site: Site }>;

/** A column of cards, under the page's label and a line that says what it is for. */
export interface CardsPage {
  lead: string;
  cards: OfSite[];
  /** On a page that members have, these follow for admins. */
  adminCards?: OfSite[];
}

export type SitePage = NavPage & {
  /** Otherwise only admins have it. */
  forMembers?: boolean;
} & (CardsPage | { screen: OfSite });

const AgentPage = lazy(() => import("../agent/AgentPage"));
const FlowPage = lazy(() => import("../flows/FlowPage"));
const RunList = lazy(() => import("../flows/trace/RunList"));
const ScenariosPage = lazy(() => import("../scenarios/ScenariosPage"));
const UnansweredPage = lazy(() => import("../unanswered/UnansweredPage"));
const FunctionsPage = lazy(() => import("../catalogue/FunctionsPage"));

const GROUPS: Record<string, SitePage[]> = {
  "Set-up": [
    { path: "checklist", label: "Get started", icon: ListChecks, screen: ChecklistPage },
    {
      path: "install",
      label: "Install",
      icon: Code,
      lead: "Put the widget on your site, and choose what your team can do on a visitor's page.",
      keywords: "snippet embed script",
      cards: [SiteInstall],
      forMembers: true,
    },
    {
      path: "general",
      label: "General",
      icon: SlidersHorizontal,
      lead: "What the site is called, where its widget may load, and how that looks.",
      keywords: "name origins appearance colour color greeting delete",
      cards: [SiteGeneral],
    },
    {
      path: "functions",
      label: "Functions",
      icon: SquareFunction,
      keywords: "policies approval",
      screen: FunctionsPage,
    },
    {
      path: "wording",
      label: "Wording and languages",
      icon: Languages,
      keywords: "translations texts",
      screen: SiteWording,
    },
    {
      path: "channels",
      label: "E-mail and Telegram",
      icon: Mail,
      lead: "Visitors can write without the widget too. It all comes to the same inbox.",
      keywords: "channels email mailbox imap reply-to bot",
      cards: [SiteChannels],
    },
    { path: "webhooks", label: "Webhooks", icon: Webhook, screen: SiteWebhooks },
  ],
  "AI and flow": [
    { path: "agent", label: "AI agent", icon: Bot, keywords: "instructions prompt chatbot", screen: AgentPage },
    {
      path: "knowledge",
      label: "Knowledge",
      icon: BookOpen,
      lead: "The articles that the AI agent answers from, and that members insert in their replies.",
      keywords: "articles sources help centre faq",
      cards: [SiteKnowledge],
    },
    { path: "unanswered", label: "Unanswered questions", icon: MessageCircleQuestionMark, screen: UnansweredPage },
    { path: "flow", label: "Flow", icon: Workflow, keywords: "editor automation", screen: FlowPage, wide: true },
    { path: "scenarios", label: "Test scenarios", icon: FlaskConical, screen: ScenariosPage },
    { path: "runs", label: "Runs", icon: ListTree, keywords: "traces history", screen: RunList },
    {
      path: "spending",
      label: "Spending",
      icon: Wallet,
      lead: "What this site's use of models costs, and the most that it may.",
      keywords: "budget cost",
      cards: [SiteSpending],
    },
  ],
  Team: [
    {
      path: "hours",
      label: "Hours and assignment",
      icon: Clock,
      lead: "When the team answers, and who gets a conversation that waits.",
      keywords: "opening availability routing round robin",
      cards: [SiteHours, SiteAssignment],
    },
    {
      path: "ratings",
      label: "Resolving and ratings",
      icon: CircleCheckBig,
      lead: "How a conversation ends, and when its visitor is asked whether it helped.",
      keywords: "idle close satisfaction csat",
      cards: [SiteResolving, SiteRatings],
    },
    {
      path: "replies",
      label: "Replies",
      icon: Zap,
      lead: "What helps the team to answer faster.",
      keywords: "canned saved macros suggestions",
      cards: [SiteReplies],
      adminCards: [SiteSuggestions],
      forMembers: true,
    },
    { path: "tags", label: "Tags", icon: Tags, keywords: "labels topics categories", screen: SiteTags },
  ],
  People: [
    {
      path: "visitors",
      label: "Visitors",
      icon: UsersRound,
      keywords: "contacts customers blocked erase",
      screen: SiteVisitors,
      forMembers: true,
    },
    {
      path: "identity",
      label: "Identity",
      icon: Fingerprint,
      lead: "Let your backend vouch for who is signed in on your site, so that nobody can pose as another.",
      keywords: "jwt verified users",
      cards: [SiteIdentity],
    },
    {
      path: "privacy",
      label: "Privacy",
      icon: ShieldCheck,
      lead: "How long conversations are kept, and what your team may see of a visitor's page.",
      keywords: "retention gdpr private regions live view hosts",
      cards: [SiteRetention, SiteRegions, SiteViewHosts],
    },
  ],
};

const PAGES = Object.entries(GROUPS).flatMap(([group, pages]) => pages.map((page) => ({ ...page, group })));

export const isSitePage = (path?: string) => PAGES.some((page) => page.path === path);

/** The pages that this member has of each site, at `/sites/{key}/{path}`. */
export function useSitePages(): SitePage[] {
  const isAdmin = useIsAdmin();
  return PAGES.filter(({ forMembers }) => isAdmin || forMembers);
}
