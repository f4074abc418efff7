//! All that is stored about one visitor, as JSON Lines. It is read a stretch at a time, so its size costs no memory.

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::TryStreamExt;
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc;

use crate::{
    accounts::{Actor, admin_log, visitors},
    calls::threads,
    conversations::{current, entries::After, episodes, files::Files, inbox, mail, ratings, reply_address, set_aside},
    db::{Db, Tx},
    deliveries::mail::token,
    error::{Error, Kind, Result},
    flows::runs::{self, Of},
    protocol::{Attachment, ConversationId, Member, SetAsideMail, VisitorId, limits},
    scenarios,
    shares::sources,
};

pub struct Export<'a> {
    pub db: &'a Db,
    pub files: &'a Files,
    pub admin: Member,
    pub lines: &'a mpsc::Sender<Result<String>>,
}

/// Comes first, so that no export goes unlogged.
pub fn record(tx: &Tx, admin: &Actor, visitor: &VisitorId) -> Result<()> {
    let site = super::site_of(tx, &admin.member, visitor)?;
    admin_log::record(tx, Some(admin), "visitor.exported", json!({"site": site, "visitor": visitor}))
}

impl Export<'_> {
    pub async fn visitor(&self, id: VisitorId) -> Result<()> {
        let sender = id.clone();
        let read = move |tx: &Tx| Ok((visitors::get(tx, &id)?, sources::export(tx, &id)?, current::all_of(tx, &id)?));
        let (visitor, shares, conversations) = self.db.read(read).await?;
        self.write("visitor", visitor).await?;
        self.write("shares", shares).await?;
        for id in conversations {
            let wanted = id.clone();
            let read = move |tx: &Tx| {
                Ok((inbox::get(tx, &wanted)?, reply_address::given(tx, &wanted)?, episodes::list(tx, &wanted)?))
            };
            let (conversation, reply_address, episodes) = self.db.read(read).await?;
            self.write("conversation", conversation).await?;
            if let Some(address) = reply_address {
                self.write("reply_address", address).await?;
            }
            let wanted = id.clone();
            for mail in self.db.read(move |tx| token::sent_mails(tx, &wanted)).await? {
                self.write("sent_mail", mail).await?;
            }
            for episode in episodes {
                self.write("episode", episode).await?;
            }
            let wanted = id.clone();
            for rating in self.db.read(move |tx| ratings::export(tx, &wanted)).await? {
                self.write("rating", rating).await?;
            }
            self.entries(&id).await?;
            self.runs(&id).await?;
            for scenario in self.db.read(move |tx| scenarios::copies::of(tx, &id)).await? {
                self.write("scenario", scenario).await?;
            }
        }
        self.set_aside_mail(sender).await
    }

    async fn set_aside_mail(&self, sender: VisitorId) -> Result<()> {
        let read = move |tx: &Tx| {
            let Some((site, address)) = visitors::site(tx, &sender)?.zip(mail::address_of(tx, &sender)?) else {
                return Ok(Vec::new());
            };
            let with_original = |mail: SetAsideMail| {
                Ok((mail.has_original.then(|| set_aside::original(tx, &site, &mail.id)).transpose()?, mail))
            };
            set_aside::of_address(tx, &site, &address)?.into_iter().map(with_original).collect()
        };
        for (original, mail) in self.db.read(read).await? {
            self.write("set_aside_mail", mail).await?;
            if let Some(file) = original {
                self.attachment(&file).await?;
            }
        }
        Ok(())
    }

    async fn entries(&self, conversation: &ConversationId) -> Result<()> {
        let mut after = 0;
        loop {
            let id = conversation.clone();
            let read = move |tx: &Tx| threads::for_members(tx, &id, After::Seq(after), limits::LIST_ITEMS);
            let entries = self.db.read(read).await?;
            let Some(last) = entries.last() else { return Ok(()) };
            after = last.seq;
            for entry in &entries {
                self.write("entry", entry).await?;
                for file in &entry.attachments {
                    self.attachment(file).await?;
                }
            }
        }
    }

    /// A file that the store has lost is named as such. A store that is down fails the export, which can be tried again.
    async fn attachment(&self, Attachment { id, name, .. }: &Attachment) -> Result<()> {
        let parts: Vec<_> = match self.files.get(id).await {
            Err(error) if error.kind == Kind::NotFound => {
                let reason = "The file store no longer has this file.";
                return self.write("missing_attachment", json!({"id": id, "name": name, "reason": reason})).await;
            }
            contents => contents?.try_collect().await?,
        };
        self.write("attachment", json!({"id": id, "name": name, "base64": STANDARD.encode(parts.concat())})).await
    }

    async fn runs(&self, conversation: &ConversationId) -> Result<()> {
        let mut cursor = None;
        loop {
            let (of, admin) = (Of::Conversation(conversation.clone()), self.admin.clone());
            let read = move |tx: &Tx| {
                let list = runs::list(tx, &of, None, cursor, 20)?;
                let traces = list.items.iter().map(|run| runs::trace(tx, &admin, &run.id)).collect::<Result<Vec<_>>>();
                Ok((traces?, list.next_cursor))
            };
            let (traces, next) = self.db.read(read).await?;
            for trace in traces {
                self.write("run", trace).await?;
            }
            cursor = next;
            if cursor.is_none() {
                return Ok(());
            }
        }
    }

    async fn write(&self, kind: &str, record: impl Serialize) -> Result<()> {
        let line = format!("{}\n", json!({"type": kind, kind: record}));
        self.lines.send(Ok(line)).await.map_err(|_| Error::invalid("The download was cancelled."))
    }
}
