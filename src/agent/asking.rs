//! Getting one good reply from a model: retries, and the fallback.

use std::time::{Duration, Instant};

use genai::chat::ChatRequest;
use tokio_util::sync::CancellationToken;

use super::speaker::Speaker;
use crate::models::{
    Failure, Lineup, Model,
    chat::{Draft, Patience, Reply, Request, Tokens},
};

/// A model with a fallback is not waited for.
const LONGEST_PAUSE_WITH_FALLBACK: Duration = Duration::from_secs(2);
const RETRIES: u32 = 2;

/// One request to the model, as it ended.
pub struct Exchange<'a> {
    pub model: &'a Model,
    /// The tools' names, as the model saw them.
    pub offered: Vec<String>,
    pub duration: Duration,
    pub called: Vec<String>,
    /// A reply that is discarded is paid for too.
    pub tokens: Tokens,
    pub failure: Option<&'a Failure>,
}

/// Who sees each request.
pub trait Watcher: Send {
    type Stop: From<Failure> + Send;

    /// Called before each request, retries included. An `Err` ends the asking.
    fn admit(&mut self) -> impl Future<Output = Result<(), Self::Stop>> + Send;
    /// All of the text of this request so far. Empty text withdraws it.
    fn partial(&mut self, text: &str);
    fn record(&mut self, exchange: Exchange);
}

pub struct Asker<'a> {
    pub lineup: &'a Lineup,
    /// Abandons the request in flight.
    pub cancel: &'a CancellationToken,
}

impl Asker<'_> {
    /// For a `chat` that any model can take: one with no pictures and no earlier calls.
    pub async fn one_reply<W: Watcher>(
        &self,
        chat: ChatRequest,
        max_output_tokens: u32,
        watcher: &mut W,
    ) -> Result<Reply, W::Stop> {
        let mut speaker = Speaker::new(self.lineup);
        loop {
            let began = Instant::now();
            let mut request = Request { chat: chat.clone(), max_output_tokens, past_changed: false };
            match self.ask(&speaker, &mut request, watcher).await? {
                Ok(reply) => return Ok(reply),
                Err(failure) => speaker.mend(failure, false, began.elapsed())?,
            };
        }
    }

    /// Asks until a reply passes, or the retries or the time run out.
    pub(super) async fn ask<W: Watcher>(
        &self,
        speaker: &Speaker<'_>,
        request: &mut Request,
        watcher: &mut W,
    ) -> Result<Result<Reply, Failure>, W::Stop> {
        let patience = speaker.model.patience(speaker.has_fallback());
        let is_worth = |pause: &Duration| {
            patience.allows_retry_after(*pause) && (!speaker.has_fallback() || *pause <= LONGEST_PAUSE_WITH_FALLBACK)
        };
        let (mut retries, mut corrected) = (0, false);
        loop {
            watcher.admit().await?;
            let failure = match self.ask_once(speaker.model, request, patience, watcher).await {
                Ok(reply) => return Ok(Ok(reply)),
                Err(failure) => failure,
            };
            watcher.partial("");
            if request.has_pictures() && failure.may_be_for_pictures() {
                return Ok(Err(failure));
            }
            let correction = failure.correction();
            let may_retry = if correction.is_some() { !corrected } else { retries < RETRIES };
            let pause = failure.pause_before_retry(retries);
            let Some(pause) = pause.filter(|pause| may_retry && is_worth(pause)) else {
                return Ok(Err(failure));
            };
            match correction {
                Some(note) => {
                    request.correct(note);
                    corrected = true;
                }
                None => retries += 1,
            }
            self.cancel.run_until_cancelled(tokio::time::sleep(pause)).await.ok_or_else(Failure::cancelled)?;
        }
    }

    async fn ask_once(
        &self,
        model: &Model,
        request: &Request,
        patience: Patience,
        watcher: &mut impl Watcher,
    ) -> Result<Reply, Failure> {
        let began = Instant::now();
        let streaming = model.stream(request, patience, |text| watcher.partial(text));
        let draft = self.cancel.run_until_cancelled(streaming).await.unwrap_or_else(|| Err(Failure::cancelled()));
        let tokens = draft.as_ref().map(|draft| draft.tokens).unwrap_or_default();
        let reply = draft.and_then(Draft::judge);
        self.lineup.note(model, reply.as_ref().err());
        watcher.record(Exchange {
            model,
            offered: request.chat.tools.iter().flatten().map(|tool| tool.name.as_str().to_owned()).collect(),
            duration: began.elapsed(),
            called: reply.iter().flat_map(|reply| &reply.calls).map(|call| call.fn_name.clone()).collect(),
            tokens,
            failure: reply.as_ref().err(),
        });
        reply
    }
}
