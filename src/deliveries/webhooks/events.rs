//! From the conversations' journal to the outbox. One transaction takes a line and enqueues its deliveries.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::{COURIER, endpoints};
use crate::{
    accounts::visitors,
    broker::{Broker, Topic},
    calls::threads,
    conversations::{
        self, entries,
        journal::{self, Line},
        tagging, tags,
    },
    db::{Db, Lock, Tx},
    deliveries::{
        outbox::{self, NewDelivery},
        worker::POLL,
    },
    error::Result,
    jobs::Job,
    protocol::{ConversationId, Entry, EntryKind, Event, Timestamp, WebhookData, WebhookEvent, WebhookPayload},
};

/// Few enough that other writes do not wait long behind them.
const LINES_AT_ONCE: usize = 64;
const CONVERSATIONS_AT_ONCE: usize = 8;

pub fn job(db: Db, broker: Broker) -> Job {
    Job::new("webhook_events", Duration::ZERO, (db, broker), |(db, broker)| async move {
        let mut written = broker.subscribe(Topic::Journal);
        loop {
            let conversations = db.look_up(|tx| journal::oldest(tx, LINES_AT_ONCE)).await?;
            if conversations.is_empty() {
                let _ = timeout(POLL, written.next()).await;
            }
            let relay = |id| db.write(Lock::conversation(&id), move |tx| relay(tx, &id));
            stream::iter(conversations).map(Ok).try_for_each_concurrent(CONVERSATIONS_AT_ONCE, relay).await?;
        }
    })
}

fn relay(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    journal::take(tx, conversation, LINES_AT_ONCE)?.into_iter().try_for_each(|line| enqueue(tx, conversation, line))
}

fn enqueue(tx: &Tx, id: &ConversationId, line: Line) -> Result<()> {
    let conversation = conversations::standing(tx, id)?;
    let visitor = visitors::get(tx, &conversation.reach.visitor)?;
    let mut entry = threads::with_call(tx, entries::get(tx, id, line.seq)?)?;
    entry.call = entry.call.map(|call| call.without_page());
    let webhooks = endpoints::list(tx, &conversation.site)?;
    let (tags, priority) = (tags::names_on(tx, id)?, tagging::priority(tx, id)?);
    for event in events_of(&entry) {
        let data = WebhookData {
            site: &conversation.site,
            conversation: &conversation.id,
            visitor: &visitor,
            tags: &tags,
            priority,
            entry: &entry,
        };
        let payload = WebhookPayload { r#type: event, timestamp: line.at, data };
        for webhook in webhooks.iter().filter(|webhook| webhook.enabled && webhook.events.contains(&event)) {
            let delivery = NewDelivery {
                courier: COURIER,
                destination: &webhook.id.0,
                payload: &payload,
                visitor: Some(&visitor.id),
                conversation: Some(&conversation.id),
                due_at: Timestamp::now(),
            };
            outbox::enqueue(tx, delivery)?;
        }
    }
    Ok(())
}

fn events_of(entry: &Entry) -> impl Iterator<Item = WebhookEvent> {
    let own = match (entry.kind, &entry.event) {
        (EntryKind::Message, _) => Some(WebhookEvent::MessageCreated),
        (EntryKind::Call, _) => Some(WebhookEvent::CallEnded),
        (_, Some(Event::Joined)) => Some(WebhookEvent::ConversationJoined),
        (_, Some(Event::Left)) => Some(WebhookEvent::ConversationLeft),
        (_, Some(Event::HandedOff { .. })) => Some(WebhookEvent::ConversationHandedOff),
        (_, Some(Event::Resolved)) => Some(WebhookEvent::ConversationResolved),
        (_, Some(Event::Rated { .. })) => Some(WebhookEvent::ConversationRated),
        (_, Some(Event::TagsChanged { .. })) => Some(WebhookEvent::ConversationTagsChanged),
        (_, Some(Event::PriorityChanged { .. })) => Some(WebhookEvent::ConversationPriorityChanged),
        _ => None,
    };
    (entry.seq == 1).then_some(WebhookEvent::ConversationCreated).into_iter().chain(own)
}
