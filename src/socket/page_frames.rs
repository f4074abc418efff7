//! What each of a page's frames does. A page speaks only for its visitor: none names a conversation or starts a call.

use serde_json::{Value, json};

use super::{
    connection::{Connection, Fault, problem},
    websocket::Gone,
};
use crate::{
    accounts::{passes, visitors},
    app::App,
    broker::{Audience, Notice, Topic},
    calls::log,
    conversations::{
        attachments::uploaded_by, current::Speaker, entries::Content, grants, indexing, ratings, reply_address, visitor,
    },
    db::{Lock, Tx},
    deliveries::mail::replies,
    doctor,
    error::{Error, Kind, Result, required_text},
    flows,
    pages::{Functions, catalogue},
    protocol::*,
    shares::{sources, stored_bytes},
};

impl Connection {
    pub(super) async fn answer(&mut self, frame: Result<FromPage>) -> Result<(), Gone> {
        let client_id = match &frame {
            Ok(FromPage::Message { client_id, .. } | FromPage::Event { client_id, .. }) => {
                Some(limits::cut(client_id, 200))
            }
            _ => None,
        };
        let free = matches!(
            frame,
            Ok(FromPage::Result { .. }
                | FromPage::Consent { .. }
                | FromPage::Answer { .. }
                | FromPage::Pong { .. }
                | FromPage::Bye
                | FromPage::Reset)
        );
        let allowed = if free { Ok(()) } else { self.app.shares.frames.check(&self.speaker.visitor) };
        let done = match allowed.and(frame) {
            Ok(frame) => self.carry_out(frame).await,
            Err(error) => Err(error.into()),
        };
        match done {
            Ok(()) => Ok(()),
            Err(Fault::Refused(error)) => self.wire.send(&problem(error, client_id)).await,
            Err(Fault::Gone) => Err(Gone),
        }
    }

    async fn carry_out(&mut self, frame: FromPage) -> Result<(), Fault> {
        match frame {
            FromPage::Hello(_) => return Err(Error::invalid("A socket takes only one hello.").into()),
            FromPage::Declare(declarations) => {
                for warning in self.declare(declarations).await? {
                    self.wire.send(&warning).await?;
                }
                self.tell_presence();
            }
            FromPage::Location(location) => {
                self.locate(&location);
                self.tell_presence();
            }
            FromPage::Focus => {
                self.page.focus();
                self.tell_presence();
            }
            FromPage::Message { client_id, text, attachments } => {
                let attachments = self.uploaded(attachments).await?;
                self.act(Content::Message { text, buttons: Vec::new(), attachments }, client_id).await?;
            }
            FromPage::Pass => {
                let Speaker { visitor, browser, .. } = self.speaker.clone();
                let ticket = self.ticket.clone();
                let create = move |tx: &Tx| passes::create(tx, &visitor, &browser, &ticket);
                let pass = self.app.db.write(Lock::Nothing, create).await?;
                self.wire.send(&ToPage::Pass { pass }).await?;
            }
            FromPage::Email { address, language, origin } => self.set_email(address, language, origin).await?,
            FromPage::Rate { rating, vote } => self.rate(rating, vote).await?,
            FromPage::Event { client_id, name, data } => {
                let name = required_text("event's name", &name, limits::FUNCTION_NAME_CHARS)?;
                self.act(Content::Event(Event::Page { name, data: page_data("An event's data", &data)? }), client_id)
                    .await?;
            }
            FromPage::UserData { data } => self.set_user_data(&data).await?,
            FromPage::Typing => {
                self.tell_team(|conversation| ToConsole::Typing { conversation, author: Author::VISITOR })
            }
            FromPage::Read { seq } => {
                let visitor = self.speaker.visitor.clone();
                self.app
                    .db
                    .write(Lock::visitor(&self.speaker.visitor), move |tx| visitor::mark_read(tx, &visitor, seq))
                    .await?;
            }
            FromPage::Consent { call, allowed } => self.reply(call, PageReply::Consent { allowed }).await?,
            FromPage::Answer { call, round, answer } => self.reply(call, PageReply::Answer { round, answer }).await?,
            FromPage::Grant { id, end } => self.hear_of_grant(id, end).await?,
            FromPage::Result { call, outcome } => self.reply(call, PageReply::Outcome(outcome)).await?,
            FromPage::Pong { stamp } => self.page.stamp(stamp),
            FromPage::Leaving => self.page.begin_leaving(),
            FromPage::Bye => {
                self.app.pages.close(&self.page.key);
                return Err(Fault::Gone);
            }
            FromPage::Reset => {
                self.app.pages.close(&self.page.key);
                reset(&self.app, self.speaker.clone()).await?;
                return Err(Fault::Gone);
            }
            FromPage::Open => {
                self.update_outlook(true).await?;
                self.note_source().await?;
                self.app.flows.greet(self.sender()).await?;
            }
            FromPage::Unknown => {}
        }
        Ok(())
    }

