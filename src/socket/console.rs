//! A console's socket. It hears only of its member's sites, and closes as soon as their credential ends.

use super::{
    feed::Feed,
    websocket::{Gone, WebSocket},
    wire::{Heard, Wire},
};
use crate::{
    accounts::{
        Actor, availability,
        credentials::{self, Credential},
    },
    app::App,
    broker::{Notice, Topic},
    conversations,
    db::Lock,
    protocol::{ConversationId, FromConsole, Scope, ToConsole},
};

pub async fn serve(app: App, socket: WebSocket, credential: Credential) {
    let mut wire = Wire::new(socket);
    app.closing.run_until_cancelled(relay(&app, &mut wire, credential)).await;
    wire.close().await;
}

async fn relay(app: &App, wire: &mut Wire, credential: Credential) -> Result<(), Gone> {
    let mut feed = Feed::new(&app.broker);
    let authenticate = || async {
        let credential = credential.clone();
        app.db.read(move |tx| credentials::authenticate(tx, &credential, Scope::All)).await.map_err(|_| Gone)
    };
    let mut actor = authenticate().await?;
    mark_present(app, &actor).await;
    wire.send(&ToConsole::Resync).await?;
    if actor.token.is_some() {
        feed.follow_stream(Topic::AllStreams);
    } else {
        app.broker.publish(&Topic::Team, Notice::MemberArrived);
    }
    loop {
        tokio::select! {
            notices = feed.next() => for notice in notices {
                match &*notice {
                    Notice::Console { to, frame } if to.includes(&actor.member) => wire.send(frame).await?,
                    Notice::AccessChanged | Notice::Lost => {
                        actor = authenticate().await?;
                        wire.send(&ToConsole::Resync).await?;
                    }
                    _ => {}
                }
            },
            heard = wire.listen() => match heard? {
                Heard::Frame(Ok(FromConsole::Typing { conversation })) => tell_typing(app, &actor, conversation).await,
                Heard::Frame(Ok(FromConsole::Looking { conversation, looking })) => {
                    if looking && actor.token.is_none() {
                        feed.follow_stream(Topic::Stream(conversation.clone()));
                    }
                    tell_looking(app, &actor, conversation, looking).await;
                }
                Heard::Frame(Ok(FromConsole::Pong) | Err(_)) => {}
                Heard::Heartbeat => {
                    // Sessions expire without any notice.
                    actor = authenticate().await?;
                    app.uses.note(&app.db, credential.clone()).await;
                    mark_present(app, &actor).await;
                    wire.send(&ToConsole::Ping).await?;
                }
            },
        }
    }
}

/// A program that listens with a token is not a person at their desk.
async fn mark_present(app: &App, actor: &Actor) {
    if actor.token.is_none() {
        let member = actor.member.id.clone();
        // The next heartbeat tries again.
        let _ = app.db.write(Lock::Nothing, move |tx| availability::mark_present(tx, &member)).await;
    }
}

async fn tell_typing(app: &App, actor: &Actor, id: ConversationId) {
    let member = actor.member.clone();
    let Ok(conversation) = app.db.read(move |tx| conversations::standing_for(tx, &member, &id)).await else { return };
    app.broker.tell_typing(&conversation.site, conversation.reach.visitor, conversation.id, actor.author());
}

async fn tell_looking(app: &App, actor: &Actor, id: ConversationId, looking: bool) {
    let member = actor.member.clone();
    let Ok(conversation) = app.db.read(move |tx| conversations::standing_for(tx, &member, &id)).await else { return };
    let frame = ToConsole::Looking { conversation: conversation.id, member: actor.member.summary(), looking };
    app.broker.tell_team(&conversation.site, frame);
}
