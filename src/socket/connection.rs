//! A page's socket once it is open, and what the server sends on it.

use super::{hello, websocket::Gone, wire::Wire};
use crate::{
    accounts::{
        gate::{Gate, Ticket},
        visitors::Admissions,
    },
    app::App,
    broker::{Notice, Subscription},
    calls::threads,
    conversations::{
        current::{self, Current, Speaker},
        outlook,
        visitor::Sender,
    },
    db::Tx,
    error::{Error, Kind, Result},
    languages,
    pages::LivePage,
    protocol::*,
    shares::Address,
};

pub(super) struct Connection {
    pub app: App,
    pub wire: Wire,
    pub speaker: Speaker,
    pub ticket: Ticket,
    pub address: Address,
    /// The tag of the language that its chat is in, if the page has said.
    pub language: Option<Box<str>>,
    pub page: LivePage,
    /// Whether it came by a "Test on my page" link.
    pub is_test: bool,
    pub notices: Subscription,
    /// How far this page has been sent its thread.
    pub cursor: Option<Cursor>,
    /// What this page was last told to expect. None until its chat has been opened.
    pub outlook: Option<Box<Outlook>>,
}

/// Why something was not carried out.
pub(super) enum Fault {
    Refused(Error),
    Gone,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<Gone> for Fault {
    fn from(_: Gone) -> Self {
        Self::Gone
    }
}

impl Connection {
    /// Finds out what any lost notice would have said.
    async fn recheck(&mut self) -> Result<(), Fault> {
        self.renew_ticket().await?;
        let Some(current) = self.current_if_admitted().await? else { return Ok(()) };
        self.catch_up_with(current).await
    }

    /// Dismisses the page if its visitor has been blocked or erased, or its token has ended.
    pub(super) async fn current_if_admitted(&mut self) -> Result<Option<Current>, Fault> {
        let page = self.page.key.clone();
        let read = move |tx: &Tx| {
            let refusal = Admissions::read(tx, &[page.visitor.clone(), page.browser.clone()])?.check(&page).err();
            Ok((refusal, current::of(tx, &page.visitor, Channel::Widget)?))
        };
        match self.app.db.look_up(read).await? {
            (Some(code), _) => self.dismiss(code).await.map(|()| None),
            (None, current) => Ok(current),
        }
    }

    async fn renew_ticket(&mut self) -> Result<(), Fault> {
        let (site, ticket) = (self.speaker.site.clone(), self.ticket.clone());
        match self.app.db.look_up(move |tx| Gate::of(tx, &site)?.renew(ticket)).await {
            Ok(ticket) => self.ticket = ticket,
            Err(failure) if matches!(failure.kind, Kind::Unavailable | Kind::Internal) => return Err(failure.into()),
            Err(refusal) => return self.turn_away(hello::rejection(&refusal)).await,
        }
        Ok(())
    }

    async fn dismiss(&mut self, code: Rejection) -> Result<(), Fault> {
        let message = "This browser's token no longer works.".into();
        self.turn_away(ToPage::Rejected { code, message, retry_in_ms: None }).await
    }

    async fn turn_away(&mut self, rejection: ToPage) -> Result<(), Fault> {
        self.app.pages.close(&self.page.key);
        self.wire.send(&rejection).await?;
        Err(Fault::Gone)
    }

    pub(super) async fn catch_up_with(&mut self, current: Current) -> Result<(), Fault> {
        if self.cursor == Some(current.cursor()) { Ok(()) } else { self.catch_up().await }
    }