    async fn act(&mut self, content: Content, client_id: String) -> Result<(), Fault> {
        content.check()?;
        let (app, sender, address, id) = (self.app.clone(), self.sender(), self.address, client_id.clone());
        let claimant = (&self.speaker.visitor, &self.address);
        let (share, bytes) = match &content {
            Content::Event(event) => (&self.app.shares.page_data_bytes, stored_bytes(&json!(event).to_string())),
            Content::Message { text, .. } | Content::Note(text) => (&self.app.shares.message_bytes, stored_bytes(text)),
        };
        let is_event = matches!(content, Content::Event(_));
        share.take(&claimant, bytes).map_err(|refusal| if is_event { for_good(refusal) } else { refusal })?;
        let act = move |tx: &Tx| {
            let (visitor, has_model) = (sender.visitor.clone(), app.models.has_model(tx, &sender.site)?);
            visitor::act(tx, sender, content, Some(id))?;
            if has_model { sources::note(tx, &visitor, &address) } else { Ok(()) }
        };
        let stored = self.app.db.write(Lock::visitor(&self.speaker.visitor), act).await;
        stored.inspect_err(|_| share.give_back(&claimant, bytes))?;
        self.wire.send(&ToPage::Accepted { client_id }).await?;
        // A page event shows the visitor nothing, so no notice would tell this page of a conversation that it began.
        self.catch_up().await?;
        self.tell_presence();
        Ok(())
    }

    async fn rate(&mut self, id: RatingId, vote: Vote) -> Result<()> {
        let (app, visitor, address) = (self.app.clone(), self.speaker.visitor.clone(), self.address);
        let rate = move |tx: &Tx| {
            let conversation = ratings::conversation_of(tx, &id)?;
            if conversation.reach.visitor != visitor || conversation.channel != Channel::Widget {
                return Err(Error::not_found("rating"));
            }
            let pay = |bytes| app.shares.message_bytes.take(&(&visitor, &address), bytes);
            flows::rate(tx, &conversation, &id, vote, pay).map(drop)
        };
        self.app.db.write(Lock::visitor(&self.speaker.visitor), rate).await
    }

    /// A flow that speaks first can ask the model before the visitor has written.
    async fn note_source(&mut self) -> Result<()> {
        let (visitor, address) = (self.speaker.visitor.clone(), self.address);
        let (models, visitor::Sender { site, visitor: asked, .. }) = (self.app.models.clone(), self.sender());
        let is_due = move |tx: &Tx| Ok(models.has_model(tx, &site)? && !sources::is_noted_today(tx, &asked)?);
        if !self.app.db.look_up(is_due).await? {
            return Ok(());
        }
        self.app.db.write(Lock::visitor(&visitor), move |tx| sources::note(tx, &visitor, &address)).await
    }

