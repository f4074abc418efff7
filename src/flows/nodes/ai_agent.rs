use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    common::{Exit, NO_SUCH_TOOL, VARIABLE_NAME},
    extension::Extension,
    handoff_tool,
    http_tool::HttpTool,
    knowledge,
};
use crate::{
    agent::{Agent, Exchange, Host, Offer, ToolId, ToolResult, Turn, Watcher},
    db::Tx,
    flows::{
        caps, citations,
        context::{Context, Stop},
        history, instructions,
        template::Place,
        unanswered::Attempt,
        voice::Phrase,
    },
    knowledge::{Passage, admits_no_answer},
    protocol::{AuthorKind, ModelRequest, Timestamp, limits},
    shares::sources,
    spending::budget,
};

const NO_MODEL: &str =
    "The site has no model. Choose one on its AI agent page, or start the server with --model PROVIDER:NAME.";
const STEPS: u32 = 10;
/// On a page, each field and each press is a step of its own.
const STEPS_ON_PAGE: u32 = 30;

/// Answers the visitor with the site's model, which sees the conversation so far. Extensions give it tools.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AiAgent {
    /// Who the AI agent is and what it should do: a template.
    #[serde(default)]
    #[schemars(length(max = 50_000))]
    pub instructions: String,
    /// How many times the model may be asked for one answer. Each round of calls takes one. Without it, 10, or 30
    /// once the model has read the visitor's page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 50), with = "u32")]
    max_steps: Option<u32>,
    /// The most that the model may write in one step, its reasoning included.
    #[serde(default = "default_max_output_tokens")]
    #[schemars(range(min = 16, max = 64_000))]
    max_output_tokens: u32,
    /// How much of the conversation the model sees, in characters. The oldest is left out first.
    #[serde(default = "default_history_chars")]
    #[schemars(range(max = 1_000_000))]
    history_chars: usize,
    /// The variable that gets the answer's text.
    #[schemars(pattern(VARIABLE_NAME))]
    save_as: Option<String>,
}

fn default_max_output_tokens() -> u32 {
    4_096
}

fn default_history_chars() -> usize {
    24_000
}

impl AiAgent {
    pub async fn run(&self, context: &mut Context<'_>, extensions: Vec<Extension<'_>>) -> Result<Exit, Stop> {
        let (engine, run) = (context.engine, context.run.clone());
        let (models, rehearsal) = (engine.resources.models.clone(), context.rehearsal.clone());
        let read = move |tx: &Tx| {
            let turns = match rehearsal {
                Some(rehearsal) => history::rehearsed_turns(&rehearsal, run.input_seq),
                None => history::turns(tx, &run.conversation, run.input_seq)?,
            };
            Ok((
                models.lineup(tx, &run.site)?,
                turns,
                instructions::today(tx, &run.site)?,
                sources::of(tx, &run.visitor)?,
            ))
        };
        let (lineup, mut turns, today, sender) = engine.db.read(read).await?;
        let lineup = &lineup.ok_or_else(|| Stop::Failed(NO_MODEL.into()))?;
        let instructions = context.render("instructions", &self.instructions, Place::Plain)?;
        context.step.input = json!({ "model": lineup.first.name().to_string(), "instructions": instructions });
        let _room = match lineup.takes_pictures() {
            true => engine.resources.pictures.add_to(&mut turns, &sender).await,
            false => Vec::new(),
        };
        let sources_label = context.voice.phrase(Phrase::Sources);
        for turn in &mut turns {
            if let Turn::Assistant(text) = turn {
                text.truncate(citations::without_list(&sources_label, text).len());
            }
        }
        let can_hand_off = extensions.iter().any(|extension| matches!(extension, Extension::HandoffTool(_)));
        let user = &context.variables.values()["visitor"]["user"];
        let channel = &context.variables.values()["conversation"]["channel"];
        let instructions = instructions::complete(&instructions, channel, &today, user, can_hand_off);

        let Self { max_steps, max_output_tokens, history_chars, .. } = *self;
        let (max_steps, max_steps_on_page) = (max_steps.unwrap_or(STEPS), max_steps.unwrap_or(STEPS_ON_PAGE));
        let agent =
            Agent { lineup, max_steps, max_steps_on_page, max_output_tokens, history_chars, cancel: context.cancel };
        let mut host = AgentHost { found: Vec::new(), has_searched: false, instructions, extensions, context };
        let answer = agent.answer(turns, &mut host).await.inspect_err(|_| host.partial(""));
        if matches!(answer, Ok(_) | Err(Stop::HandOff(_))) {
            let attempt = Attempt {
                has_searched: host.has_searched,
                has_found: !host.found.is_empty(),
                has_called: !host.context.step.calls.is_empty(),
                has_admitted: answer.as_deref().ok().is_some_and(admits_no_answer),
            };
            context.step.unanswered.extend(attempt.shortfall());
        }
        lineup.report(&engine.db).await?;
        context.output(self.save_as.as_deref(), answer?.into());
        Ok(Exit::Next)
    }
}

