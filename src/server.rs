//! Starting a server, and stopping it in order.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;

use crate::{
    app::{App, Services},
    broker::Broker,
    calls::Calls,
    config::Config,
    conversations::triage,
    db::{DatabaseUrl, Db, ServerLock, Tx},
    deliveries::{
        mail::{self, Smtp},
        webhooks, worker,
    },
    error::{Error, Result},
    files::Files,
    flows::Flows,
    http, leases,
    pages::Pages,
    privacy,
    protocol::NodeId,
    telemetry,
    throttle::Throttles,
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
        let resources = config.flows.resources()?;
        let broker = Broker::default();
        let lock = ServerLock::acquire(database, !config.nats.is_empty()).await?;
        let db = Db::open(database, broker.clone()).await?;
        let (listener, address) = listen(config.listen)?;
        let node = NodeId::generate();
        if !config.nats.is_empty() {
            broker.join_cluster(&config.nats, &db.write(installation_id).await?, &node).await?;
        }
        let pages = Pages::start(broker.clone()).await?;
        let calls = Calls::start(db.clone(), broker.clone(), pages.clone(), node.clone()).await?;
        let public_url = config.public_url.clone().unwrap_or_else(|| local_url(address));
        let app = Arc::new(Services {
            flows: Flows::new(resources, db.clone(), broker.clone(), pages.clone(), calls.clone(), node.clone()),
            files: Files::open(&config.files)?,
            smtp: Smtp::new(&config.mail, &db, &public_url)?,
            public_url,
            node,
            calls,
            throttles: Throttles::new(&config),
            metrics: telemetry::install()?,
            sockets: Default::default(),
            closing: CancellationToken::new(),
            config,
            db,
            broker,
            pages,
        });
        leases::take(&app).await?;
        Ok(Self { app, address, listener, stop, lock })
    }

    /// Serves until Ctrl-C or SIGTERM.
    pub async fn run(self) -> Result<()> {
        let Self { app, listener, mut stop, lock, .. } = self;
        let serving = tokio::spawn(http::listen::serve(listener, http::router(app.clone()), app.closing.clone()));
        let renewing = tokio::spawn(leases::keep(app.clone()));
        tracing::info!(address = %self.address, "serving");
        let mut outcome = Ok(());
        tokio::select! {
            () = drain_when_told(&app, &mut stop) => {}
            () = lock.lost.cancelled() => {
                outcome = Err(Error::invalid("Another Pagehand server took the database while it was restarting."));
            }
            _ = privacy::retention::enforce(&app.db) => {}
            () = webhooks::work(app.config.flows.outbound(), app.db.clone(), app.broker.clone()) => {}
            () = keep_house(&app) => {}
            _ = triage::wake_when_due(&app.db) => {}
            () = send_mail(&app) => {}
            () = app.files.sweep(&app.db) => {}
            _ = app.flows.clone().work() => {}
        }

        // Sockets stay open until the calls have ended, since results arrive on them.
        app.calls.shut_down().await;
        app.closing.cancel();
        app.sockets.close();
        let _ = tokio::time::timeout(FAREWELL, async { tokio::join!(serving, app.sockets.wait()) }).await;
        renewing.abort();
        leases::give_up(&app).await;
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

async fn keep_house(app: &App) {
    let mut minutes = tokio::time::interval(Duration::from_secs(60));
    loop {
        minutes.tick().await;
        app.throttles.forget_idle();
        app.metrics.run_upkeep();
    }
}

async fn send_mail(app: &App) {
    let Some(smtp) = app.smtp.clone() else { return std::future::pending().await };
    tokio::join!(
        mail::write_when_due(&app.db, &app.config.mail, &app.public_url),
        worker::work(smtp, app.db.clone(), app.broker.clone()),
    );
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