    pub(super) async fn relay(&mut self, notice: &Notice) -> Result<(), Fault> {
        match notice {
            Notice::Entry { cursor, entry } => {
                match self.cursor.as_ref().filter(|sent| sent.conversation == cursor.conversation) {
                    Some(sent) if sent.revision >= cursor.revision => {}
                    Some(sent) if sent.revision + 1 == cursor.revision => {
                        self.send_entries(cursor.clone(), vec![(**entry).clone()]).await?;
                    }
                    _ => self.catch_up().await?,
                }
                if entry.kind != EntryKind::Call {
                    self.update_outlook(false).await?;
                }
            }
            Notice::OutlookChanged => self.update_outlook(false).await?,
            Notice::Lost => self.recheck().await?,
            Notice::Gate(state) if *state != self.ticket.good_at => self.renew_ticket().await?,
            Notice::Swept { cursor, outlook } => {
                if cursor.is_some() && *cursor != self.cursor {
                    self.catch_up().await?;
                }
                if self.outlook.as_ref().is_some_and(|told| told != outlook) {
                    self.update_outlook(false).await?;
                }
            }
            Notice::Page(frame) => self.wire.send(frame).await?,
            Notice::Ask { page, request } if *page == self.page.key => {
                if let Some(frame) = self.page.ask(request) {
                    self.wire.send(&frame).await?;
                }
            }
            Notice::Settled { page, call } if *page == self.page.key => {
                self.page.settle(call);
                self.wire.send(&ToPage::Settled { call: call.clone() }).await?;
            }
            Notice::Arrived { page, at } if self.page.is_replaced_by(page, *at) => return Err(Fault::Gone),
            Notice::Revoked { browser, code }
                if browser.as_ref().is_none_or(|browser| *browser == self.speaker.browser) =>
            {
                return self.dismiss(*code).await;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) async fn catch_up(&mut self) -> Result<(), Fault> {
        loop {
            let (visitor, cursor) = (self.speaker.visitor.clone(), self.cursor.clone());
            let read = move |tx: &Tx| match current::of(tx, &visitor, Channel::Widget)? {
                Some(current) => threads::for_visitor(tx, &current, cursor.as_ref()),
                None => Ok(None),
            };
            let Some((cursor, entries)) = self.app.db.read(read).await? else { return Ok(()) };
            self.send_entries(cursor, entries).await?;
        }
    }

    /// Unless the page has `asked`, it is told only of changes to an outlook that it has.
    pub(super) async fn update_outlook(&mut self, asked: bool) -> Result<(), Fault> {
        if asked || self.outlook.is_some() {
            let (speaker, mail_is_on) = (self.speaker.clone(), self.app.smtp.is_on());
            let outlook = self.app.db.read(move |tx| outlook::of(tx, &speaker, mail_is_on)).await?;
            if self.outlook.replace(Box::new(outlook.clone())).as_deref() != Some(&outlook) || asked {
                self.wire.send(&ToPage::Outlook { outlook }).await?;
            }
        }
        Ok(())
    }

    async fn send_entries(&mut self, cursor: Cursor, entries: Vec<VisitorEntry>) -> Result<(), Gone> {
        self.cursor = Some(cursor.clone());
        self.wire.send_large(ToPage::Entries { cursor, entries }).await
    }

    pub(super) fn locate(&mut self, location: &Location) {
        self.page.locate(location);
        self.language = location.language.as_ref().map(|tag| limits::cut(tag, languages::TAG_CHARS).into());
    }

    pub(super) fn sender(&self) -> Sender {
        Sender { language: self.language.as_deref().map(str::to_owned), ..self.speaker.clone().into() }
    }

    pub(super) fn tell_presence(&self) {
        self.tell_team(|conversation| ToConsole::Presence { conversation });
    }

    pub(super) fn tell_team(&self, frame: impl FnOnce(ConversationId) -> ToConsole) {
        if let Some(cursor) = &self.cursor {
            self.app.broker.tell_team(&self.speaker.site, frame(cursor.conversation.clone()));
        }
    }
}

pub(super) fn problem(error: Error, client_id: Option<String>) -> ToPage {
    ToPage::Problem { code: error.code.into(), retry_in_ms: error.retry_in_ms(), message: error.message, client_id }
}
