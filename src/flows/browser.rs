//! A run's dealings with the visitor's page.

use std::{mem, time::Duration};

use serde_json::Value;

use super::context::{Context, SeenPage, Stop};
use crate::{
    calls::{CallRequest, Target},
    conversations,
    protocol::{Call, CallErrorCode, CallStatus, CallerKind, Verb},
};

/// Much longer than other callers wait: giving the page up would end a task that the run has half done.
const PAGE_LOAD_WAIT: Duration = Duration::from_secs(20);

pub struct Invocation<'a> {
    pub caller: CallerKind,
    pub name: &'a str,
    pub arguments: Value,
    pub timeout_s: u64,
    /// Empty allows all.
    pub allowed_functions: &'a [String],
}

impl Context<'_> {
    /// The active page, or else the last one that this run saw. Waits while the visitor is between two pages.
    pub async fn look_at_page(&mut self) -> Result<Option<&SeenPage>, Stop> {
        self.await_page_load().await?;
        if let Some(rehearsal) = &self.rehearsal {
            if let Some(page) = &rehearsal.page {
                let functions = self.engine.calls.functions_of_stand_in(&self.run.site, page).await?;
                self.browser.last_seen = Some(SeenPage { url: page.url.clone(), functions });
            }
        } else if self.browser.given_up.is_none() {
            let id = self.run.conversation.clone();
            let conversation = self.engine.db.look_up(move |tx| conversations::standing(tx, &id)).await?;
            let functions = self.cancel.run_until_cancelled(self.engine.calls.functions(&conversation)).await;
            if let Some(functions) = functions.ok_or(Stop::TakenOver)?? {
                let url =
                    self.engine.pages.connected(&conversation.reach).await.first().map(|page| page.url.to_string());
                self.browser.last_seen = Some(SeenPage { url: url.unwrap_or_default(), functions });
            }
            // Signing in, which a function may have done, gives the conversation another visitor.
            self.live.follow(conversation.reach.visitor.clone());
            self.run.visitor = conversation.reach.visitor;
        }
        Ok(self.browser.last_seen.as_ref())
    }

    pub async fn call(&mut self, invocation: Invocation<'_>) -> Result<Call, Stop> {
        self.await_page_load().await?;
        let Invocation { caller, name, arguments, timeout_s, allowed_functions } = invocation;
        let mut seen = self.browser.last_seen.iter().flat_map(|page| &page.functions);
        let request = CallRequest {
            conversation: self.run.conversation.clone(),
            caller: self.caller(caller, allowed_functions),
            sensitive: seen.any(|function| function.name == name && function.sensitive)
                || (caller == CallerKind::Flow && self.sensitive),
            name: name.to_owned(),
            arguments: arguments.into(),
            timeout: Duration::from_secs(timeout_s),
            target: self.browser.given_up.map_or(Target::ActivePage, |after| Target::Nowhere { after }),
            suggested: false,
            idempotency_key: None,
            cancel: self.cancel.clone(),
        };
        let call = self.make_call(request).await?;
        let may_have_acted = matches!(call.status, CallStatus::Ok | CallStatus::Interrupted);
        self.browser.may_be_loading = may_have_acted
            && call
                .action
                .as_ref()
                .is_some_and(|action| !matches!(action.verb, Verb::Read | Verb::Point | Verb::Share));
        if let Some(code @ (CallErrorCode::NoPage | CallErrorCode::Timeout)) =
            call.error.as_ref().map(|error| error.code)
        {
            self.browser.given_up.get_or_insert(code);
        }
        Ok(call)
    }

    async fn await_page_load(&mut self) -> Result<(), Stop> {
        if mem::take(&mut self.browser.may_be_loading) && self.rehearsal.is_none() {
            let id = self.run.conversation.clone();
            let conversation = self.engine.db.look_up(move |tx| conversations::standing(tx, &id)).await?;
            let loaded = self.engine.pages.await_any(&conversation.reach, PAGE_LOAD_WAIT);
            self.cancel.run_until_cancelled(loaded).await.ok_or(Stop::TakenOver)?;
        }
        Ok(())
    }
}
