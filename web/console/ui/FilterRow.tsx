import "./filter-row.css";
import { ListFilter } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./Button";

/** A list's filters. They would fill a phone, so it shows the first alone until asked, or until another is `inUse`. */
export function FilterRow({ inUse, children }: { inUse: boolean; children: ReactNode }) {
  const [isOpen, setIsOpen] = useState(inUse);
  if (inUse && !isOpen) setIsOpen(true);
  return (
    <search className="filter-row" aria-label="Filters" data-open={isOpen}>
      {children}
      {!isOpen && (
        <Button icon={ListFilter} onClick={() => setIsOpen(true)}>
          More filters
        </Button>
      )}
    </search>
  );
}