struct AgentHost<'a, 'run> {
    context: &'a mut Context<'run>,
    instructions: String,
    extensions: Vec<Extension<'a>>,
    /// What its searches of the articles gave the model.
    found: Vec<Passage>,
    has_searched: bool,
}

impl<'a> AgentHost<'a, '_> {
    fn http_tools(&self) -> impl Iterator<Item = &'a HttpTool> {
        self.extensions.iter().filter_map(|extension| match extension {
            Extension::HttpTool(tool) => Some(*tool),
            _ => None,
        })
    }
}

impl Watcher for AgentHost<'_, '_> {
    type Stop = Stop;

    async fn admit(&mut self) -> Result<(), Stop> {
        // The daily caps are for visitors, whose share a scenario must not use up.
        if self.context.rehearsal.is_some() {
            let site = self.context.run.site.clone();
            let refusal = self.context.engine.db.read(move |tx| budget::refusal(tx, &site)).await?;
            return refusal.map_or(Ok(()), |refusal| Err(Stop::Failed(refusal.message)));
        }
        let caps = self.context.engine.resources.caps;
        let admitted =
            self.context.write(move |tx, run| caps::count_request(tx, caps, &run.site, &run.visitor)).await?;
        admitted.map_err(Stop::Failed)?;
        self.context.live.typing();
        Ok(())
    }

    fn partial(&mut self, text: &str) {
        self.context.live.partial(text);
    }

    fn record(&mut self, exchange: Exchange) {
        self.context.step.model_requests.push(ModelRequest {
            model: Some(exchange.model.name().to_string()),
            connection: exchange.model.connection().cloned(),
            started_at: Timestamp::now() - exchange.duration,
            duration_ms: exchange.duration.as_millis() as i64,
            offered: exchange.offered,
            called: exchange.called,
            input_tokens: exchange.tokens.input,
            output_tokens: exchange.tokens.output,
            cost: exchange.model.cost(exchange.tokens),
            error: exchange.failure.map(ToString::to_string),
        });
    }
}

impl Host for AgentHost<'_, '_> {
    async fn offer(&mut self) -> Result<Offer, Stop> {
        let mut offer = Offer { instructions: self.instructions.clone(), tools: Vec::new() };
        for extension in &self.extensions {
            match extension {
                Extension::WidgetTools(tools) => tools.add_to(&mut offer, self.context).await?,
                Extension::HandoffTool(handoff) => offer.tools.push(handoff.tool()),
                Extension::Knowledge(articles) => articles.add_to(&mut offer),
                Extension::HttpTool(_) => {}
            }
        }
        // A page can declare any name, so these come first and keep theirs.
        let on_server: Vec<_> = self.http_tools().map(HttpTool::tool).collect();
        offer.tools.retain(|tool| on_server.iter().all(|own| own.id != tool.id));
        offer.tools.splice(..0, on_server);
        Ok(offer)
    }

    fn situation(&self) -> Option<String> {
        let page = self.context.browser.last_seen.as_ref()?;
        Some(format!("[The visitor's page is at {:?}.]", limits::cut(&page.url, 200)))
    }

    async fn say(&mut self, text: &str, ends_answer: bool) -> Result<(), Stop> {
        let messages = match ends_answer && !self.found.is_empty() {
            true => citations::add_list(&self.context.voice.phrase(Phrase::Sources), text, &self.found),
            false => vec![text.to_owned()],
        };
        for (index, message) in messages.iter().enumerate() {
            match ends_answer && index == 0 {
                true => self.context.answer(message).await?,
                false => self.context.say(AuthorKind::Ai, message, &[]).await?,
            }
        }
        Ok(())
    }

    async fn call(&mut self, tool: ToolId, arguments: Value) -> Result<ToolResult, Stop> {
        let on_server = self.http_tools().find(|own| matches!(&tool, ToolId::Function(name) if *name == own.name));
        if let Some(on_server) = on_server {
            return on_server.call(self.context, arguments).await;
        }
        for extension in &self.extensions {
            match (extension, &tool) {
                (Extension::WidgetTools(tools), ToolId::Function(name)) => {
                    return tools.call(self.context, name, arguments).await;
                }
                (Extension::HandoffTool(handoff), &handoff_tool::ID) => {
                    return handoff.call(self.context, &arguments).await.map(Into::into);
                }
                (Extension::Knowledge(articles), &knowledge::ID) => {
                    self.has_searched = true;
                    return articles.call(self.context, &arguments, &mut self.found).await.map(Into::into);
                }
                _ => {}
            }
        }
        Ok(NO_SUCH_TOOL.to_owned().into())
    }
}
