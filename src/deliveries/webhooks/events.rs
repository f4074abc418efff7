//! From the conversations' journal to the outbox. One transaction takes a line and enqueues its deliveries.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::{CHANNEL, endpoints};
use crate::{
    accounts::visitors,
    broker::{Broker, Topic},
    conversations::{
        self,
        journal::{self, Line},
    },
    db::{Db, Tx},
    deliveries::{
        outbox::{self, NewDelivery},
        worker::POLL,
    },
    error::Result,
    protocol::{Entry, EntryKind, Event, Timestamp, WebhookData, WebhookEvent, WebhookPayload},
    threads,
};

/// Few enough that other writes do not wait long behind them.
const LINES_AT_ONCE: usize = 64;
const AFTER_FAILURE: Duration = Duration::from_secs(1);

pub async fn relay(db: &Db, broker: &Broker) {
    let mut written = broker.subscribe(Topic::Journal);
    loop {
        let drain = async {
            while !db.read(journal::is_empty).await? {
                db.write(|tx| journal::take(tx, LINES_AT_ONCE)?.into_iter().try_for_each(|line| enqueue(tx, line)))
                    .await?;
            }
            Result::<()>::Ok(())
        };
        match drain.await {
            Ok(()) => drop(timeout(POLL, written.next()).await),
            Err(_) => sleep(AFTER_FAILURE).await,
        }
    }
}

fn enqueue(tx: &Tx, line: Line) -> Result<()> {
    let conversation = conversations::standing(tx, &line.conversation)?;
    let visitor = visitors::get(tx, &conversation.reach.visitor)?;
    let entry = threads::with_call(tx, line.entry)?;
    let webhooks = endpoints::list(tx, &conversation.site)?;
    for event in events_of(&entry) {
        let data =
            WebhookData { site: &conversation.site, conversation: &conversation.id, visitor: &visitor, entry: &entry };
        let payload = WebhookPayload { r#type: event, timestamp: line.at, data };
        for webhook in webhooks.iter().filter(|webhook| webhook.enabled && webhook.events.contains(&event)) {
            let delivery = NewDelivery {
                channel: CHANNEL,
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
        _ => None,
    };
    (entry.seq == 1).then_some(WebhookEvent::ConversationCreated).into_iter().chain(own)
}
