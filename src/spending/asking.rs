//! One request to a site's model, outside any flow.

use genai::chat::{ChatRequest, ToolCall};
use tokio_util::sync::CancellationToken;

use super::{
    budget,
    ledger::{self, Spender, Spent},
};
use crate::{
    agent::{Asker, Exchange, Watcher},
    db::{Db, Lock, Tx},
    error::{Error, Kind, Result},
    models::{Failure, Models, chat::Tokens},
    protocol::Timestamp,
};

const OUTPUT_TOKENS: u32 = 4_096;

pub struct Asked {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// With those of any retries.
    pub tokens: Tokens,
    pub cost: Option<f64>,
}

/// With retries and the fallback. The error's code is `no_model`, `over_budget` or `model_failed`.
pub async fn ask(db: &Db, models: &Models, spender: Spender, chat: ChatRequest) -> Result<Asked> {
    let (models, site) = (models.clone(), spender.site.clone());
    let find = move |tx: &Tx| budget::refusal(tx, &site)?.map_or_else(|| models.lineup(tx, &site), Err);
    let no_model = || Error::new(Kind::Conflict, "no_model", "The site has no model. Choose one on its AI agent page.");
    let lineup = db.read(find).await?.ok_or_else(no_model)?;

    // In a task, so that what was spent is recorded even if the caller hangs up.
    let db = db.clone();
    let task = tokio::spawn(async move {
        let mut bill = Bill(Vec::new());
        let asker = Asker { lineup: &lineup, cancel: &CancellationToken::new() };
        let reply = asker.one_reply(chat, OUTPUT_TOKENS, &mut bill).await;
        let (tokens, cost) = (bill.tokens(), bill.cost());
        db.write(Lock::Nothing, move |tx| bill.0.iter().try_for_each(|spent| ledger::record(tx, &spender, spent)))
            .await?;
        lineup.report(&db).await?;
        let reply = reply.map_err(|failure| Error::new(Kind::Unavailable, "model_failed", failure.to_string()))?;
        Ok(Asked { text: reply.text, calls: reply.calls, tokens, cost })
    });
    task.await.map_err(Error::internal)?
}

struct Bill(Vec<Spent>);

impl Bill {
    fn tokens(&self) -> Tokens {
        let sum = |part: fn(&Tokens) -> i64| self.0.iter().map(|spent| part(&spent.tokens)).sum();
        Tokens { input: sum(|tokens| tokens.input), output: sum(|tokens| tokens.output) }
    }

    fn cost(&self) -> Option<f64> {
        self.0.iter().filter(|spent| spent.is_billed()).map(|spent| spent.cost).sum()
    }
}

impl Watcher for Bill {
    type Stop = Failure;

    async fn admit(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    fn partial(&mut self, _: &str) {}

    fn record(&mut self, exchange: Exchange) {
        self.0.push(Spent {
            at: Timestamp::now() - exchange.duration,
            model: Some(exchange.model.name().to_string()),
            tokens: exchange.tokens,
            cost: exchange.model.cost(exchange.tokens),
            failed: exchange.failure.is_some(),
        });
    }
}
