//! Stands between a server and PostgreSQL, and counts what the server sends. For the tests and the benchmark.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::SeqCst},
};

use tokio::{
    io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter},
    net::{TcpListener, TcpStream},
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

/// Dropping it cuts its connections.
pub struct Tap {
    /// The database's URL, through the tap.
    pub url: String,
    counts: Arc<Counts>,
    _serving: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Counts {
    statements: AtomicU64,
    round_trips: AtomicU64,
}

impl Tap {
    pub async fn start(database: &str) -> Self {
        let (listener, mut url) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Url::parse(database).unwrap());
        let (port, counts) = (url.port().unwrap(), Arc::<Counts>::default());
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let counting = counts.clone();
        let serving = tokio::spawn(async move {
            let mut connections = tokio::task::JoinSet::new();
            while let Ok((server, _)) = listener.accept().await {
                connections.spawn(relay(server, port, counting.clone()));
            }
        });
        Self { url: url.into(), counts, _serving: AbortOnDropHandle::new(serving) }
    }

    /// `BEGIN` and `COMMIT` count too. Several that are sent as one text count once.
    pub fn statements(&self) -> u64 {
        self.counts.statements.load(SeqCst)
    }

    /// How often the server has sent something after all that it had asked on that connection was answered.
    pub fn round_trips(&self) -> u64 {
        self.counts.round_trips.load(SeqCst)
    }
}

async fn relay(mut server: TcpStream, port: u16, counts: Arc<Counts>) -> io::Result<()> {
    let mut postgres = TcpStream::connect(("127.0.0.1", port)).await?;
    server.set_nodelay(true).and(postgres.set_nodelay(true))?;
    // The first message has no type.
    let length = server.read_u32().await?;
    postgres.write_u32(length).await?;
    io::copy(&mut (&mut server).take(u64::from(length) - 4), &mut postgres).await?;

    let unanswered = AtomicU64::new(1);
    let sent = |kind| {
        counts.statements.fetch_add(matches!(kind, b'E' | b'Q').into(), SeqCst);
        if matches!(kind, b'S' | b'Q') && unanswered.fetch_add(1, SeqCst) == 0 {
            counts.round_trips.fetch_add(1, SeqCst);
        }
    };
    let answered = |kind| {
        unanswered.fetch_sub((kind == b'Z').into(), SeqCst);
    };
    let ((from_server, to_server), (from_postgres, to_postgres)) = (server.split(), postgres.split());
    tokio::try_join!(pass(from_server, to_postgres, sent), pass(from_postgres, to_server, answered)).map(drop)
}

/// Passes messages on in the batches in which they came, until one end closes.
async fn pass(from: impl AsyncRead + Unpin, to: impl AsyncWrite + Unpin, note: impl Fn(u8)) -> io::Result<()> {
    let (mut from, mut to) = (BufReader::new(from), BufWriter::new(to));
    loop {
        let (kind, length) = (from.read_u8().await?, from.read_u32().await?);
        let mut body = vec![0; length as usize - 4];
        from.read_exact(&mut body).await?;
        note(kind);
        to.write_all(&[&[kind][..], &length.to_be_bytes(), &body].concat()).await?;
        if from.buffer().is_empty() {
            to.flush().await?;
        }
    }
}
