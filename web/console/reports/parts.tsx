import { Info } from "lucide-react";
import { Popover } from "radix-ui";
import { createContext, type ReactNode, use, useId } from "react";
import { Button } from "../ui/Button";
import type { Figure, Listing } from "./queries";
import { FIGURES } from "./words";

export const ListContext = createContext<(listing: Listing) => void>(() => {});

/** A number that opens the conversations behind it. */
export function Behind({ children, className, ...listing }: Listing & { children: ReactNode; className?: string }) {
  const list = use(ListContext);
  return (
    <button
      type="button"
      className={className ? `report-number ${className}` : "report-number"}
      title={`${FIGURES[listing.figure].label}: see the conversations`}
      onClick={() => list(listing)}
    >
      {children}
    </button>
  );
}

export function HowCounted({ title, figures, note }: { title: string; figures: Figure[]; note?: string }) {
  const label = `How this is counted: ${title}`;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button look="quiet" small icon={Info} aria-label={label} />
      </Popover.Trigger>
      <Popover.Content className="menu report-how" aria-label={label} sideOffset={4} collisionPadding={8}>
        {note && <p>{note}</p>}
        {figures.map((figure) => (
          <p key={figure}>
            <strong>{FIGURES[figure].label}.</strong> {FIGURES[figure].how}
          </p>
        ))}
      </Popover.Content>
    </Popover.Root>
  );
}

interface PanelProps {
  title: string;
  /** Those that it shows. */
  figures: Figure[];
  note?: string;
  wide?: boolean;
  children: ReactNode;
}

export function Panel({ title, figures, note, wide, children }: PanelProps) {
  const id = useId();
  return (
    <section className="report-panel" data-wide={wide} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <HowCounted title={title} figures={figures} note={note} />
      </header>
      {children}
    </section>
  );
}

export type Column<Row> = [heading: string, cell: (row: Row) => ReactNode];

interface TableProps<Row> {
  label: string;
  rows: Row[];
  rowKey: (row: Row) => string;
  /** The first names the row. */
  columns: Column<Row>[];
}

export function NumberTable<Row>({ label, rows, rowKey, columns }: TableProps<Row>) {
  return (
    <div className="report-table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(([heading]) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map(([heading, cell], index) =>
                index === 0 ? (
                  <th key={heading} scope="row">
                    {cell(row)}
                  </th>
                ) : (
                  <td key={heading}>{cell(row)}</td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
