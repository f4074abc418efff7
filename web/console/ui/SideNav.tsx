import "./side-nav.css";
import { ChevronLeft, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

export interface NavPage {
  /** It follows the section's own path. */
  path: string;
  label: string;
  icon: LucideIcon;
  group?: string;
  /** Other words by which the palette finds it. */
  keywords?: string;
  /** The page needs the window's width, so the list beside it shrinks to icons. */
  wide?: boolean;
}

interface SideNavProps {
  label: string;
  title: string;
  base: string;
  pages: NavPage[];
  current: NavPage;
  /** The address names no page. A phone then shows the list, where otherwise it shows the page. */
  isIndex: boolean;
  children: ReactNode;
}

/** A shorter list reads better without headings. */
const GROUP_FROM = 6;

function reveal(link: HTMLElement | null) {
  link?.scrollIntoView({ block: "nearest" });
}

/** A section of the console that has many pages: their list, and beside it the current one. */
export function SideNav({ label, title, base, pages, current, isIndex, children }: SideNavProps) {
  const groups = Map.groupBy(pages, ({ group }) => (pages.length >= GROUP_FROM ? group : undefined));
  const Title = isIndex ? "h1" : "p";
  return (
    <div className="sided" data-index={isIndex} data-wide={current.wide}>
      <nav className="side-nav" aria-label={label}>
        <Title className="side-nav-title truncate">{title}</Title>
        {[...groups].map(([group, pages]) => (
          <div key={group ?? ""} className="side-nav-group">
            {group && <p>{group}</p>}
            {pages.map(({ path, label, icon: Icon }) => (
              <Link
                key={path}
                ref={path === current.path ? reveal : undefined}
                href={`${base}/${path}`}
                title={current.wide ? label : undefined}
                aria-current={path === current.path ? "page" : undefined}
              >
                <Icon /> <span>{label}</span>
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <div className="sided-page">
        <Link href={base} className="sided-back">
          <ChevronLeft /> <span className="truncate">{title}</span>
        </Link>
        {children}
      </div>
    </div>
  );
}
