//! What becomes of one update. It fails only if trying the update again could end better.

use std::time::Duration;

use axum::body::Bytes;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    bot::{Bot, Failure},
    buttons::{self, Button},
    contact_key,
    ratings::Rater,
    unless_refused,
    update::{File, Membership, Message, Press, Update, User},
};
use crate::{
    accounts::{contacts, sites, visitors},
    app::App,
    channels::incoming::{self, Arrival, IncomingFile, KeptFiles},
    conversations::{
        entries::Content,
        indexing, reachability,
        visitor::{self, Sender},
    },
    db::{Lock, Tx},
    error::Result,
    languages::Wording,
    protocol::{Channel, SiteKey, VisitorId, limits},
    shares::stored_bytes,
};

/// The most that Telegram lets a bot download.
const DOWNLOAD_BYTES: usize = 20 << 20;
const PAUSES_BETWEEN_DOWNLOADS: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(5)];

pub struct Receiver {
    pub app: App,
    pub bot: Bot,
    pub site: SiteKey,
    pub account: String,
}

/// For a message that has a file.
enum Plan {
    /// It is stored already, or would be refused.
    PassOver,
    /// With the reason.
    LeaveOut(String),
    Download,
}

impl Receiver {
    /// What happens in a group or a channel is passed over: its members are not one customer.
    pub async fn take(&self, update: Update) -> Result<()> {
        let Some(user) = update.sender().cloned() else { return Ok(()) };
        let written = update.message.as_ref().or(update.edited_message.as_ref());
        if let Some(message) = written.filter(|message| message.chat.is_private())
            && self.rater().take_comment(message).await?
        {
            return Ok(());
        }
        match update {
            Update { message: Some(message), .. } if message.chat.is_private() && !message.is_notice() => {
                match message.is_start() {
                    true => self.greet(message.chat.id, user).await,
                    false => self.take_message(message, user).await,
                }
            }
            Update { edited_message: Some(message), .. } if message.chat.is_private() => {
                self.take_edit(message, user).await
            }
            Update { callback_query: Some(press), .. } => self.take_press(press).await,
            Update { my_chat_member: Some(change), .. } if change.chat.is_private() => self.note_block(change).await,
            _ => Ok(()),
        }
    }

