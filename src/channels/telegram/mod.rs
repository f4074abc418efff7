//! Telegram: a site's bot, and the private chats that people have with it.

mod bot;
mod buttons;
mod formatting;
mod polling;
mod ratings;
mod receiving;
mod sending;
mod typing;
mod update;

use bot::Bot;
pub use polling::listen;
pub use sending::job;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{Secret, Tried};
use crate::{
    accounts::{
        channels::{self, secret_name},
        contacts,
    },
    app::App,
    conversations::Standing,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Channel, ChannelId, ChannelSettings, TelegramBot},
};

const TOKEN: &str = "token";
const TOKEN_CHARS: usize = 200;

#[derive(Deserialize, ToSchema)]
pub struct NewBot {
    /// As @BotFather gives it.
    token: String,
}

pub async fn try_out(app: &App, NewBot { token }: NewBot) -> Result<Tried> {
    #[derive(Deserialize)]
    struct Me {
        id: i64,
        username: String,
    }
    let token = token.trim();
    let is_part = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if token.len() > TOKEN_CHARS || !token.split(':').all(is_part) {
        return Err(Error::invalid(
            "That is not a bot's token. One looks like 123456789:AbC…, with nothing around it.",
        ));
    }
    app.vault.require_key()?;
    let Me { id, username } = Bot::new(&app.config.telegram_url, token).call("getMe", json!({})).await?;
    let label = format!("The token of the Telegram bot @{username}");
    Ok(Tried {
        account: id.to_string(),
        settings: ChannelSettings::Telegram(TelegramBot { username }),
        position: Value::Null,
        secrets: vec![Secret { part: TOKEN, label, value: token.into() }],
    })
}

fn bot_of(tx: &Tx, app: &App, channel: &ChannelId) -> Result<Bot> {
    let token = app.vault.get(tx, &secret_name(channel, TOKEN))?.ok_or_else(|| Error::not_found("channel"))?;
    Ok(Bot::new(&app.config.telegram_url, &token))
}

/// Someone who writes to two of a site's bots is two visitors, since each bot can answer only its own chat.
fn contact_key(account: &str, chat: i64) -> String {
    format!("{account}:{chat}")
}

/// The bot and the chat by which a conversation is held. None if that bot has been disconnected.
fn chat_of(tx: &Tx, conversation: &Standing) -> Result<Option<(ChannelId, i64)>> {
    let key = contacts::key_of(tx, &conversation.reach.visitor)?.unwrap_or_default();
    let Some((account, chat)) = key.split_once(':') else { return Ok(None) };
    let mut rows = channels::of_site(tx, &conversation.site)?.into_iter();
    let row = rows.find(|row| row.shown.settings.kind() == Channel::Telegram && row.account == account);
    Ok(row.map(|row| row.shown.id).zip(chat.parse().ok()))
}

/// None if the visitor is blocked, erased or past their share. Waiting for them would hold up everyone else.
fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error @ Error { kind: Kind::Unavailable | Kind::Internal, .. }) => Err(error),
        Err(refusal) => {
            tracing::info!(code = refusal.code, "an update from Telegram was refused");
            Ok(None)
        }
        Ok(value) => Ok(Some(value)),
    }
}
