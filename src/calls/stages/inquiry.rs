//! Stage 4 for a ready-made function. Only the page can tell whether its tab has the caller's grant, and whether the
//! visitor must confirm this one action, so it is asked that first. Nothing is written unless the visitor is asked too.

use std::time::Duration;

use tokio::time::sleep;

use super::{
    consent::{self, CONSENT_WAIT},
    waiting,
};
use crate::{
    accounts::secret,
    calls::{
        log::Progress,
        ongoing::{Binding, Ongoing},
        outcome::{Failure, Interruption},
    },
    conversations::{
        grants,
        refusals::{self, Refusal},
    },
    db::{Lock, Tx},
    protocol::{
        About, Answer,
        CallErrorCode::{Declined, NoPage, UnknownFunction},
        CallerKind, Inquiry, PageReply, PageRequest, Step, Timestamp,
    },
};

struct Dialogue<'a> {
    ongoing: &'a mut Ongoing,
    binding: &'a mut Binding,
    round: u8,
    /// Until the visitor has been asked what the site's policy wants them asked.
    must_ask: bool,
}

pub async fn ask(ongoing: &mut Ongoing, binding: &mut Binding) -> Result<(), Failure> {
    consent::show(ongoing, binding).await?;
    let (needs_grant, read_only) = (binding.declared.manifest.grant, binding.declared.manifest.read_only);
    let must_ask = ongoing.must_confirm || (!needs_grant && was_sent_away(ongoing).await?);
    let mut dialogue = Dialogue { ongoing, binding, round: 0, must_ask };
    let mut needs = match (needs_grant, &dialogue.ongoing.grant) {
        (true, None) => Answer::NeedsGrant,
        (false, _) if read_only => Answer::NeedsNothing,
        _ => dialogue.needs().await?,
    };
    if matches!(needs, Answer::NeedsGrant) {
        dialogue.ask_for_grant().await?;
        // To be allowed to see the page, and then to read it, is one thing.
        dialogue.must_ask &= !read_only;
        needs = dialogue.needs().await?;
    }
    match needs {
        Answer::NeedsQuestion => dialogue.ask_question().await,
        Answer::NeedsNothing if dialogue.must_ask => {
            dialogue.begin_asking().await?;
            consent::confirm(dialogue.ongoing, dialogue.binding).await
        }
        Answer::NeedsNothing => Ok(()),
        other => Err(failure(&other)),
    }
}

/// After Stop or Decline, even a function that needs no grant asks first, until the visitor gives a new one.
async fn was_sent_away(ongoing: &Ongoing) -> Result<bool, Failure> {
    let (conversation, holder) = (ongoing.call.conversation.clone(), ongoing.request.caller.holder());
    let read = move |tx: &Tx| Ok(refusals::latest(tx, &conversation, &holder)? == Some(Refusal::OfPage));
    ongoing.calls.db.look_up(read).await.map_err(|_| Interruption::Cancelled.before_release())
}

