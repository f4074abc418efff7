import "./reports.css";
import { useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import type { Site } from "../api/types";
import { SampleNotice } from "../sample/SampleNotice";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Failure, Loaded } from "../ui/states";
import { useSettled } from "../ui/words";
import { BusyHours } from "./BusyHours";
import { Ratings, Spending, Times, Volume } from "./charts";
import { useExport } from "./exporting";
import { Filters } from "./Filters";
import { Headlines } from "./Headlines";
import { ListDialog } from "./ListDialog";
import { ListContext } from "./parts";
import { type Report, reportQuery, type Selection, type Totals } from "./queries";
import { Channels, Days, Functions, Handoffs, Members, Priorities, Tags } from "./tables";
import { useView } from "./view";
import { WeeklyMail } from "./WeeklyMail";
import { daysOf, formatDays, votesIn } from "./words";

export default function ReportsPage({ site }: { site: Site }) {
  const view = useView();
  // A date is a valid one at each digit of its year.
  const selection: Selection = JSON.parse(useSettled(JSON.stringify(view.selection)));
  const query = useQuery(reportQuery(site.key, selection));
  const exporting = useExport(site.key, view.selection);
  return (
    <div className="page report">
      <PageHeader title="Reports" lead="How support is going. Press any number to see the conversations behind it.">
        <WeeklyMail site={site.key} timeZone={view.timeZone} />
        {exporting.menu}
      </PageHeader>
      <Failure error={exporting.error} />
      <SampleNotice site={site} />
      <Filters site={site.key} view={view} />
      <Loaded query={query}>
        {(report) => (
          <ListContext value={view.list}>
            <div className="report-body" aria-busy={query.isPlaceholderData}>
              <p className="muted">
                {formatDays(daysOf(report))}, against {formatDays(daysOf(report.previous))}.
                {Date.parse(report.to) > Date.now() && " This period is not over yet."}
              </p>
              <Panels report={report} />
            </div>
            {view.listing && (
              <ListDialog
                site={site.key}
                report={report}
                listing={{ ...selection, ...view.listing }}
                onClose={() => view.list()}
              />
            )}
          </ListContext>
        )}
      </Loaded>
    </div>
  );
}

const isEmpty = (totals: Totals) =>
  totals.conversations + totals.calls + totals.model_requests + votesIn(totals.ratings) === 0;

function Panels({ report }: { report: Report }) {
  if (isEmpty(report.totals) && isEmpty(report.previous.totals)) {
    return (
      <div className="card">
        <Empty icon={ChartColumn} title="Nothing to count in this period">
          A conversation is counted as soon as a visitor writes. Try a longer period, or fewer filters.
        </Empty>
      </div>
    );
  }
  return (
    <>
      <Headlines report={report} />
      <div className="report-panels">
        <Volume report={report} />
        <Times report={report} figure="first_reply" />
        <Times report={report} figure="resolution" />
        <BusyHours report={report} />
        <Ratings report={report} />
        <Handoffs report={report} />
        <Functions report={report} />
        <Members report={report} />
        <Channels report={report} />
        <Tags report={report} />
        <Priorities report={report} />
        <Spending report={report} />
        <Days report={report} />
      </div>
    </>
  );
}
