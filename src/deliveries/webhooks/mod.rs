//! Webhooks, by the Standard Webhooks specification.

mod courier;
pub mod endpoints;
mod events;

use super::worker;
use crate::{broker::Broker, db::Db, outbound::Outbound};

/// Turns what happens into deliveries, and sends them. Runs until it is dropped.
pub async fn work(outbound: Outbound, db: Db, broker: Broker) {
    let courier = courier::Sender { db: db.clone(), outbound };
    tokio::join!(events::relay(&db, &broker), worker::work(courier, db.clone(), broker.clone()));
}

const CHANNEL: &str = "webhook";
