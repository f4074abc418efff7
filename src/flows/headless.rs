//! Talking to a flow through the API, as a visitor who has no browser.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Flows, queue, runs, versions};
use crate::{
    accounts::visitors,
    broker::Topic,
    conversations::{
        self,
        entries::Content,
        visitor::{self, Speaker},
    },
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{ConversationId, Event, RunId, SiteKey, VisitorId},
};

/// Stands where a conversation lists its browsers. No page has this id, so no call can reach one.
const NO_BROWSER: &str = "api";

#[derive(Serialize, ToSchema)]
pub struct FlowReply {
    pub conversation: ConversationId,
    /// The flow's messages in Markdown, with a blank line between them. Empty while a person has the conversation.
    pub reply: String,
    /// The answers that its last message offers.
    pub buttons: Vec<String>,
    /// The last run that the message set off.
    #[schema(required)]
    pub run: Option<RunId>,
}

impl Flows {
    /// Sends a message, and waits until the flow has answered it.
    pub async fn converse(
        &self,
        site: SiteKey,
        conversation: Option<ConversationId>,
        text: String,
    ) -> Result<FlowReply> {
        let speak = move |tx: &Tx| send(tx, site.clone(), api_visitor(tx, &site, conversation)?, Content::text(text));
        self.exchange(speak).await
    }

    /// The same for a test of the draft. Without `text`, the visitor opens the chat.
    pub async fn converse_in_test(&self, id: ConversationId, text: Option<String>) -> Result<FlowReply> {
        let speak = move |tx: &Tx| {
            let test = Some(conversations::standing(tx, &id)?).filter(|conversation| conversation.is_test);
            let test = test.ok_or_else(|| Error::not_found("test"))?;
            versions::freeze_draft(tx, &test.site)?;
            send(tx, test.site, test.reach.visitor, text.map_or(Content::Event(Event::Started), Content::text))
        };
        self.exchange(speak).await
    }

    async fn exchange(
        &self,
        speak: impl FnOnce(&Tx) -> Result<(ConversationId, i64)> + Send + 'static,
    ) -> Result<FlowReply> {
        let _busy = self.busy.token();
        if self.is_draining() {
            return Err(Error::shutting_down());
        }
        let (id, seq) = self.db.write(speak).await?;
        let mut changes = self.broker.subscribe(Topic::Conversation(id.clone()));
        loop {
            let id = id.clone();
            let reply = self.db.read(move |tx| {
                // Fails once the conversation has been erased.
                conversations::standing(tx, &id)?;
                queue::is_answered(tx, &id, seq)?.then(|| reply(tx, id, seq)).transpose()
            });
            if let Some(reply) = reply.await? {
                return Ok(reply);
            }
            changes.next().await;
        }
    }
}

fn api_visitor(tx: &Tx, site: &SiteKey, conversation: Option<ConversationId>) -> Result<VisitorId> {
    if versions::published(tx, site)?.is_none() {
        return Err(Error::new(Kind::Conflict, "no_flow", "This site has no published flow."));
    }
    let Some(id) = conversation else { return Ok(visitors::create_browser(tx, site)?.0) };
    // Otherwise a token could speak as a real visitor, and have the flow reach into their browser.
    Some(conversations::standing(tx, &id)?)
        .filter(|found| found.site == *site && !found.is_test && found.reach.browsers == [NO_BROWSER.into()])
        .map(|conversation| conversation.reach.visitor)
        .ok_or_else(|| Error::not_found("conversation that this route created"))
}

/// Returns the entry's conversation and `seq`.
fn send(tx: &Tx, site: SiteKey, visitor: VisitorId, content: Content) -> Result<(ConversationId, i64)> {
    let id = visitor::act(tx, &Speaker { site, visitor, browser: NO_BROWSER.into() }, content, None)?;
    let seq = tx.one("SELECT revision FROM conversations WHERE id = ?1", &[&id], |row| row.get("revision"))?;
    Ok((id, seq))
}

fn reply(tx: &Tx, conversation: ConversationId, input_seq: i64) -> Result<FlowReply> {
    let steps = runs::steps_for_input(tx, &conversation, input_seq)?;
    let said = steps.iter().flat_map(|(_, step)| &step.messages);
    let messages = said.map(|seq| queue::entry_at(tx, &conversation, *seq)).collect::<Result<Vec<_>>>()?;
    Ok(FlowReply {
        conversation,
        reply: messages.iter().filter_map(|message| message.text.as_deref()).collect::<Vec<_>>().join("\n\n"),
        buttons: messages.last().map(|last| last.buttons.clone()).unwrap_or_default(),
        run: steps.last().map(|(run, _)| run.clone()),
    })
}
