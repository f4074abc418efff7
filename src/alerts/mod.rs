//! Who is told of what: a waiting visitor, an assignment, a mention, an approval.
//!
//! Conversations record a need, and go on. `dispatch` decides once for each who hears of it, tells their consoles, and
//! queues a push for each of their devices. `occasion` has the rules, and is asked again just before each push, so
//! nothing is pushed that has been dealt with, erased or put out of the member's reach since. No table here holds a
//! visitor's words.

mod dispatch;
mod occasion;
mod push;
mod words;

pub use push::{Pusher, check_subscription, public_key};

use crate::{broker::Broker, db::Db, jobs::Job};

/// One turns needs into alerts, and the other sends the pushes.
pub fn jobs(pusher: &Pusher, db: &Db, broker: &Broker) -> [Job; 2] {
    [dispatch::job(db.clone(), broker.clone()), push::job(pusher.clone(), db.clone(), broker.clone())]
}
