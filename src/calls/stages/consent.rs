//! Stage 4, if the function or the policy asks for it: shows the visitor the call, and waits until they allow it.

use std::time::Duration;

use tokio::time::sleep;

use super::waiting;
use crate::{
    calls::{
        log::Progress,
        ongoing::{Binding, Ongoing},
        outcome::{Failure, Interruption},
    },
    protocol::{CallErrorCode::Declined, PageReply, Step, Timestamp},
};

const CONSENT_WAIT: Duration = Duration::from_secs(60);

pub async fn ask(ongoing: &mut Ongoing, binding: &mut Binding) -> Result<(), Failure> {
    // Only a call that needed approval is not in the visitor's thread yet.
    if ongoing.call.approval.is_some() {
        waiting::go_on(ongoing, binding, Progress::Shown).await?;
    }
    let (request, page) = (ongoing.page_request(binding, Step::Confirm, CONSENT_WAIT), binding.line.page.clone());
    let reply = tokio::select! {
        biased;
        reply = binding.line.ask(request) => reply.map_err(|_| Interruption::PageClosed.before_release())?,
        Err(failure) = waiting::until(ongoing, page, &binding.declared, |_| false) => return Err(failure),
        () = sleep(CONSENT_WAIT) => return Err(Failure::refused(Declined, "The visitor did not answer within 60 s.")),
    };
    match reply {
        PageReply::Consent { allowed: true } => ongoing.call.consented_at = Some(Timestamp::now()),
        PageReply::Consent { allowed: false } => return Err(Failure::refused(Declined, "The visitor declined.")),
        PageReply::Outcome(_) => return Err(Failure::withdrawn()),
    }
    Ok(())
}
