import {
  BookOpen,
  Bot,
  ChartColumn,
  Clock,
  Code,
  Fingerprint,
  FlaskConical,
  Languages,
  ListChecks,
  ListTree,
  Mail,
  MessageCircleQuestionMark,
  MessagesSquare,
  ShieldCheck,
  SlidersHorizontal,
  Sparkles,
  SquareFunction,
  ThumbsUp,
  UsersRound,
  Wallet,
  Webhook,
  Workflow,
  Zap,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Site } from "../api/types";
import { ChannelsPage } from "../channels/ChannelsPage";
import { ChecklistPage } from "../checklist/ChecklistPage";
import { SiteKnowledge } from "../knowledge/SiteKnowledge";
import { useIsAdmin } from "../session/session";
import { SiteGeneral } from "../settings/SiteGeneral";
import { SiteHours } from "../settings/SiteHours";
import { SiteIdentity } from "../settings/SiteIdentity";
import { SiteInstall } from "../settings/SiteInstall";
import { SiteMail } from "../settings/SiteMail";
import { SitePrivacy } from "../settings/SitePrivacy";
import { SiteRatings } from "../settings/SiteRatings";
import { SiteReplies } from "../settings/SiteReplies";
import { SiteSpending } from "../settings/SiteSpending";
import { SiteVisitors } from "../settings/SiteVisitors";
import { SiteWording } from "../settings/SiteWording";
import { SiteWebhooks } from "../settings/webhooks/SiteWebhooks";
import { SiteSuggestions } from "../suggestions/SiteSuggestions";
import type { NavPage } from "../ui/SideNav";

export interface SitePage extends NavPage {
  component: ComponentType<{ site: Site }>;
  /** Otherwise only admins have it. */
  forMembers?: boolean;
  /** It lays itself out, with a heading. Any other page is a column of cards. */
  ownLayout?: boolean;
}

const AgentPage = lazy(() => import("../agent/AgentPage"));
const FlowPage = lazy(() => import("../flows/FlowPage"));
const RunList = lazy(() => import("../flows/trace/RunList"));
const ScenariosPage = lazy(() => import("../scenarios/ScenariosPage"));
const ReportsPage = lazy(() => import("../reports/ReportsPage"));
const UnansweredPage = lazy(() => import("../unanswered/UnansweredPage"));
const FunctionsPage = lazy(() => import("../catalogue/FunctionsPage"));

const GROUPS: Record<string, SitePage[]> = {
  "Set-up": [
    { path: "checklist", label: "Get started", icon: ListChecks, component: ChecklistPage, ownLayout: true },
    { path: "install", label: "Install", icon: Code, component: SiteInstall, forMembers: true },
    { path: "general", label: "General", icon: SlidersHorizontal, component: SiteGeneral },
    { path: "functions", label: "Functions", icon: SquareFunction, component: FunctionsPage, ownLayout: true },
    { path: "webhooks", label: "Webhooks", icon: Webhook, component: SiteWebhooks },
  ],
  Answers: [
    { path: "agent", label: "AI agent", icon: Bot, component: AgentPage, ownLayout: true },
    { path: "flow", label: "Flow", icon: Workflow, component: FlowPage, ownLayout: true, wide: true },
    { path: "scenarios", label: "Scenarios", icon: FlaskConical, component: ScenariosPage, ownLayout: true },
    { path: "runs", label: "Runs", icon: ListTree, component: RunList, ownLayout: true },
    { path: "knowledge", label: "Knowledge", icon: BookOpen, component: SiteKnowledge },
    { path: "replies", label: "Replies", icon: Zap, component: SiteReplies, forMembers: true },
    { path: "suggestions", label: "Suggestions", icon: Sparkles, component: SiteSuggestions },
    { path: "spending", label: "Spending", icon: Wallet, component: SiteSpending },
  ],
  Results: [
    { path: "reports", label: "Reports", icon: ChartColumn, component: ReportsPage, ownLayout: true },
    {
      path: "unanswered",
      label: "Unanswered",
      icon: MessageCircleQuestionMark,
      component: UnansweredPage,
      ownLayout: true,
    },
  ],
  Contact: [
    { path: "channels", label: "Channels", icon: MessagesSquare, component: ChannelsPage },
    { path: "hours", label: "Hours", icon: Clock, component: SiteHours },
    { path: "wording", label: "Wording", icon: Languages, component: SiteWording },
    { path: "mail", label: "Mail", icon: Mail, component: SiteMail },
    { path: "ratings", label: "Ratings", icon: ThumbsUp, component: SiteRatings },
  ],
  People: [
    { path: "visitors", label: "Visitors", icon: UsersRound, component: SiteVisitors, forMembers: true },
    { path: "identity", label: "Identity", icon: Fingerprint, component: SiteIdentity },
    { path: "privacy", label: "Privacy", icon: ShieldCheck, component: SitePrivacy },
  ],
};

const PAGES = Object.entries(GROUPS).flatMap(([group, pages]) => pages.map((page) => ({ ...page, group })));

export const isSitePage = (path?: string) => PAGES.some((page) => page.path === path);

/** The pages that this member has of each site, at `/sites/{key}/{path}`. */
export function useSitePages(): SitePage[] {
  const isAdmin = useIsAdmin();
  return PAGES.filter(({ forMembers }) => isAdmin || forMembers);
}
