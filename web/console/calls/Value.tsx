import { createContext, type ReactNode, use, useState } from "react";
import { Button } from "../ui/Button";
import { isObject, type JsonObject, own } from "../ui/json";

// A page chooses these values, so the tables are bounded in every direction.
const DEEPEST_TABLE = 4;
const MOST_COLUMNS = 6;
const FIRST_ROWS = 12;

/** Within this, long tables start unfolded. */
export const AllRows = createContext(false);

/** Any JSON value as something to read: objects and lists become tables, and all text stays text. */
export function Value({ value, depth = 0 }: { value: unknown; depth?: number }) {
  if (isPlain(value)) return <Plain value={value} />;
  if (depth >= DEEPEST_TABLE) return <code>{JSON.stringify(value)}</code>;
  if (!Array.isArray(value)) return <Pairs pairs={Object.entries(value as JsonObject)} depth={depth} />;
  const columns = sharedColumns(value);
  if (columns) return <Grid rows={value} columns={columns} />;
  return <Pairs pairs={value.map((item, index) => [String(index + 1), item])} depth={depth} />;
}

/** Whether it reads well in one cell. */
function isPlain(value: unknown): boolean {
  if (Array.isArray(value)) return value.length <= FIRST_ROWS && value.every(isWord);
  return !isObject(value) || Object.keys(value).length === 0;
}

function isWord(value: unknown): boolean {
  return typeof value === "number" || (typeof value === "string" && /^[^,\n]{1,24}$/.test(value));
}

function Plain({ value }: { value: unknown }) {
  if (value === undefined) return null;
  if (value === null) return <span className="value-absent">null</span>;
  if (value === "") return <span className="value-absent">empty text</span>;
  if (isObject(value)) return <span className="value-absent">no properties</span>;
  if (Array.isArray(value) && value.length === 0) return <span className="value-absent">empty list</span>;
  return <bdi className="value-text">{Array.isArray(value) ? value.join(", ") : String(value)}</bdi>;
}

function sharedColumns(items: unknown[]): string[] | undefined {
  if (!items.every(isObject) || !items.every((item) => Object.values(item).every(isPlain))) return undefined;
  const columns = [...new Set(items.flatMap((item) => Object.keys(item)))];
  return columns.length > 0 && columns.length <= MOST_COLUMNS ? columns : undefined;
}

function Pairs({ pairs, depth }: { pairs: [string, unknown][]; depth: number }) {
  return (
    <Table className="value-pairs" rows={pairs}>
      {([name, value]) =>
        isPlain(value) ? (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>
              <Plain value={value} />
            </td>
          </tr>
        ) : (
          <tr key={name}>
            <td colSpan={2} className="value-nested">
              <p>{name}</p>
              <Value value={value} depth={depth + 1} />
            </td>
          </tr>
        )
      }
    </Table>
  );
}

function Grid({ rows, columns }: { rows: JsonObject[]; columns: string[] }) {
  const head = columns.map((column) => (
    <th key={column} scope="col">
      {column}
    </th>
  ));
  return (
    <Table className="value-grid" rows={rows} head={head}>
      {(row, index) => (
        <tr key={index}>
          {columns.map((column) => (
            <td key={column}>
              <Plain value={own(row, column)} />
            </td>
          ))}
        </tr>
      )}
    </Table>
  );
}

interface TableProps<T> {
  className: string;
  rows: T[];
  head?: ReactNode;
  children: (row: T, index: number) => ReactNode;
}

function Table<T>({ className, rows, head, children }: TableProps<T>) {
  const [all, setAll] = useState(use(AllRows));
  const shown = all ? rows : rows.slice(0, FIRST_ROWS);
  return (
    // A wide table scrolls sideways, and browsers make such a box reachable by keyboard.
    <div className="value-table">
      <table className={className}>
        {head && (
          <thead>
            <tr>{head}</tr>
          </thead>
        )}
        <tbody>{shown.map(children)}</tbody>
      </table>
      {shown.length < rows.length && (
        <Button look="quiet" small onClick={() => setAll(true)}>
          Show {rows.length - shown.length} more
        </Button>
      )}
    </div>
  );
}
