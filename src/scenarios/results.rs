//! What comes of running scenarios, as the API gives it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::protocol::{ConversationId, RunId, ScenarioId, ScenarioRunId, Timestamp};

/// One go through some or all of a site's scenarios.
#[derive(Serialize, ToSchema)]
pub struct ScenarioRun {
    pub id: ScenarioRunId,
    pub status: ScenarioRunStatus,
    /// Why it ended early, if something went wrong.
    #[schema(required)]
    pub error: Option<String>,
    /// It is done, and the draft passed every attempt.
    pub passed: bool,
    /// Whether it takes all of the site's scenarios.
    pub of_all: bool,
    pub draft_revision: i64,
    /// The published version, if that runs beside the draft.
    #[schema(required)]
    pub live_version: Option<i64>,
    /// The draft or a scenario has changed since it began.
    pub outdated: bool,
    /// How many attempts it is to make.
    pub total: u32,
    #[serde(flatten)]
    pub progress: ScenarioProgress,
    pub created_at: Timestamp,
    #[schema(required)]
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScenarioRunStatus {
    Running,
    Done,
    /// By an admin.
    Stopped,
    /// Its server stopped, or lost its database.
    Interrupted,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ScenarioProgress {
    /// How many attempts have ended.
    pub done: u32,
    /// How many of them the draft failed.
    pub failed: u32,
    pub usage: ScenarioUsage,
}

/// With the judging of sentences.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct ScenarioUsage {
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Null if a model without prices was used.
    #[schema(required)]
    pub cost: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct ScenarioRunResults {
    #[serde(flatten)]
    pub run: ScenarioRun,
    /// The scenarios that it has come to, oldest first.
    pub items: Vec<ScenarioResult>,
}

#[derive(Serialize, ToSchema)]
pub struct ScenarioResult {
    pub scenario: ScenarioId,
    pub name: String,
    /// On the draft.
    #[serde(flatten)]
    pub draft: ScenarioOutcome,
    /// On the published version, if that ran too.
    #[schema(required)]
    pub live: Option<ScenarioOutcome>,
}

/// How one flow fared in one scenario.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct ScenarioOutcome {
    /// In every attempt.
    pub passed: bool,
    /// Of the first attempt that failed. Each says what was expected, and what happened.
    pub failures: Vec<String>,
    /// The last run of that attempt, or of the first. `GET /runs/{id}` has its trace.
    #[schema(required)]
    pub run: Option<RunId>,
    pub attempts: u32,
    pub passes: u32,
    /// Whether a model's judgement had a part in it.
    pub model_judged: bool,
}

/// A scenario, with what came of it last.
#[derive(Serialize, ToSchema)]
pub struct ScenarioStanding {
    pub scenario: ScenarioId,
    pub name: String,
    /// The conversation that it is a copy of.
    #[schema(required)]
    pub copy_of: Option<ConversationId>,
    /// Null until it has run.
    #[schema(required)]
    pub latest: Option<LatestScenarioOutcome>,
}

#[derive(Serialize, ToSchema)]
pub struct LatestScenarioOutcome {
    pub scenario_run: ScenarioRunId,
    pub at: Timestamp,
    /// The draft or the scenario has changed since.
    pub outdated: bool,
    /// On the draft.
    #[serde(flatten)]
    pub outcome: ScenarioOutcome,
}

/// One flow playing one scenario once.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct ScenarioAttempt {
    /// Whether it was the published version, and not the draft.
    pub is_live: bool,
    /// From 1 on.
    pub number: u32,
    pub passed: bool,
    pub checks: Vec<ScenarioCheck>,
    pub thread: Vec<ScenarioLine>,
    /// What the scenario could not stand in for.
    pub notes: Vec<String>,
    /// Oldest first.
    pub runs: Vec<RunId>,
    pub usage: ScenarioUsage,
}

/// One expectation, and what came of it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct ScenarioCheck {
    pub passed: bool,
    pub expected: String,
    pub happened: String,
    /// A model decided it, and may be wrong.
    pub model_judged: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ScenarioLine {
    Visitor {
        text: String,
    },
    /// In Markdown.
    Reply {
        text: String,
        buttons: Vec<String>,
    },
    /// `arguments` is JSON, and `outcome` the result's JSON or the error. Both are cut short.
    Call {
        name: String,
        arguments: String,
        ok: bool,
        outcome: String,
    },
    Handoff {
        reason: String,
    },
}

impl Default for ScenarioUsage {
    fn default() -> Self {
        Self { input_tokens: 0, output_tokens: 0, cost: Some(0.0) }
    }
}

impl ScenarioUsage {
    pub fn add(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cost = self.cost.zip(more.cost).map(|(own, more)| own + more);
    }
}

impl ScenarioAttempt {
    pub fn outcome(&self) -> ScenarioOutcome {
        let describe = |ScenarioCheck { expected, happened, model_judged, .. }: &ScenarioCheck| {
            format!("Expected{}: {expected} Instead: {happened}", if *model_judged { " (model-judged)" } else { "" })
        };
        ScenarioOutcome {
            passed: self.passed,
            failures: self.checks.iter().filter(|check| !check.passed).map(describe).collect(),
            run: self.runs.last().cloned(),
            attempts: 1,
            passes: self.passed.into(),
            model_judged: self.checks.iter().any(|check| check.model_judged),
        }
    }
}

impl ScenarioOutcome {
    pub fn and(self, later: Self) -> Self {
        let (attempts, passes) = (self.attempts + later.attempts, self.passes + later.passes);
        let model_judged = self.model_judged || later.model_judged;
        Self { attempts, passes, model_judged, ..if self.passed && !later.passed { later } else { self } }
    }
}
