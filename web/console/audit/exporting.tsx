import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { Button } from "../ui/Button";
import { exportUrl, type Filters, type Format } from "./filters";
import { readCalls } from "./queries";

const FORMATS: [Format, string][] = [
  ["csv", "Export CSV"],
  ["jsonl", "Export JSON Lines"],
];

/** A download that fails tells the page nothing, so the same filters are tried first. */
export function useExport(filters: Filters, onBegun: () => void) {
  const { mutate, error, isPending, variables } = useMutation({
    mutationFn: async (format: Format) => {
      await readCalls(filters, 1);
      Object.assign(document.createElement("a"), { href: exportUrl(filters, format), download: "" }).click();
      onBegun();
    },
  });
  const buttons = FORMATS.map(([format, label]) => (
    <Button key={format} icon={Download} busy={isPending && variables === format} onClick={() => mutate(format)}>
      {label}
    </Button>
  ));
  return { buttons, error };
}
