import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { Button } from "../ui/Button";
import { readTable, type Selection, type Table } from "./queries";

const TABLES: [Table, string][] = [
  ["days", "Day by day"],
  ["totals", "Totals, with the period before"],
  ["hours", "Busy hours"],
  ["members", "Members"],
  ["channels", "Channels"],
  ["tags", "Tags"],
  ["priorities", "Priorities"],
  ["handoffs", "Handoffs"],
  ["functions", "Functions"],
  ["spending", "Tokens and cost"],
];

export function useExport(site: string, selection: Selection) {
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (table: Table) => {
      const href = URL.createObjectURL(await readTable(site, selection, table));
      const days = [selection.from, selection.to].filter(Boolean).join("-to-");
      Object.assign(document.createElement("a"), { href, download: `pagehand-${table}-${days}.csv` }).click();
      URL.revokeObjectURL(href);
    },
  });
  const menu = (
    // A modal menu injects a <style>, which the content security policy forbids.
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button icon={Download} busy={isPending}>
          Export CSV
        </Button>
      </Menu.Trigger>
      <Menu.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
        {TABLES.map(([table, label]) => (
          <Menu.Item key={table} className="menu-item" onSelect={() => mutate(table)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Content>
    </Menu.Root>
  );
  return { menu, error };
}
