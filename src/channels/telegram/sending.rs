//! Carries replies to Telegram: the text in as many messages as it needs, and then each file.

use axum::body::Bytes;
use futures_util::TryStreamExt;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use super::{
    bot::{Bot, Failure},
    bot_of, buttons, chat_of,
    formatting::{Piece, Text},
    ratings,
};
use crate::{
    app::App,
    conversations::reachability,
    db::{Lock, Tx},
    deliveries::carrier::{self, Carrier, Outgoing, Sent},
    error::{Kind, Result},
    jobs::Job,
    protocol::{Attachment, AuthorKind, Channel},
};

/// The most that Telegram takes as a photo, and as any other file.
const PHOTO_BYTES: i64 = 10_000_000;
const FILE_BYTES: i64 = 50 << 20;

struct Replies(App);

pub fn job(app: &App) -> Job {
    carrier::job("telegram_replies", Replies(app.clone()), app.db.clone(), app.broker.clone())
}

impl Carrier for Replies {
    const CHANNEL: Channel = Channel::Telegram;

    async fn send(&self, message: &Outgoing) -> Sent {
        self.send_next_part(message).await.unwrap_or_else(|error| match error.kind {
            Kind::NotFound => Sent::Failed(error.message),
            _ => Sent::TryAgain { reason: error.message, after: None },
        })
    }
}

impl Replies {
    async fn send_next_part(&self, Outgoing { conversation, entry, parts_sent }: &Outgoing) -> Result<Sent> {
        let (app, wanted) = (self.0.clone(), conversation.clone());
        let find =
            move |tx: &Tx| chat_of(tx, &wanted)?.map(|(id, chat)| Ok((bot_of(tx, &app, &id)?, chat))).transpose();
        let Some((bot, chat)) = self.0.db.read(find).await? else {
            return Ok(Sent::Failed("The Telegram bot that they wrote to has been disconnected.".into()));
        };
        let (mut text, mut keyboard) = (entry.text.clone(), buttons::keyboard(&conversation.id, entry));
        if let Some(rating) = &entry.rating {
            let wanted = conversation.clone();
            let language = self.0.db.read(move |tx| ratings::language(tx, &wanted)).await?;
            // A resolving has no words of its own.
            text = text.or_else(|| Some(language.say("rating.team", &[])));
            keyboard = Some(ratings::keyboard(rating, &language));
        }
        let text = text.as_deref().unwrap_or_default();
        let is_markdown = matches!(entry.author.kind, AuthorKind::Ai | AuthorKind::Flow);
        let pieces = if is_markdown { Text::from_markdown(text) } else { Text::plain(text) }.pieces();
        let next = *parts_sent as usize;
        let outcome = if let Some(piece) = pieces.get(next) {
            send_text(&bot, chat, piece, keyboard.filter(|_| next + 1 == pieces.len())).await
        } else if let Some(file) = entry.attachments.get(next - pieces.len()) {
            if file.bytes > FILE_BYTES {
                return Ok(Sent::Failed(format!(
                    "Telegram takes no file of more than 50 MB, such as “{}”.",
                    file.name
                )));
            }
            let contents: Vec<Bytes> = self.0.files.get(&file.id).await?.try_collect().await?;
            send_file(&bot, chat, file, contents.concat().into()).await
        } else {
            Ok(())
        };
        let failure = match outcome {
            Ok(()) if next + 1 < pieces.len() + entry.attachments.len() => return Ok(Sent::Part),
            Ok(()) => return Ok(Sent::Whole),
            Err(failure) => failure,
        };
        if matches!(failure, Failure::Blocked) {
            let visitor = conversation.reach.visitor.clone();
            self.0.db.write(Lock::Nothing, move |tx| reachability::set(tx, &visitor, false)).await?;
        }
        let reason = failure.to_string();
        Ok(match failure {
            Failure::Blocked | Failure::Refused(_) if next > 0 => {
                Sent::Failed(format!("Only its beginning was sent. {reason}"))
            }
            Failure::Blocked | Failure::Refused(_) => Sent::Failed(reason),
            Failure::TooFast(pause) => Sent::TryAgain { reason, after: Some(pause) },
            _ => Sent::TryAgain { reason, after: None },
        })
    }
}

async fn send_text(bot: &Bot, chat: i64, piece: &Piece, keyboard: Option<Value>) -> Result<(), Failure> {
    // A preview would make Telegram fetch an address that a model wrote, and that a visitor can have steered.
    let mut plain = json!({"chat_id": chat, "text": piece.text, "link_preview_options": {"is_disabled": true}});
    if let Some(keyboard) = keyboard {
        plain["reply_markup"] = keyboard;
    }
    if !piece.entities.is_empty() {
        let mut formatted = plain.clone();
        formatted["entities"] = json!(piece.entities);
        match bot.call::<Value>("sendMessage", formatted).await {
            // It refuses a link that it does not like, which must not cost the reply.
            Err(Failure::Refused(_)) => plain["text"] = piece.with_links_spelled_out().into(),
            outcome => return outcome.map(drop),
        }
    }
    bot.call::<Value>("sendMessage", plain).await.map(drop)
}

async fn send_file(bot: &Bot, chat: i64, file: &Attachment, contents: Bytes) -> Result<(), Failure> {
    let form = |field: &'static str| {
        let part = Part::stream_with_length(contents.clone(), contents.len() as u64);
        let part = part.file_name(file.name.replace('"', "'"));
        Form::new().text("chat_id", chat.to_string()).part(field, part)
    };
    if matches!(&*file.media_type, "image/jpeg" | "image/png") && file.bytes <= PHOTO_BYTES {
        match bot.upload("sendPhoto", form("photo")).await {
            // A long screenshot is no photo to Telegram, but it takes one as a file.
            Err(Failure::Refused(_)) => {}
            outcome => return outcome,
        }
    }
    bot.upload("sendDocument", form("document")).await
}
