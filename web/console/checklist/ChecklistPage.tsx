import "./checklist.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Checklist, Site } from "../api/types";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { PageHeader } from "../ui/PageHeader";
import { Failure, Loaded, Notice } from "../ui/states";
import { checklistQuery, isComplete, STEPS, setDismissed } from "./queries";

interface Step {
  title: string;
  toDo: string;
  done: string;
  /** Where it is done: one of the site's pages in the console, or the site itself. */
  link?: { label: string; href: string; isExternal?: boolean };
  trouble?: ReactNode;
}

function describeSteps(site: Site, { refused_origins }: Checklist): Record<(typeof STEPS)[number], Step> {
  const base = `/sites/${site.key}`;
  const home = site.origins.find((origin) => !origin.includes("*"));
  return {
    snippet_seen: {
      title: "Put the snippet on your site",
      toDo: "Paste it into your pages, or send it to whoever looks after them. Then load one of those pages.",
      done: "The widget has been seen on your site.",
      link: { label: "Get the snippet", href: `${base}/install` },
      trouble: refused_origins.length > 0 && (
        <Notice tone="warning">
          The widget was loaded on {refused_origins.join(", ")}, which this site does not allow, so it stayed hidden. If
          that is your site, <Link href={`${base}/general`}>add it to the allowed origins</Link>.
        </Notice>
      ),
    },
    first_chat: {
      title: "Have a first chat",
      toDo: "Open the chat on your site and write as a visitor. Your message arrives in the inbox.",
      done: "A visitor has written.",
      link: home ? { label: "Open your site", href: home, isExternal: true } : undefined,
    },
    function: {
      title: "Offer a function",
      toDo: "Functions let your team and the AI read the visitor's page and act on it. Add a ready-made one to the snippet, which needs no code, and open the chat on your site.",
      done: "Your pages offer a function.",
      link: { label: "Choose functions", href: `${base}/install` },
    },
    model: {
      title: "Choose a model",
      toDo: "With a model, an AI agent can answer from your help centre and hand the rest to your team.",
      done: "The site has a model for its AI agent.",
      link: { label: "Set up the AI agent", href: `${base}/agent` },
    },
  };
}

export function ChecklistPage({ site }: { site: Site }) {
  const query = useQuery(checklistQuery(site.key));
  return (
    <Column>
      {" "}
      <PageHeader title="Get started" lead={`Four steps for ${site.name}, in any order. Each ticks itself.`} />
      <Loaded query={query}>{(checklist) => <Steps site={site} checklist={checklist} />}</Loaded>
    </Column>
  );
}

function Steps({ site, checklist }: { site: Site; checklist: Checklist }) {
  const [, navigate] = useLocation();
  const steps = describeSteps(site, checklist);
  const count = STEPS.filter((name) => checklist[name]).length;
  const next = STEPS.find((name) => !checklist[name]);
  const dismiss = useMutation({
    mutationFn: (dismissed: boolean) => setDismissed(site.key, dismissed),
    onSuccess: (_, dismissed) => dismissed && navigate(`/sites/${site.key}`),
  });
  return (
    <>
      <div className="card checklist">
        <header>
          <strong role="status">{isComplete(checklist) ? "All done" : `${count} of ${STEPS.length} done`}</strong>
          <div className="checklist-meter">
            {STEPS.map((name, index) => (
              <span key={name} data-filled={index < count} />
            ))}
          </div>
        </header>
        <ol aria-label="Steps">
          {STEPS.map((name) => (
            <Row
              key={name}
              step={steps[name]}
              isDone={checklist[name]}
              isNext={name === next}
              // A model from the server's flags ticks the step before anyone has been to the agent's page.
              keepsLink={name === "model"}
            />
          ))}
        </ol>
      </div>
      <div className="checklist-foot">
        {!isComplete(checklist) && (
          <Button look="quiet" small busy={dismiss.isPending} onClick={() => dismiss.mutate(!checklist.dismissed)}>
            {checklist.dismissed ? "Show this checklist again" : "Hide this checklist"}
          </Button>
        )}
        <Failure error={dismiss.error} />
      </div>
    </>
  );
}

interface RowProps {
  step: Step;
  isDone: boolean;
  isNext: boolean;
  keepsLink: boolean;
}

function Row({ step: { title, toDo, done, link, trouble }, isDone, isNext, keepsLink }: RowProps) {
  const look = isNext ? "button primary" : "button";
  return (
    <li data-done={isDone}>
      <span className="checklist-mark" role="img" aria-label={isDone ? "Done" : "To do"}>
        {isDone && <Check />}
      </span>
      <div>
        <h2>{title}</h2>
        <p className="muted">{isDone ? done : toDo}</p>
        {!isDone && trouble}
      </div>
      {link &&
        (!isDone || keepsLink) &&
        (link.isExternal ? (
          <a className={look} href={link.href} target="_blank" rel="noreferrer">
            {link.label} <ExternalLink />
          </a>
        ) : (
          <Link className={look} href={link.href}>
            {link.label}
          </Link>
        ))}
    </li>
  );
}