impl Dialogue<'_> {
    async fn needs(&mut self) -> Result<Answer, Failure> {
        let wait = self.ongoing.request.timeout;
        let mut request = self.request(About::Needs, wait);
        // The page holds the call to this caller's rules. Its prompt and its grant are still the member's.
        if self.ongoing.request.suggested {
            request.caller = CallerKind::Ai;
        }
        tokio::select! {
            biased;
            reply = self.binding.line.ask(request) => answer_in(reply.map_err(|_| Interruption::PageClosed.before_release())?),
            interruption = self.ongoing.interrupted() => Err(interruption.before_release()),
            () = sleep(wait) => {
                Err(Failure::refused(NoPage, format!("The page did not answer within {} s, so nothing ran.", wait.as_secs_f32())))
            }
        }
    }

    async fn ask_for_grant(&mut self) -> Result<(), Failure> {
        let grant = match self.ask_visitor(About::Grant, Refusal::OfPage).await? {
            Answer::Granted { grant } => grant,
            other => return Err(failure(&other)),
        };
        self.ongoing.call.consented_at = Some(Timestamp::now());
        self.ongoing.grant = Some(grant.clone());
        let (conversation, holder) = (self.ongoing.call.conversation.clone(), self.ongoing.request.caller.holder());
        let page = self.binding.line.page.clone();
        let start = move |tx: &Tx| {
            let is_live = grants::start(tx, &conversation, &holder, &grant, &page)?;
            Ok(if is_live { Ok(()) } else { Err(failure(&Answer::NeedsGrant)) })
        };
        waiting::go_on_with(self.ongoing, self.binding, Progress::Shown, start).await
    }

    async fn ask_question(&mut self) -> Result<(), Failure> {
        match self.ask_visitor(About::Question, Refusal::OfPrompts).await? {
            Answer::Allowed => self.ongoing.call.consented_at = Some(Timestamp::now()),
            other => return Err(failure(&other)),
        }
        Ok(())
    }

    /// A decline is kept as `if_declined`.
    async fn ask_visitor(&mut self, about: About, if_declined: Refusal) -> Result<Answer, Failure> {
        self.begin_asking().await?;
        let request = self.request(about, CONSENT_WAIT);
        let reply = consent::wait_for_visitor(self.ongoing, self.binding, request).await?;
        let answer = reply.map(answer_in).transpose()?;
        let refusal = match answer {
            None => Some(Refusal::OfPrompts),
            Some(Answer::Declined) => Some(if_declined),
            Some(Answer::Stopped) => Some(Refusal::OfPage),
            Some(_) => None,
        };
        if let Some(refusal) = refusal {
            let (conversation, holder) = (self.ongoing.call.conversation.clone(), self.ongoing.request.caller.holder());
            let lock = Lock::conversation(&conversation);
            // The call is refused either way, and the failure has been logged.
            let _ =
                self.ongoing.calls.db.write(lock, move |tx| refusals::note(tx, &conversation, &holder, refusal)).await;
        }
        answer.ok_or_else(consent::unanswered)
    }

    /// Puts on record that the call waits for the visitor, unless their last no to this caller still stands.
    async fn begin_asking(&mut self) -> Result<(), Failure> {
        let (conversation, holder) = (self.ongoing.call.conversation.clone(), self.ongoing.request.caller.holder());
        let may_ask = move |tx: &Tx| {
            Ok(refusals::standing_for(tx, &conversation, &holder)?
                .map_or(Ok(()), |refusal| Err(Failure::after(refusal))))
        };
        let mut asking = self.ongoing.clone();
        (asking.call.confirm, asking.call.consented_at) = (true, None);
        waiting::go_on_with(&asking, self.binding, Progress::Asking, may_ask).await?;
        *self.ongoing = asking;
        Ok(())
    }

    fn request(&mut self, about: About, wait: Duration) -> PageRequest {
        self.round += 1;
        let Ongoing { call, request, .. } = &*self.ongoing;
        // The visitor has no use for a member's or a token's id.
        let holder = secret::hash(&format!("{} {}", call.conversation, request.caller.holder().key()));
        let inquiry = Inquiry { round: self.round, about, holder, must_ask: self.must_ask };
        self.ongoing.page_request(self.binding, Step::Inquire(inquiry), wait)
    }
}

fn answer_in(reply: PageReply) -> Result<Answer, Failure> {
    match reply {
        PageReply::Answer { answer, .. } => Ok(answer),
        _ => Err(Failure::withdrawn()),
    }
}

/// For an answer that does not let the call go on.
fn failure(answer: &Answer) -> Failure {
    match answer {
        Answer::Declined => Failure::declined(),
        Answer::Stopped => Failure::refused(Declined, "The visitor pressed Stop."),
        Answer::NeedsGrant => Failure::refused(Declined, "The visitor's leave to use their page has ended."),
        Answer::Unavailable => {
            Failure::refused(UnknownFunction, "The page could not load page-help.js, so nothing ran.")
        }
        _ => Failure::refused(UnknownFunction, "The page's answer did not fit what it was asked, so nothing ran."),
    }
}
