//! What members decide about a call that waits. It goes into the call's record, where the waiting call reads it.

use super::{
    action,
    log::{self, Locked},
    outcome::Interruption,
    service::Calls,
};
use crate::{
    accounts::Actor,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Approval, Call, CallId, CallStatus, Decision, Member, Timestamp},
};

impl Calls {
    /// The calls that this member can approve now, oldest first, with their real arguments.
    pub async fn awaiting_approval(&self, approver: Actor) -> Result<Vec<Call>> {
        require_console(&approver)?;
        let mut calls = self.db.read(log::pending_with_approval).await?;
        calls.retain(|call| may_decide(&approver.member, call));
        for call in calls.iter_mut().filter(|call| *call.arguments == log::MASKED) {
            if let Some((arguments, action)) = self.unmasked(&call.id).await {
                call.arguments = arguments;
                action::set(call, action);
            }
        }
        Ok(calls)
    }
}

/// Approving does not join the conversation.
pub fn decide(tx: &Tx, approver: &Actor, id: &CallId, approved: bool) -> Result<Call> {
    require_console(approver)?;
    let mut call = lock_for(tx, &approver.member, id)?.call;
    let Some(Approval { approvers, decision: decision @ None }) =
        call.approval.as_mut().filter(|_| call.status == CallStatus::Pending)
    else {
        return Err(Error::new(
            Kind::Conflict,
            "not_awaiting_approval",
            "This call is no longer waiting for approval.",
        ));
    };
    if !approvers.contains(&approver.member.id) {
        return Err(Error::new(Kind::Forbidden, "not_an_approver", "You are not one of this function's approvers."));
    }
    *decision = Some(Decision { approved, member: approver.member.summary(), at: Timestamp::now() });
    log::store_approval(tx, &call).map(|()| call)
}

/// Only until it is released: after that, nobody can promise that the handler does not run.
pub fn cancel(tx: &Tx, member: &Member, id: &CallId) -> Result<Call> {
    let Locked { call, released } = lock_for(tx, member, id)?;
    if call.member.is_none_or(|caller| caller.id != member.id) {
        return Err(Error::new(Kind::Forbidden, "not_the_caller", "Only the member who made a call can cancel it."));
    }
    if released || call.status != CallStatus::Pending {
        let message = "This call is no longer waiting for approval or for the visitor, so it cannot be cancelled.";
        return Err(Error::new(Kind::Conflict, "not_waiting", message));
    }
    log::interrupt(tx, id, Interruption::Cancelled)?;
    log::get(tx, id)
}

fn lock_for(tx: &Tx, member: &Member, id: &CallId) -> Result<Locked> {
    log::lock(tx, id)?.filter(|found| member.has_site(&found.call.site)).ok_or_else(|| Error::not_found("call"))
}

fn may_decide(member: &Member, call: &Call) -> bool {
    let open_to_them = |approval: &Approval| approval.decision.is_none() && approval.approvers.contains(&member.id);
    member.has_site(&call.site) && call.approval.as_ref().is_some_and(open_to_them)
}

/// A program that holds an approver's token could otherwise approve its own calls.
fn require_console(actor: &Actor) -> Result<()> {
    match actor.token {
        None => Ok(()),
        Some(_) => {
            Err(Error::new(Kind::Forbidden, "console_only", "Calls are approved in the console, not with a token."))
        }
    }
}
