//! Chats that go on beside a job. Each second, each visitor sends a message, and a member then reads that conversation.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep_until},
};

use crate::{client::Client, installation::Installation, server::Server, visitors::Page};

pub const VISITORS: u32 = 100;
const PERIOD: Duration = Duration::from_secs(1);

pub struct Bystanders {
    chats: JoinSet<Vec<f64>>,
    stop: watch::Sender<()>,
}

impl Bystanders {
    pub async fn start(server: &Server, installation: &Installation) -> Self {
        let connect = async |visitor| {
            let (page, _) = Page::open(server, &installation.site, Some(visitor)).await;
            let mut member = Client::connect(&server.address, &installation.token).await;
            // A server closes a connection that stays silent at first, as this one would during a freeze.
            member.get("/session").await;
            (page, member, visitor.conversation.clone())
        };
        let connected = join_all(installation.visitors.iter().take(VISITORS as usize).map(connect)).await;
        let (mut chats, stop, began) = (JoinSet::new(), watch::Sender::new(()), Instant::now());
        for (turn, (page, member, conversation)) in (0..).zip(connected) {
            chats.spawn(chat(page, member, conversation, began + PERIOD * turn / VISITORS, stop.subscribe()));
        }
        Self { chats, stop }
    }

    /// Returns every wait, in milliseconds.
    pub async fn stop(self) -> Vec<f64> {
        drop(self.stop);
        self.chats.join_all().await.concat()
    }
}

async fn chat(
    mut page: Page,
    mut member: Client,
    conversation: String,
    mut due: Instant,
    mut stop: watch::Receiver<()>,
) -> Vec<f64> {
    let (mut waits_ms, mut is_stopped) = (Vec::new(), false);
    while !is_stopped {
        let turn = async {
            sleep_until(due).await;
            let id = uuid::Uuid::now_v7().to_string();
            page.send(json!({"type": "message", "client_id": id, "text": "Is anyone there?"}).to_string()).await;
            page.expect("accepted").await;
            member.get(&format!("/conversations/{conversation}")).await;
        };
        tokio::select! {
            () = turn => {}
            _ = stop.changed() => is_stopped = true,
        }
        // A turn that could not even begin has waited too. Otherwise a long freeze would count only once.
        let now = Instant::now();
        while due <= now {
            waits_ms.push((now - due).as_secs_f64() * 1000.0);
            due += PERIOD;
        }
    }
    waits_ms
}
