import { Check, Copy } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "./Button";

export function Copyable({ label, text }: { label: string; text: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [state, setState] = useState<"Copy" | "Copied" | "Selected">("Copy");

  useEffect(() => {
    if (state === "Copy") return;
    const timer = setTimeout(() => setState("Copy"), 2_000);
    return () => clearTimeout(timer);
  }, [state]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setState("Copied");
    } catch {
      // There is no clipboard over plain HTTP, so leave the last step to the keyboard.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      setState("Selected");
    }
  }

  return (
    <fieldset className="copyable" aria-label={label}>
      <Button small icon={state === "Copied" ? Check : Copy} onClick={copy} aria-live="polite">
        {state}
      </Button>
      <pre ref={block}>{text}</pre>
    </fieldset>
  );
}
