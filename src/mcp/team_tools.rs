//! The tools of a member's token. Each does what its route in the HTTP API does, under the same scope.

use rmcp::model::{CallToolResult, Tool, ToolAnnotations};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use super::{Door, FunctionCall, object, outcome};
use crate::{
    accounts::access::Access,
    calls::threads,
    conversations::{
        entries::{After, Content},
        inbox, listing, standing_for, team,
    },
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{ConversationStatus, List, Priority, Scope, limits},
};

/// Smaller than the API's stretches, since all of it goes into a model's context.
const CONVERSATIONS_AT_ONCE: usize = 20;
const ENTRIES_AT_ONCE: usize = 50;

/// A tool's arguments. The comment on the type describes the tool to the model.
trait TeamTool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const SCOPE: Scope;
    const EFFECT: Effect;

    async fn run(self, door: &Door, given_up: CancellationToken) -> Result<CallToolResult>;
}

#[derive(PartialEq)]
enum Effect {
    Reads,
    Adds,
    Anything,
}

pub fn list(access: &Access) -> Vec<Tool> {
    let tools = [
        describe::<ListConversations>(access),
        describe::<ReadConversation>(access),
        describe::<JoinConversation>(access),
        describe::<SendMessage>(access),
        describe::<ListFunctions>(access),
        describe::<CallFunction>(access),
    ];
    tools.into_iter().flatten().collect()
}

/// None if there is no such tool.
pub async fn call(
    door: &Door,
    name: &str,
    arguments: Value,
    given_up: CancellationToken,
) -> Result<Option<CallToolResult>> {
    let result = match name {
        ListConversations::NAME => run::<ListConversations>(door, arguments, given_up).await,
        ReadConversation::NAME => run::<ReadConversation>(door, arguments, given_up).await,
        JoinConversation::NAME => run::<JoinConversation>(door, arguments, given_up).await,
        SendMessage::NAME => run::<SendMessage>(door, arguments, given_up).await,
        ListFunctions::NAME => run::<ListFunctions>(door, arguments, given_up).await,
        CallFunction::NAME => run::<CallFunction>(door, arguments, given_up).await,
        _ => return Ok(None),
    };
    result.map(Some)
}

fn describe<T: TeamTool>(access: &Access) -> Option<Tool> {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = object(generator.into_root_schema_for::<T>().into());
    let description = schema.get("description").and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
    schema.retain(|key, _| !matches!(key.as_str(), "$schema" | "title" | "description"));
    let hints = ToolAnnotations::new().read_only(T::EFFECT == Effect::Reads).destructive(T::EFFECT == Effect::Anything);
    access.allows(T::SCOPE).then(|| Tool::new(T::NAME, description, schema).with_annotations(hints))
}

async fn run<T: TeamTool>(door: &Door, arguments: Value, given_up: CancellationToken) -> Result<CallToolResult> {
    door.access.require(T::SCOPE)?;
    let tool: T = serde_path_to_error::deserialize(arguments).map_err(|cause| {
        Error::invalid(limits::cut(&format!("The arguments were refused: {cause}."), limits::ERROR_MESSAGE_CHARS))
    })?;
    tool.run(door, given_up).await
}

fn success(value: impl Serialize) -> Result<CallToolResult> {
    serde_json::to_value(value).map(CallToolResult::structured).map_err(Error::internal)
}

/// Lists conversations with visitors, latest activity first. `online` says whether the visitor has a page open, and
/// `waiting_since` that they await an answer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListConversations {
    status: Option<ConversationStatus>,
    /// A site's key.
    site: Option<String>,
    /// The name of a tag that they must have.
    tag: Option<String>,
    priority: Option<Priority>,
    /// Words that a message, a note or the visitor's name must have.
    search: Option<String>,
    /// The `next_cursor` of the answer before, to read on.
    cursor: Option<String>,
}

impl TeamTool for ListConversations {
    const NAME: &str = "list_conversations";
    const SCOPE: Scope = Scope::ConversationsRead;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, door: &Door, _: CancellationToken) -> Result<CallToolResult> {
        let (member, site) = (door.actor.member.clone(), self.site.as_deref().map(Into::into));
        let (tag, priority) = (self.tag.map(Into::into), self.priority);
        let filter = listing::Filter { status: self.status, site, tag, priority, q: self.search, ..Default::default() };
        let mut list = listing::list(&door.app.db, member, filter, self.cursor, CONVERSATIONS_AT_ONCE).await?;
        inbox::with_presence(&door.app.pages, &mut list.items).await;
        success(list)
    }
}

/// Reads a conversation and its entries, oldest first: messages, calls, events, and notes that the visitor cannot see.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadConversation {
    /// The conversation's id.
    conversation: String,
    /// Only the entries after the one with this `seq`. Use it to read on while `more` is true, or to see what is new.
    after_seq: Option<i64>,
}

