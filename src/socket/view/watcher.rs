//! The member's end of a view. It lasts only while they hold the grant, and their credential works.

use std::sync::Arc;

use super::{SILENT_BEATS, beats};
use crate::{
    accounts::{
        credentials::{self, Credential},
        secret,
    },
    app::App,
    broker::{Notice, Topic},
    conversations::{self, Holder, grants},
    db::Tx,
    error::{Kind, Result},
    protocol::{ConversationId, FromWatcher, GrantId, Scope, ToPage, ToWatcher, ViewPart, VisitorId},
    shares::{Party, PartyKind},
    socket::{
        websocket::{Gone, WebSocket},
        wire::{Heard, Wire},
    },
};

/// In case the notice of the grant's end was lost. A session expires without any.
const BEATS_BETWEEN_CHECKS: u32 = 5;

pub async fn serve(app: App, socket: WebSocket, credential: Credential, conversation: ConversationId) {
    let ticket = secret::generate("view").into();
    let mut watcher =
        Watcher { app: app.clone(), wire: Wire::new(socket), credential, conversation, ticket, page: None };
    app.closing.run_until_cancelled(watcher.relay()).await;
    watcher.page = None;
    watcher.say_how_far();
    watcher.wire.close().await;
}

struct Watcher {
    app: App,
    wire: Wire,
    credential: Credential,
    conversation: ConversationId,
    ticket: Arc<str>,
    page: Option<Sender>,
}

/// The page's socket whose parts are passed on.
struct Sender {
    link: u64,
    passed: u64,
    silent_beats: u32,
}

struct Leave {
    visitor: VisitorId,
    grant: GrantId,
    holder: Party,
}

impl Watcher {
    async fn relay(&mut self) -> Result<(), Gone> {
        let broker = &self.app.broker;
        let mut thread = broker.subscribe(Topic::Conversation(self.conversation.clone()));
        let mut team = broker.subscribe(Topic::Team);
        let mut pages = broker.subscribe(Topic::Watcher(self.ticket.clone()));
        let mut leave = self.check().await?;
        let parties = vec![Party::new(PartyKind::Visitor, &leave.visitor), leave.holder.clone()];
        let _place = match self.app.shares.views.hold(&parties, 1) {
            Ok(place) => place,
            Err(refusal) => return self.wire.send(&ToWatcher::Refused { message: refusal.message }).await,
        };
        self.wire.send(&ToWatcher::Waiting).await?;
        self.invite(&leave);
        let (mut beats, mut beat) = (beats(), 0);
        loop {
            // The parts come last, so that no flood of them delays the end.
            tokio::select! {
                biased;
                _ = thread.next() => {
                    thread.take_arrived();
                    leave = self.check_again(&leave).await?;
                    // A page that has just loaded has said that it has the grant.
                    self.invite(&leave);
                },
                notice = team.next() => if matches!(*notice, Notice::AccessChanged | Notice::Lost) {
                    leave = self.check_again(&leave).await?;
                },
                _ = beats.tick() => {
                    beat += 1;
                    if beat % BEATS_BETWEEN_CHECKS == 0 {
                        leave = self.check_again(&leave).await?;
                    }
                    self.beat().await?;
                    self.invite(&leave);
                },
                heard = self.wire.listen::<FromWatcher>() => if let Heard::Heartbeat = heard? {
                    self.wire.send(&ToWatcher::Ping).await?;
                },
                notice = pages.next() => match &*notice {
                    Notice::ViewSent { link, parts, part } => self.hear(*link, *parts, part.as_ref()).await?,
                    Notice::ViewLeft { link } if self.page.as_ref().is_some_and(|page| page.link == *link) => {
                        self.drop_page().await?;
                    }
                    _ => {}
                },
            }
        }
    }

    /// A failure of the database closes the socket without `ended`, so that the member comes again.
    async fn check(&mut self) -> Result<Leave, Gone> {
        let (credential, conversation) = (self.credential.clone(), self.conversation.clone());
        match self.app.db.read(move |tx| leave_of(tx, &credential, &conversation)).await {
            Ok(Some(leave)) => Ok(leave),
            Err(failure) if matches!(failure.kind, Kind::Unavailable | Kind::Internal) => Err(Gone),
            _ => self.wire.send(&ToWatcher::Ended).await.and(Err(Gone)),
        }
    }

    /// If the grant has moved to another tab, the old one is heard no more.
    async fn check_again(&mut self, before: &Leave) -> Result<Leave, Gone> {
        let leave = self.check().await?;
        if leave.grant != before.grant {
            self.drop_page().await?;
        }
        Ok(leave)
    }

    fn invite(&self, Leave { visitor, grant, .. }: &Leave) {
        let frame = ToPage::View { grant: grant.clone(), ticket: self.ticket.to_string() };
        self.app.broker.publish(&Topic::Visitor(visitor.clone()), Notice::Page(frame));
    }

    async fn beat(&mut self) -> Result<(), Gone> {
        let Some(page) = &mut self.page else { return Ok(()) };
        page.silent_beats += 1;
        if page.silent_beats > SILENT_BEATS {
            return self.drop_page().await;
        }
        self.say_how_far();
        Ok(())
    }

    /// `sent` counts the parts of that link, with this one.
    async fn hear(&mut self, link: u64, sent: u64, part: Option<&ViewPart>) -> Result<(), Gone> {
        match &mut self.page {
            Some(page) if page.link == link => {
                (page.passed, page.silent_beats) = (page.passed + u64::from(part.is_some()), 0);
                if page.passed != sent {
                    return self.drop_page().await;
                }
                if let Some(part) = part {
                    self.wire.send(&ToWatcher::Part(part.clone())).await?;
                }
            }
            _ if sent == 0 => {
                self.drop_page().await?;
                self.page = Some(Sender { link, passed: 0, silent_beats: 0 });
            }
            _ => {}
        }
        self.say_how_far();
        Ok(())
    }

    async fn drop_page(&mut self) -> Result<(), Gone> {
        if self.page.take().is_none() {
            return Ok(());
        }
        self.say_how_far();
        self.wire.send(&ToWatcher::Waiting).await
    }

    fn say_how_far(&self) {
        let (link, parts) = self.page.as_ref().map_or((None, 0), |page| (Some(page.link), page.passed));
        self.app.broker.publish(&Topic::Recorder(self.ticket.clone()), Notice::ViewPassed { link, parts });
    }
}

fn leave_of(tx: &Tx, credential: &Credential, id: &ConversationId) -> Result<Option<Leave>> {
    let actor = credentials::authenticate(tx, credential, Scope::FunctionsCall)?;
    let visitor = conversations::standing_for(tx, &actor.member, id)?.reach.visitor;
    let holder = Holder { author: actor.author(), member: Some(actor.member.id.clone()), token: actor.token };
    let grant = grants::held_by(tx, id, &holder)?;
    Ok(grant.map(|grant| Leave { visitor, grant, holder: Party::new(PartyKind::Token, holder.key()) }))
}
