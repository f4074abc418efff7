//! How a connection is opened, and what it keeps between transactions.

use std::{sync::Arc, time::Duration};

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use futures_util::FutureExt;
use quick_cache::sync::Cache;
use tokio_postgres::{Client, Config, NoTls, Statement, config::SslMode, types::Type};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::sync::CancellationToken;

use super::{errors::cannot_open, tls::TlsSettings};
use crate::error::{Error, Result};

/// The timeouts free the locks of a server that freezes while it holds them. A commit must wait for the disk,
/// whatever the server's default is. A prepared statement keeps its plan, so one that was planned while its table was
/// small must not go on reading all of it.
const SESSION: &str = "SET lock_timeout = '20s'; SET idle_in_transaction_session_timeout = '5s';
    SET client_min_messages = warning; SET enable_seqscan = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

#[derive(Clone)]
pub struct Connector {
    config: Config,
    tls: Option<MakeRustlsConnect>,
}

impl Connector {
    pub fn new(url: &str) -> Result<Self> {
        let (tls, url) = TlsSettings::take_from(url);
        let mut config: Config = url.parse().map_err(cannot_open)?;
        config.application_name("pagehand").connect_timeout(Duration::from_secs(5));
        config.keepalives_idle(Duration::from_secs(5)).keepalives_interval(Duration::from_secs(2));
        config.tcp_user_timeout(Duration::from_secs(15));
        let tls = tls.connector(&config);
        let tls = tls.map_err(|cause| Error::invalid(format!("Cannot reach PostgreSQL over TLS: {cause}.")))?;
        config.ssl_mode(if tls.is_some() { SslMode::Require } else { SslMode::Disable });
        Ok(Self { config, tls })
    }

    /// Its connections give up on a silent host within 4 s, so that a lease is renewed in time after a failover.
    pub fn impatient(mut self) -> Self {
        self.config.keepalives_idle(Duration::from_secs(1)).keepalives_interval(Duration::from_secs(1));
        self.config.tcp_user_timeout(Duration::from_secs(4));
        self
    }

    pub async fn connect(&self) -> Result<Connection, tokio_postgres::Error> {
        let (client, exchange) = match self.tls.clone() {
            Some(tls) => self.config.connect(tls).await.map(|(client, exchange)| (client, exchange.boxed()))?,
            None => self.config.connect(NoTls).await.map(|(client, exchange)| (client, exchange.boxed()))?,
        };
        let closed = CancellationToken::new();
        let on_close = closed.clone().drop_guard();
        tokio::spawn(exchange.map(move |_| drop(on_close)));
        client.batch_execute(SESSION).await?;
        Ok(Connection { client: Arc::new(client), statements: Cache::new(256), closed })
    }
}

pub struct Connection {
    pub client: Arc<Client>,
    pub statements: Cache<(String, Vec<Type>), Statement>,
    pub closed: CancellationToken,
}

impl Manager for Connector {
    type Type = Connection;
    type Error = tokio_postgres::Error;

    async fn create(&self) -> Result<Connection, Self::Error> {
        // Its state is large, and would otherwise be part of every task that uses the database.
        Box::pin(self.connect()).await
    }

    /// A connection hears by itself that PostgreSQL has restarted, so none is tried before it is used.
    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Self::Error> {
        if connection.closed.is_cancelled() { Err(RecycleError::message("closed")) } else { Ok(()) }
    }
}
