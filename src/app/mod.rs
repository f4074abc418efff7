//! What the doors share: a server's settings and its services.

pub mod config;
mod identities;
pub mod metrics;
pub mod proxies;
pub mod shares;
mod sign_ins;
mod uses;

use std::sync::Arc;

use config::Config;
use metrics_exporter_prometheus::PrometheusHandle;
use shares::Shares;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    alerts::Pusher, broker::Broker, calls::Calls, conversations::files::Files, db::Db, deliveries::mail::Smtp,
    flows::Flows, jobs::Lease, mail_servers::MailServers, models::Models, pages::Pages, secrets::Vault, sso::Sso,
};

pub type App = Arc<Services>;

pub struct Services {
    pub config: Config,
    /// An origin, with no trailing slash.
    pub public_url: String,
    pub lease: Arc<Lease>,
    pub db: Db,
    pub vault: Vault,
    pub broker: Broker,
    pub pages: Pages,
    pub calls: Arc<Calls>,
    pub files: Files,
    pub mail_servers: MailServers,
    pub smtp: Smtp,
    pub sso: Sso,
    pub pusher: Pusher,
    pub models: Models,
    pub flows: Arc<Flows>,
    pub shares: Shares,
    pub identities: identities::Identities,
    pub uses: uses::Uses,
    pub metrics: PrometheusHandle,
    /// The open sockets, which close when `closing` is cancelled.
    pub sockets: TaskTracker,
    pub closing: CancellationToken,
}