impl TeamTool for ReadConversation {
    const NAME: &str = "read_conversation";
    const SCOPE: Scope = Scope::ConversationsRead;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, door: &Door, _: CancellationToken) -> Result<CallToolResult> {
        let member = door.actor.member.clone();
        let read = move |tx: &Tx| {
            let id = standing_for(tx, &member, &self.conversation.as_str().into())?.id;
            let mut entries =
                threads::for_members(tx, &id, After::Seq(self.after_seq.unwrap_or(0)), ENTRIES_AT_ONCE + 1)?;
            let more = entries.len() > ENTRIES_AT_ONCE;
            entries.truncate(ENTRIES_AT_ONCE);
            // Fifty outlines would fill a model's context, and `read_page` gives the page as it is now.
            for call in entries.iter_mut().filter_map(|entry| entry.call.as_mut()) {
                call.result = call.result_without_outline();
            }
            Ok((inbox::get(tx, &id)?, entries, more))
        };
        let (conversation, entries, more) = door.app.db.read(read).await?;
        let conversation = inbox::present(&door.app.pages, conversation).await;
        success(json!({"conversation": conversation, "entries": entries, "more": more}))
    }
}

/// Joins a conversation, which is needed before calling its functions. The visitor is told, and the site's automatic
/// answers stop.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct JoinConversation {
    /// The conversation's id.
    conversation: String,
}

impl TeamTool for JoinConversation {
    const NAME: &str = "join_conversation";
    const SCOPE: Scope = Scope::ConversationsWrite;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, door: &Door, _: CancellationToken) -> Result<CallToolResult> {
        let (actor, id) = (door.actor.clone(), self.conversation.as_str().into());
        let lock = Lock::conversation(&id);
        let join = move |tx: &Tx| {
            team::join(tx, &standing_for(tx, &actor.member, &id)?, &actor)?;
            inbox::get(tx, &id)
        };
        success(inbox::present(&door.app.pages, door.app.db.write(lock, join).await?).await)
    }
}

/// Writes to the visitor, which joins the conversation and reopens it if it was resolved. Or leaves a note for the team.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendMessage {
    /// The conversation's id.
    conversation: String,
    /// Plain text, of at most 10,000 characters.
    text: String,
    /// True for a note, which the visitor does not see. In one, `@` before a colleague's name alerts them.
    #[serde(default)]
    note: bool,
    /// Any unique text of up to 64 characters. Sending again with the same one makes no second message.
    idempotency_key: Option<String>,
}

impl TeamTool for SendMessage {
    const NAME: &str = "send_message";
    const SCOPE: Scope = Scope::ConversationsWrite;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, door: &Door, _: CancellationToken) -> Result<CallToolResult> {
        let Self { conversation, text, note, idempotency_key } = self;
        let (actor, id) = (door.actor.clone(), conversation.as_str().into());
        let content = if note { Content::Note(text) } else { Content::text(text) };
        let lock = Lock::conversation(&id);
        let write =
            move |tx: &Tx| team::write(tx, standing_for(tx, &actor.member, &id)?, &actor, content, idempotency_key);
        success(door.app.db.write(lock, write).await?)
    }
}

/// Lists the functions that call_function can run on the visitor's current page, each with the JSON Schema of its
/// arguments. The list changes as the visitor moves about, and is empty while they have no page open.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListFunctions {
    /// The conversation's id.
    conversation: String,
}

impl TeamTool for ListFunctions {
    const NAME: &str = "list_functions";
    const SCOPE: Scope = Scope::FunctionsCall;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, door: &Door, _: CancellationToken) -> Result<CallToolResult> {
        success(List::complete(door.functions(&self.conversation.as_str().into()).await?))
    }
}

/// Runs one of the page's functions in the visitor's browser, and waits for it. Join the conversation first. With the
/// status `refused` it did not run. With `timeout` or `interrupted` it may have run, so check before trying again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CallFunction {
    /// The conversation's id.
    conversation: String,
    /// Exactly as list_functions gave it.
    name: String,
    /// They must match the function's `parameters`.
    #[serde(default)]
    arguments: Map<String, Value>,
    /// How many seconds to wait for the page: 10 by default, 300 at most.
    timeout_s: Option<f64>,
    /// Any unique text. Calling again with the same one gives the first call's outcome and runs nothing.
    idempotency_key: Option<String>,
}

impl TeamTool for CallFunction {
    const NAME: &str = "call_function";
    const SCOPE: Scope = Scope::FunctionsCall;
    const EFFECT: Effect = Effect::Anything;

    async fn run(self, door: &Door, given_up: CancellationToken) -> Result<CallToolResult> {
        let call = FunctionCall {
            conversation: self.conversation.as_str().into(),
            name: self.name,
            arguments: self.arguments.into(),
            timeout: limits::handler_wait(self.timeout_s),
            sensitive: false,
            idempotency_key: self.idempotency_key,
        };
        Ok(outcome(&door.call(call, given_up).await?))
    }
}
