import { X } from "lucide-react";
import { Button } from "../../ui/Button";
import { focusSettings } from "../editor/shortcuts";
import type { Editing } from "../editor/useEditing";
import type { Path } from "../trace/path";
import { TraceView } from "../trace/TraceView";
import type { Test } from "./useTest";

export function TestTrace({ test, path, editing }: { test: Test; path: Path; editing: Editing }) {
  const { trace, runs, showRun } = test;
  function edit(node: string) {
    editing.open(node);
    focusSettings();
  }
  return (
    trace && (
      <TraceView trace={trace} picked={{ path, node: editing.selection[0] }} onEdit={edit}>
        {runs.length > 1 && (
          <select className="input" aria-label="Run" value={trace.id} onChange={({ target }) => showRun(target.value)}>
            {runs.map(({ id }, index) => (
              <option key={id} value={id}>
                Run {runs.length - index}
              </option>
            ))}
          </select>
        )}
        <Button look="quiet" small icon={X} aria-label="Close the trace" onClick={() => showRun(undefined)} />
      </TraceView>
    )
  );
}
