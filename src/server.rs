//! Starting a server, and stopping it in order.

use std::{convert::Infallible, net::SocketAddr, sync::Arc, time::Duration};

use tokio::{
    net::{TcpListener, TcpSocket},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

use crate::{
    alerts::{self, Pusher},
    app::{App, Services, config::Config, metrics, shares::Shares},
    assignment,
    broker::Broker,
    calls::{Calls, abandoned, outlines},
    channels,
    conversations::{files::Files, grants, indexing, triage},
    db::{DatabaseUrl, Db, Lock, ServerLock, Tx, commands},
    deliveries::{
        mail::{self, Smtp},
        webhooks,
    },
    error::{Error, Result},
    flows::Flows,
    http,
    jobs::{self, Job, Lease},
    knowledge,
    mail_servers::MailServers,
    pages::Pages,
    privacy::{remains, retention},
    protocol::ServerId,
    reports::weekly,
    resolving,
    secrets::Vault,
    shares,
    socket::sweep,
    sso::Sso,
};

/// After a restart, every visitor connects at once.
const BACKLOG: u32 = 8_192;
/// How long a shutdown waits for slow clients, once the calls have ended.
const FAREWELL: Duration = Duration::from_secs(5);

pub struct Server {
    pub app: App,
    pub address: SocketAddr,
    listener: TcpListener,
    stop: StopSignal,
    lock: ServerLock,
}

impl Server {
    /// Requests queue from here on, and are answered by [`Self::run`].
    pub async fn bind(config: Config, database: &DatabaseUrl) -> Result<Self> {
        let stop = StopSignal::listen().map_err(Error::internal)?;
        let vault = Vault::open(&config.keys, database)?;
        let files = Files::open(&config.files)?;
        let resources = config.flows.resources(vault.clone(), files.clone())?;
        let broker = Broker::default();
        let db = Db::open(database, broker.clone()).await?;
        let lock = db.lock_for_server(!config.nats.is_empty()).await?;
        let (listener, address) = listen(config.listen)?;
        let id = ServerId::generate();
        if !config.nats.is_empty() {
            broker.join_cluster(&config.nats, &db.write(Lock::Team, installation_id).await?, &id).await?;
        }
        let pages = Pages::start(broker.clone()).await?;
        let calls = Calls::start(db.clone(), broker.clone(), pages.clone(), id.clone()).await?;
        let public_url = config.public_url.clone().unwrap_or_else(|| local_url(address));
        let mail_servers = MailServers::new(db.clone(), vault.clone(), config.flows.outbound());
        let app = Arc::new(Services {
            models: resources.models.clone(),
            flows: Flows::new(resources, db.clone(), broker.clone(), pages.clone(), calls.clone(), id.clone()),
            smtp: Smtp::open(&config.mail, mail_servers.clone(), db.clone(), vault.clone(), &public_url).await?,
            sso: Sso::new(db.clone(), vault.clone(), config.flows.outbound(), &public_url),
            pusher: Pusher::new(db.clone(), config.flows.outbound(), &public_url),
            mail_servers,
            files,
            public_url,
            calls,
            shares: Shares::new(&config),
            metrics: metrics::install()?,
            // Last, so that a server which cannot start leaves none behind.
            lease: Lease::take(&db, broker.clone(), id).await?,
            identities: Default::default(),
            uses: Default::default(),
            sockets: Default::default(),
            closing: CancellationToken::new(),
            config,
            db,
            vault,
            broker,
            pages,
        });
        abandoned::end_all(&app.db).await?;
        let vault = app.vault.clone();
        if let Some(trouble) = app.db.read(move |tx| vault.trouble(tx)).await? {
            tracing::warn!("{trouble}");
        }
        Ok(Self { app, address, listener, stop, lock })
    }

    /// Serves until Ctrl-C or SIGTERM.
    pub async fn run(self) -> Result<()> {
        let Self { app, listener, mut stop, lock, .. } = self;
        let serving = tokio::spawn(http::listen::serve(listener, http::router(app.clone()), app.clone()));
        let renewing = tokio::spawn(app.lease.clone().keep());
        let mut background = JoinSet::new();
        for job in all_jobs(&app) {
            background.spawn(jobs::run(job, app.db.clone(), app.broker.clone(), app.lease.clone()));
        }
        background.spawn(app.flows.clone().work());
        background.spawn(app.flows.finder().clone().keep_loaded(app.broker.clone()));
        background.spawn(sweep::keep_pages_current(app.clone()));
        background.spawn(commands::watch(app.db.clone(), app.broker.clone()));
        background.spawn(http::warnings::watch(app.clone()));
        background.spawn(app.smtp.clone().follow_changes(app.broker.clone()));
        background.spawn(keep_house(app.clone()));
        tracing::info!(address = %self.address, "serving");
        let outcome = tokio::select! {
            () = drain_when_told(&app, &mut stop) => Ok(()),
            () = lock.lost.cancelled() => {
                Err(Error::invalid("Another Pagehand server took the database while this one could not reach it."))
            }
            // A job's own failures never get this far.
            Some(Err(panic)) = background.join_next() => Err(Error::internal(panic)),
        };
        app.flows.stop_taking_turns();
        background.shutdown().await;

        // Sockets stay open until the calls have ended, since results arrive on them.
        app.calls.shut_down().await;
        app.closing.cancel();
        app.sockets.close();
        let _ = tokio::time::timeout(FAREWELL, async { tokio::join!(serving, app.sockets.wait()) }).await;
        renewing.abort();
        app.lease.give_up().await;
        outcome
    }
}

/// All else goes on meanwhile, since runs make calls and speak to sockets. A second signal ends the wait.
async fn drain_when_told(app: &App, stop: &mut StopSignal) {
    stop.received().await;
    tracing::info!("shutting down");
    tokio::select! {
        biased;
        () = app.flows.drain() => {}
        () = stop.received() => {}
    }
}

fn installation_id(tx: &Tx) -> Result<String> {
    let id = uuid::Uuid::now_v7().simple().to_string();
    tx.execute("INSERT INTO installation (id) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM installation)", &[&id])?;
    tx.one("SELECT id FROM installation", &[], |row| row.get("id"))
}

async fn keep_house(app: App) -> Infallible {
    let mut minutes = tokio::time::interval(Duration::from_secs(60));
    loop {
        minutes.tick().await;
        app.shares.forget_idle();
        app.uses.begin_minute();
        app.metrics.run_upkeep();
    }
}

fn all_jobs(app: &App) -> Vec<Job> {
    let Services { db, broker, config, .. } = &**app;
    let mut jobs = vec![
        abandoned::job(db.clone(), broker.clone()),
        outlines::job(db.clone()),
        triage::job(db.clone()),
        assignment::job(db.clone(), broker.clone()),
        resolving::job(db.clone(), broker.clone()),
        grants::job(db.clone()),
        app.files.job(db.clone()),
        retention::job(db.clone()),
        remains::job(db.clone()),
        indexing::job(db.clone()),
        knowledge::vector_job(db.clone(), broker.clone(), app.models.clone()),
        shares::daily::job(db.clone()),
        weekly::job(db.clone(), app.smtp.clone(), &app.public_url),
        knowledge::sources::job(config.flows.outbound(), db.clone(), broker.clone()),
    ];
    jobs.extend(alerts::jobs(&app.pusher, db, broker));
    jobs.extend(channels::jobs(app));
    jobs.extend(webhooks::jobs(config.flows.outbound(), db, broker));
    jobs.extend(mail::jobs(app.smtp.clone(), &config.mail, &app.public_url, db, &app.files, broker));
    jobs
}

pub fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr)> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        #[cfg(unix)]
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        let listener = socket.listen(BACKLOG)?;
        let bound = listener.local_addr()?;
        Ok::<_, std::io::Error>((listener, bound))
    };
    listen()
        .map_err(|cause| Error::invalid(format!("Cannot listen on {address}: {cause}. Choose another with --listen.")))
}

fn local_url(address: SocketAddr) -> String {
    match address.ip().is_unspecified() {
        true => format!("http://localhost:{}", address.port()),
        false => format!("http://{address}"),
    }
}

/// Set up before the server says that it is ready, so that no signal after that is missed.
struct StopSignal {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

impl StopSignal {
    #[cfg(unix)]
    fn listen() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?] })
    }

    #[cfg(unix)]
    async fn received(&mut self) {
        let [interrupt, terminate] = &mut self.signals;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }

    #[cfg(not(unix))]
    fn listen() -> std::io::Result<Self> {
        Ok(Self {})
    }

    #[cfg(not(unix))]
    async fn received(&mut self) {
        let _ = tokio::signal::ctrl_c().await;
    }
}
