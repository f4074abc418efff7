//! Talking to a flow through the API, as a visitor who has no browser.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{queue, runs, service::Flows, versions};
use crate::{
    accounts::visitors,
    broker::Topic,
    conversations::{
        self,
        entries::{self, Content},
        visitor::{self, Sender},
    },
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{Channel, ConversationId, Event, Rating, RunId, SiteKey, VisitorId},
    shares::{Party, sources},
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RunFlow {
    text: String,
    /// One that this route created. Without it, a new one begins.
    conversation: Option<ConversationId>,
    /// A tag such as `de`: the language of the flow's default texts, from this message on.
    language: Option<String>,
}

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
    /// Set if the visitor is to be asked whether the reply helped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
}

impl Flows {
    /// Sends a message, and waits until the flow has answered it.
    pub async fn converse(
        &self,
        site: SiteKey,
        RunFlow { text, conversation, language }: RunFlow,
        source: Vec<Party>,
    ) -> Result<FlowReply> {
        let asked = site.clone();
        let known = self.engine.db.look_up(move |tx| api_visitor(tx, &asked, conversation)).await?;
        let speak = move |tx: &Tx| {
            let visitor = known.map_or_else(|| visitors::create_browser(tx, &site).map(|(id, _)| id), Ok)?;
            tx.lock(Lock::visitor(&visitor))?;
            sources::note(tx, &visitor, &source)?;
            let sender = Sender { language, ..Sender::without_browser(site, visitor, Channel::Api) };
            visitor::act(tx, sender, Content::text(text), None)
        };
        self.exchange(speak).await
    }

    /// The same for a test of the draft. Without `text`, the visitor opens the chat.
    pub async fn converse_in_test(&self, id: ConversationId, text: Option<String>) -> Result<FlowReply> {
        let test = self.engine.db.look_up(move |tx| conversations::standing(tx, &id)).await?;
        if !test.is_test {
            return Err(Error::not_found("test"));
        }
        let speak = move |tx: &Tx| {
            tx.lock(Lock::visitor(&test.reach.visitor))?;
            versions::keep_draft_for_tests(tx, &test.site)?;
            let sender = Sender::without_browser(test.site, test.reach.visitor, test.channel);
            visitor::act(tx, sender, text.map_or(Content::Event(Event::Started), Content::text), None)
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
        let (id, seq) = self.engine.db.write(Lock::Nothing, speak).await?;
        let mut changes = self.engine.broker.subscribe(Topic::Conversation(id.clone()));
        loop {
            let id = id.clone();
            let reply = self.engine.db.read(move |tx| {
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

/// None for a new one.
fn api_visitor(tx: &Tx, site: &SiteKey, conversation: Option<ConversationId>) -> Result<Option<VisitorId>> {
    if versions::published(tx, site)?.is_none() {
        return Err(Error::new(Kind::Conflict, "no_flow", "This site has no published flow."));
    }
    let Some(id) = conversation else { return Ok(None) };
    // Otherwise a token could speak as a real visitor, and have the flow reach into their browser.
    Some(conversations::standing(tx, &id)?)
        .filter(|found| found.site == *site && found.channel == Channel::Api)
        .map(|conversation| Some(conversation.reach.visitor))
        .ok_or_else(|| Error::not_found("conversation that this route created"))
}

fn reply(tx: &Tx, conversation: ConversationId, input_seq: i64) -> Result<FlowReply> {
    let steps = runs::steps_for_input(tx, &conversation, input_seq)?;
    let said = steps.iter().flat_map(|(_, step)| &step.messages);
    let messages = said.map(|seq| Ok(entries::get(tx, &conversation, *seq)?.entry)).collect::<Result<Vec<_>>>()?;
    Ok(FlowReply {
        conversation,
        reply: messages.iter().filter_map(|message| message.text.as_deref()).collect::<Vec<_>>().join("\n\n"),
        buttons: messages.last().map(|last| last.buttons.clone()).unwrap_or_default(),
        run: steps.last().map(|(run, _)| run.clone()),
        rating: messages.into_iter().find_map(|message| message.rating),
    })
}