    fn rater(&self) -> Rater<'_> {
        Rater { app: &self.app, bot: &self.bot, site: &self.site, account: &self.account }
    }

    /// A text has the same key in its message and in an edit. Telegram reports edits that leave it as it was.
    fn key(&self, message: &Message) -> String {
        let written = message.written().unwrap_or_default();
        format!("telegram {} {} {} {written}", self.account, message.chat.id, message.message_id)
    }

    async fn take_message(&self, message: Message, user: User) -> Result<()> {
        let (key, mut lines, mut files) = (self.key(&message), Vec::from_iter(message.written()), Vec::new());
        if let Some(file) = message.file(self.most_bytes()) {
            let fetched = match self.plan(&key, message.chat.id, &file).await? {
                Plan::PassOver => return Ok(()),
                Plan::LeaveOut(why) => Err(why),
                Plan::Download => self.download(&file).await?,
            };
            match fetched {
                Ok(bytes) => files.push(IncomingFile { name: file.name, bytes }),
                Err(why) => lines.push(format!("[{}]", incoming::left_out(&file.name, &why))),
            }
        } else if lines.is_empty() {
            lines.push(message.description());
        }
        self.store(key, message.chat.id, user, lines, files).await
    }

    /// The thread keeps what the team has already read, and perhaps answered.
    async fn take_edit(&self, message: Message, user: User) -> Result<()> {
        // A live location is edited with every step.
        let Some(text) = message.written() else { return Ok(()) };
        self.store(self.key(&message), message.chat.id, user, vec![format!("[Edited] {text}")], Vec::new()).await
    }

    async fn take_press(&self, Press { id, from, message, data }: Press) -> Result<()> {
        let message = message.filter(|sent| sent.chat.is_private());
        if let Some(message) = &message {
            self.rater().take_press(message, &data).await?;
        }
        if let (Some(message), Some(button)) = (message, Button::parse(&data)) {
            let (chat, key) = (message.chat.id, format!("telegram press {} {}", button.conversation, button.seq));
            let (site, contact, wanted) = (self.site.clone(), contact_key(&self.account, chat), key.clone());
            let read = move |tx: &Tx| match contacts::find(tx, &site, Channel::Telegram, &contact)? {
                Some(visitor) => Ok((incoming::find(tx, &site, &wanted)?.is_some(), button.label(tx, &visitor)?)),
                None => Ok((false, None)),
            };
            let (is_repeat, label) = unless_refused(self.app.db.read(read).await)?.unwrap_or_default();
            if let Some(label) = &label {
                self.store(key, chat, from, vec![label.clone()], Vec::new()).await?;
            }
            if !is_repeat {
                let left = buttons::pressed(label.as_deref());
                let edit = json!({"chat_id": chat, "message_id": message.message_id, "reply_markup": left});
                self.bot.tell("editMessageReplyMarkup", edit).await;
            }
        }
        // Until then, the button shows a spinner.
        self.bot.tell("answerCallbackQuery", json!({"callback_query_id": id})).await;
        Ok(())
    }

    /// Start is to a bot what opening the chat is to the widget: the flow speaks first, or else the site's greeting shows.
    async fn greet(&self, chat: i64, user: User) -> Result<()> {
        let (site, whose, language) = (self.site.clone(), self.whose(chat, &user), user.language_code.clone());
        let read = move |tx: &Tx| {
            let visitor = whose(tx)?;
            tx.lock(Lock::visitor(&visitor))?;
            visitors::require_unblocked(tx, &visitor)?;
            indexing::index_visitor(tx, &visitor)?;
            let (appearance, wording) = (sites::get(tx, &site)?.appearance, sites::setting::<Wording>(tx, &site)?);
            Ok((visitor, wording.for_widget(language.as_deref().into_iter(), appearance).0.greeting))
        };
        let Some((visitor, greeting)) = unless_refused(self.app.db.write(Lock::Nothing, read).await)? else {
            return Ok(());
        };
        let flow_speaks = self.app.flows.greet(sender(self.site.clone(), visitor, user)).await;
        if unless_refused(flow_speaks)? == Some(false) && !greeting.trim().is_empty() {
            self.bot.tell("sendMessage", json!({"chat_id": chat, "text": greeting})).await;
        }
        Ok(())
    }

    async fn note_block(&self, Membership { chat, new_chat_member, .. }: Membership) -> Result<()> {
        let (site, key) = (self.site.clone(), contact_key(&self.account, chat.id));
        let note = move |tx: &Tx| match contacts::find(tx, &site, Channel::Telegram, &key)? {
            Some(visitor) => reachability::set(tx, &visitor, new_chat_member["status"] != "kicked"),
            None => Ok(()),
        };
        unless_refused(self.app.db.write(Lock::Nothing, note).await).map(drop)
    }

    async fn store(
        &self,
        key: String,
        chat: i64,
        user: User,
        lines: Vec<String>,
        files: Vec<IncomingFile>,
    ) -> Result<()> {
        let (app, site, whose) = (self.app.clone(), self.site.clone(), self.whose(chat, &user));
        let add = move |tx: &Tx, visitor: VisitorId, KeptFiles { attachments, left_out }: KeptFiles| {
            let lines: Vec<_> = lines.into_iter().chain(left_out.iter().map(|why| format!("[{why}]"))).collect();
            let text = limits::cut(&lines.join("\n"), limits::MESSAGE_CHARS);
            app.shares.message_bytes.take(&visitor, stored_bytes(&text))?;
            let content = Content::Message { text, buttons: Vec::new(), attachments };
            Ok(visitor::act(tx, sender(site, visitor, user), content, None)?.0)
        };
        let arrival = Arrival { site: self.site.clone(), key, files };
        unless_refused(incoming::store(&self.app, arrival, whose, add).await).map(drop)
    }

    fn whose(&self, chat: i64, user: &User) -> impl FnOnce(&Tx) -> Result<VisitorId> + Send + use<> {
        let (site, key, contact) = (self.site.clone(), contact_key(&self.account, chat), user.contact());
        move |tx: &Tx| contacts::save(tx, &site, &key, &contact)
    }

    /// A batch waits for its downloads, so none is made in vain.
    async fn plan(&self, key: &str, chat: i64, file: &File) -> Result<Plan> {
        let (app, site, bytes) = (self.app.clone(), self.site.clone(), file.bytes);
        let (key, contact) = (key.to_owned(), contact_key(&self.account, chat));
        let too_large = (bytes > self.most_bytes()).then(|| self.too_large());
        let read = move |tx: &Tx| {
            if incoming::find(tx, &site, &key)?.is_some() {
                return Ok(Plan::PassOver);
            }
            let mut obstacle = too_large;
            if let Some(visitor) = contacts::find(tx, &site, Channel::Telegram, &contact)? {
                visitors::require_unblocked(tx, &visitor)?;
                obstacle = obstacle.or(incoming::lack_of_room(tx, &app, &visitor, bytes)?);
            }
            Ok(obstacle.map_or(Plan::Download, Plan::LeaveOut))
        };
        Ok(unless_refused(self.app.db.read(read).await)?.unwrap_or(Plan::PassOver))
    }

    fn too_large(&self) -> String {
        match self.most_bytes() {
            DOWNLOAD_BYTES => "Telegram gives a bot no file of more than 20 MB.".into(),
            _ => self.app.config.files.too_large().message,
        }
    }

    fn most_bytes(&self) -> usize {
        self.app.config.files.attachment_bytes().min(DOWNLOAD_BYTES)
    }

    /// The inner error says why the message has to do without its file.
    async fn download(&self, file: &File) -> Result<Result<Bytes, String>> {
        let mut pauses = PAUSES_BETWEEN_DOWNLOADS.into_iter();
        loop {
            match (self.bot.download(&file.id, self.most_bytes()).await, pauses.next()) {
                (Ok(bytes), _) => return Ok(Ok(bytes)),
                (Err(Failure::TooLarge), _) => return Ok(Err(self.too_large())),
                (Err(refusal @ Failure::Refused(_)), _) => return Ok(Err(refusal.to_string())),
                (Err(Failure::Unavailable(_)), Some(pause)) => sleep(pause).await,
                (Err(Failure::Unavailable(_)), None) => {
                    // An outage is waited out. One broken file must not stop the bot for everyone.
                    self.bot.call::<Value>("getMe", json!({})).await?;
                    return Ok(Err("Telegram did not hand it over.".into()));
                }
                (Err(failure), _) => return Err(failure.into()),
            }
        }
    }
}

fn sender(site: SiteKey, visitor: VisitorId, user: User) -> Sender {
    Sender { language: user.language_code, ..Sender::without_browser(site, visitor, Channel::Telegram) }
}
