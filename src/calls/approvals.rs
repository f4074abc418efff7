//! Calls that wait for a member's approval. The decision is stored with the call, where its owner reads it.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;

use super::{Calls, log};
use crate::{
    accounts::credentials::Actor,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Approval, Call, CallId, CallStatus, Decision, Member, Timestamp},
};

/// The arguments of sensitive calls, which an approver must see and the database must not.
#[derive(Clone, Default)]
pub(super) struct Unmasked(Arc<Mutex<HashMap<CallId, Value>>>);

impl Unmasked {
    pub(super) fn get(&self, call: &CallId) -> Option<Value> {
        self.0.lock().get(call).cloned()
    }

    pub(super) async fn during<T>(&self, call: &Call, wait: impl Future<Output = T>) -> T {
        self.0.lock().insert(call.id.clone(), Value::clone(&call.arguments));
        let decided = wait.await;
        self.0.lock().remove(&call.id);
        decided
    }
}

impl Calls {
    /// The calls that this member can approve now, oldest first, with their real arguments.
    pub async fn awaiting_approval(&self, approver: Actor) -> Result<Vec<Call>> {
        require_console(&approver)?;
        let mut calls = self.db.read(log::pending_with_approval).await?;
        calls.retain(|call| may_decide(&approver.member, call));
        for call in calls.iter_mut().filter(|call| *call.arguments == log::MASKED) {
            let mut arguments = self.unmasked.get(&call.id);
            if let (None, Some(cluster)) = (&arguments, self.broker.cluster()) {
                arguments = cluster.ask_others("arguments", &call.id).await.into_iter().find_map(|(_, answer)| answer);
            }
            call.arguments = arguments.unwrap_or_else(|| log::MASKED.into()).into();
        }
        Ok(calls)
    }
}

/// Approving does not join the conversation.
pub fn decide(tx: &Tx, approver: &Actor, id: &CallId, approved: bool) -> Result<Call> {
    require_console(approver)?;
    let found = log::find(tx, id)?.filter(|(call, _)| approver.member.has_site(&call.site));
    let (mut call, seq) = found.ok_or_else(|| Error::not_found("call"))?;
    let Some(Approval { approvers, decision: None }) =
        call.approval.as_ref().filter(|_| call.status == CallStatus::Pending)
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
    let decision = Decision { approved, member: approver.member.summary(), at: Timestamp::now() };
    call.approval = Some(Approval { approvers: approvers.clone(), decision: Some(decision) });
    log::update(tx, &call, seq, false)?;
    Ok(call)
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
