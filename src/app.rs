//! What the doors share.

use std::sync::Arc;

use metrics_exporter_prometheus::PrometheusHandle;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    broker::Broker, calls::Calls, config::Config, db::Db, deliveries::mail::Smtp, files::Files, flows::Flows,
    pages::Pages, protocol::NodeId, throttle::Throttles,
};

pub type App = Arc<Services>;

pub struct Services {
    pub config: Config,
    /// An origin, with no trailing slash.
    pub public_url: String,
    pub node: NodeId,
    pub db: Db,
    pub broker: Broker,
    pub pages: Pages,
    pub calls: Arc<Calls>,
    pub files: Files,
    pub smtp: Option<Smtp>,
    pub flows: Arc<Flows>,
    pub throttles: Throttles,
    pub metrics: PrometheusHandle,
    /// The open sockets, which close when `closing` is cancelled.
    pub sockets: TaskTracker,
    pub closing: CancellationToken,
}
