//! Webhooks, by the Standard Webhooks specification.

mod courier;
pub mod endpoints;
mod events;

use super::worker;
use crate::{broker::Broker, db::Db, jobs::Job, outbound::Outbound};

/// One turns what happens into deliveries, and the other sends them.
pub fn jobs(outbound: Outbound, db: &Db, broker: &Broker) -> [Job; 2] {
    let courier = courier::Sender { db: db.clone(), outbound };
    [events::job(db.clone(), broker.clone()), worker::job("webhook_deliveries", courier, db.clone(), broker.clone())]
}

const COURIER: &str = "webhook";
