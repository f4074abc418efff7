//! One flow playing one scenario once.

use tokio_util::sync::CancellationToken;

use super::{
    checks, judge,
    results::{ScenarioAttempt, ScenarioLine, ScenarioUsage},
};
use crate::{
    db::Db,
    error::Result,
    flows::{Flows, Happening},
    protocol::{Edition, ModelRequest, ScenarioContent, Trace, limits::cut},
    spending::Spender,
};

/// The trace has all of it.
const VALUE_CHARS: usize = 2_000;

pub async fn make(
    (db, flows): (&Db, &Flows),
    spender: &Spender,
    (edition, number): (Edition, u32),
    scenario: ScenarioContent,
    cancel: &CancellationToken,
) -> Result<(ScenarioAttempt, Vec<Trace>)> {
    let expect = scenario.expect.clone();
    let rehearsed = flows.rehearse(edition, scenario, spender.clone(), cancel).await?;
    let mut checks = checks::all(&expect, &rehearsed);
    let thread: Vec<_> = rehearsed.thread.into_iter().filter_map(line).collect();
    let mut usage = ScenarioUsage::default();
    let steps = rehearsed.traces.iter().flat_map(|trace| &trace.steps);
    steps.flat_map(|step| &step.model_requests).filter_map(usage_of).for_each(|more| usage.add(more));

    // After a failed run there is only an apology to judge.
    let is_worth_judging = rehearsed.traces.iter().all(|trace| trace.run.error.is_none());
    for sentence in &expect.judged {
        if is_worth_judging && !cancel.is_cancelled() {
            let (check, more) =
                judge::sentence((db, &flows.resources().models), spender.clone(), sentence, &thread).await;
            checks.push(check);
            usage.add(more);
        }
    }
    let attempt = ScenarioAttempt {
        is_live: !edition.is_draft(),
        number,
        passed: checks.iter().all(|check| check.passed),
        checks,
        thread,
        notes: rehearsed.notes,
        runs: rehearsed.traces.iter().map(|trace| trace.run.id.clone()).collect(),
        usage,
    };
    Ok((attempt, rehearsed.traces))
}

/// None for one that failed before the provider counted anything.
fn usage_of(request: &ModelRequest) -> Option<ScenarioUsage> {
    let ModelRequest { input_tokens, output_tokens, cost, .. } = *request;
    let is_billed = request.error.is_none() || input_tokens > 0 || output_tokens > 0;
    is_billed.then_some(ScenarioUsage { input_tokens, output_tokens, cost })
}

fn line(happening: Happening) -> Option<ScenarioLine> {
    Some(match happening {
        Happening::Opened => return None,
        Happening::Visitor(text) => ScenarioLine::Visitor { text },
        Happening::Reply { text, buttons } => ScenarioLine::Reply { text, buttons },
        Happening::Handoff(reason) => ScenarioLine::Handoff { reason },
        Happening::Call { full: call, .. } => {
            let outcome = call.error.as_ref().map_or_else(|| call.result.to_string(), |error| error.message.clone());
            ScenarioLine::Call {
                arguments: cut(&call.arguments.to_string(), VALUE_CHARS),
                ok: call.error.is_none(),
                outcome: cut(&outcome, VALUE_CHARS),
                name: call.name,
            }
        }
    })
}
