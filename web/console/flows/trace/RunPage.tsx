import "../flows.css";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { MessagesSquare, Workflow } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Trace } from "../../api/types";
import { useIsAdmin } from "../../session/session";
import { Loaded } from "../../ui/states";
import { Time } from "../../ui/time";
import { useTitle } from "../../ui/title";
import { Canvas } from "../canvas/Canvas";
import { traceQuery, versionQuery } from "../queries";
import { pathOf } from "./path";
import { TraceView } from "./TraceView";

export default function RunPage({ id }: { id: string }) {
  useTitle("Run");
  return <Loaded query={useQuery(traceQuery(id))}>{(trace) => <RunView key={id} trace={trace} />}</Loaded>;
}

function RunView({ trace }: { trace: Trace }) {
  const isAdmin = useIsAdmin();
  const [selection, setSelection] = useState<string[]>([]);
  // Only admins may read a flow. Other members get the steps alone.
  const flow = useQuery(versionQuery(trace.site, isAdmin ? trace.flow_version : undefined)).data;
  const path = flow && pathOf(flow, trace);
  return (
    <div className="flow-run">
      <header className="bar flow-bar">
        <h1>
          {trace.is_test ? "Test run" : "Run"} of{" "}
          {trace.flow_version < 0 ? "the draft" : `version ${trace.flow_version}`}
        </h1>
        <p className="flow-run-time hint">
          <Time at={trace.created_at} format="moment" />
        </p>
        {!trace.is_test && (
          <Link className="button" href={`/inbox/${trace.conversation}`}>
            <MessagesSquare /> Conversation
          </Link>
        )}
        {isAdmin && (
          <Link className="button" href={`/sites/${trace.site}/flow`}>
            <Workflow /> Edit the flow
          </Link>
        )}
      </header>
      {flow && (
        <ReactFlowProvider>
          <Canvas flow={flow} path={path} selection={selection} onSelect={setSelection} />
        </ReactFlowProvider>
      )}
      <TraceView trace={trace} picked={path && { path, node: selection[0] }} />
    </div>
  );
}