    async fn uploaded(&mut self, ids: Vec<AttachmentId>) -> Result<Vec<Attachment>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let visitor = self.speaker.visitor.clone();
        self.app.db.read(move |tx| uploaded_by(tx, &visitor.0, &ids)).await
    }

    async fn set_email(&mut self, address: Option<String>, language: String, origin: String) -> Result<(), Fault> {
        if !self.app.smtp.is_on() {
            return Err(Error::invalid("This server sends no e-mail.").into());
        }
        let speaker = self.speaker.clone();
        let set = move |tx: &Tx| match address {
            Some(address) => replies::request(tx, &speaker, &address, &language, &origin),
            None => reply_address::set(tx, &speaker, None),
        };
        self.app.db.write(Lock::visitor(&self.speaker.visitor), set).await?;
        self.update_outlook(true).await
    }

    /// Returns the frames for the browser's console: what was dropped and, in a test, the doctor's advice.
    pub(super) async fn declare(&mut self, declarations: Declarations) -> Result<Vec<ToPage>> {
        let version = declarations.version;
        let functions = Functions::read(declarations).await?;
        self.page.declare(functions.clone(), version);
        let mut warnings = Vec::new();
        if !functions.dropped.is_empty() {
            warnings.push(ToPage::Dropped { functions: functions.dropped.clone() });
        }
        if self.is_test {
            let (site, functions) = (self.speaker.site.clone(), functions.clone());
            let advise = move |tx: &Tx| {
                doctor::advise_page(tx, &site, &Vec::from_iter(functions.list.iter().map(|one| &one.manifest)))
            };
            let advice = self.app.db.read(advise).await?.into_iter();
            warnings.extend(advice.map(|message| problem(Error::new(Kind::Invalid, "advice", message), None)));
        }
        let Speaker { site, visitor, .. } = self.speaker.clone();
        // An admin who tests wants to see at once what the page now declares.
        if self.is_test || self.app.shares.worth_cataloguing(&site, functions.hash) {
            let url = self.page.url();
            // The catalogue is only advice, and the failure has been logged.
            let _ = self
                .app
                .db
                .write(Lock::site(&site), move |tx| catalogue::record_page(tx, &site, &visitor, &url, &functions))
                .await;
        }
        Ok(warnings)
    }

    async fn reply(&mut self, call: CallId, reply: PageReply) -> Result<(), Fault> {
        // The visitor sets a run's calls off, and their results are stored. None may be refused, so what comes next pays.
        if let PageReply::Outcome(PageOutcome::Returned { json }) = &reply
            && matches!(self.page.waiting_caller(&call), Some(CallerKind::Ai | CallerKind::Flow))
        {
            let bytes = stored_bytes(json).min(limits::RESULT_BYTES as u64);
            for share in [&self.app.shares.message_bytes, &self.app.shares.page_data_bytes] {
                share.owe(&(&self.speaker.visitor, &self.address), bytes);
            }
        }
        let Some(reply) = self.page.reply(&call, reply) else { return Ok(()) };
        // It answers what an earlier socket was asked. If that call has ended since, nobody else will say so.
        self.app.shares.frames.check(&self.speaker.visitor)?;
        self.app.pages.pass_on(&self.page.key, call.clone(), reply);
        let (visitor, id) = (self.speaker.visitor.clone(), call.clone());
        if !self.app.db.read(move |tx| log::is_pending(tx, &visitor, &id)).await? {
            self.wire.send(&ToPage::Settled { call }).await?;
        }
        Ok(())
    }

    async fn hear_of_grant(&mut self, id: GrantId, end: Option<GrantEnd>) -> Result<(), Fault> {
        let (page, grant) = (self.page.key.clone(), id.clone());
        let write = move |tx: &Tx| match end {
            None => grants::pass_to(tx, &page, &grant),
            Some(reason @ (GrantEnd::Stopped | GrantEnd::SignedOut | GrantEnd::Idle)) => {
                grants::give_up(tx, &grant, reason).map(|()| false)
            }
            Some(_) => Err(Error::invalid("A page ends a grant as stopped, signed_out or idle.")),
        };
        let live = self.app.db.write(Lock::Nothing, write).await?;
        Ok(self.wire.send(&ToPage::Grant { id, live }).await?)
    }

    async fn set_user_data(&mut self, json: &str) -> Result<()> {
        let Value::Object(data) = page_data("user:data", json)? else {
            return Err(Error::invalid("user:data must be an object."));
        };
        let (app, visitor, address, bytes) =
            (self.app.clone(), self.speaker.visitor.clone(), self.address, stored_bytes(json));
        let site = self.speaker.site.clone();
        let set = move |tx: &Tx| {
            // Every page that loads says it again.
            if visitors::get(tx, &visitor)?.unverified != data {
                app.shares.page_data_bytes.take(&(&visitor, &address), bytes).map_err(for_good)?;
                tx.announce(Audience::Site(site), Subject::Visitors, Some(&visitor.0));
            }
            visitors::set_unverified(tx, &visitor, &data)?;
            indexing::index_visitor(tx, &visitor)
        };
        self.app.db.write(Lock::visitor(&self.speaker.visitor), set).await?;
        self.tell_team(|conversation| ToConsole::Changed { conversation });
        Ok(())
    }
}

pub(super) async fn reset(app: &App, Speaker { visitor, browser, .. }: Speaker) -> Result<()> {
    let lock = Lock::visitor(&browser);
    let reset = move |tx: &Tx| {
        for listener in [visitor, browser.clone()] {
            let revoked = Notice::Revoked { browser: Some(browser.clone()), code: Rejection::Forgotten };
            tx.publish(Topic::Visitor(listener), revoked);
        }
        grants::end_in_browser(tx, &browser)?;
        visitors::revoke_token(tx, &browser)
    };
    app.db.write(lock, reset).await
}

/// Names no time to try again. A widget sends in order, so its visitor's messages would wait behind the page's data.
fn for_good(refusal: Error) -> Error {
    Error { kind: Kind::TooLarge, ..refusal }
}

fn page_data(what: &str, json: &str) -> Result<Value> {
    if json.len() > limits::PAGE_DATA_BYTES {
        return Err(Error::too_large(format!("{what} may have at most {} bytes of JSON.", limits::PAGE_DATA_BYTES)));
    }
    limits::parse_json(json).map_err(|cause| Error::invalid(format!("{what} cannot be read as JSON: {cause}.")))
}
