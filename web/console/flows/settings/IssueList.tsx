import { Link } from "wouter";
import { Advice } from "../../catalogue/Advice";
import { Button } from "../../ui/Button";
import type { Draft } from "../model/draft";
import type { Issue } from "../model/issues";

interface IssueListProps {
  issues: Issue[];
  edit: Draft["edit"];
  /** Without it, the issues stand on their node's own form. */
  onOpen?: (node: string) => void;
}

export function IssueList({ issues, edit, onOpen }: IssueListProps) {
  const distinct = new Map(issues.map((issue) => [`${issue.nodes} ${issue.message}`, issue]));
  return (
    distinct.size > 0 && (
      <ul className="advice" aria-label="Problems and warnings">
        {[...distinct].map(([key, { tone, message, fix, nodes, repair, link }]) => (
          <Advice key={key} tone={tone} message={message} fix={fix}>
            {repair && (
              <Button small onClick={() => edit(repair.apply)}>
                <span className="truncate">{repair.label}</span>
              </Button>
            )}
            {link && (
              <Link className="button small" href={link.href}>
                {link.label}
              </Link>
            )}
            {onOpen &&
              nodes.slice(0, 3).map((node) => (
                <Button key={node} small onClick={() => onOpen(node)}>
                  <span className="truncate">Open {node}</span>
                </Button>
              ))}
          </Advice>
        ))}
      </ul>
    )
  );
}
