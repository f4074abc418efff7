//! What runs work with.

use std::sync::Arc;

use super::{caps::Caps, pictures::Pictures, secrets::FlowSecrets};
use crate::{
    broker::Broker, calls::Calls, db::Db, knowledge::Finder, models::Models, outbound::Outbound, pages::Pages,
};

/// What the operator gives flows.
pub struct Resources {
    pub models: Models,
    pub pictures: Pictures,
    pub caps: Caps,
    pub secrets: FlowSecrets,
    pub outbound: Outbound,
}

pub struct Engine {
    pub resources: Resources,
    pub db: Db,
    pub broker: Broker,
    pub pages: Pages,
    pub finder: Finder,
    pub calls: Arc<Calls>,
}
