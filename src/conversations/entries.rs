//! Storing a thread's entries, and reading them back. `answering` is the way to add one.

use super::{attachments, delivery, mentions, standing::Standing};
use crate::{
    accounts::Actor,
    db::{Json, Row, Tx},
    error::{Error, Result},
    protocol::*,
    search,
};

const PREVIEW_CHARS: usize = 140;
const CLIENT_ID_CHARS: usize = 64;
const COLUMNS: &str = "seq, revision, visitor_seq, visitor_revision, kind, author_kind, author_name, member_id, text,
    mentions, buttons, attachments, mail, event, call_id, run_id, client_id, delivery, via, rating, created_at";

pub struct NewEntry {
    pub author: Author,
    pub member: Option<MemberId>,
    pub via: Option<Via>,
    /// From the visitor's browsers.
    pub is_hidden: bool,
    pub content: Content,
    pub mail: Option<Box<IncomingMail>>,
    pub run: Option<RunId>,
    pub client_id: Option<String>,
    /// Only `ratings` sets it.
    pub rating: Option<Rating>,
}

pub enum Content {
    Message { text: String, buttons: Vec<String>, attachments: Vec<Attachment> },
    Note(String),
    Event(Event),
}

impl NewEntry {
    pub fn new(author: Author, content: Content) -> Self {
        Self {
            author,
            member: None,
            via: None,
            is_hidden: false,
            content,
            mail: None,
            run: None,
            client_id: None,
            rating: None,
        }
    }

    pub fn by_member(actor: &Actor, content: Content) -> Self {
        Self { member: Some(actor.member.id.clone()), ..Self::new(actor.author(), content) }
    }
}

impl Content {
    pub fn text(text: String) -> Self {
        Self::Message { text, buttons: Vec::new(), attachments: Vec::new() }
    }

    /// Checks what a person or a program wrote.
    pub fn check(&self) -> Result<()> {
        let (Self::Message { text, .. } | Self::Note(text)) = self else { return Ok(()) };
        let has_files = matches!(self, Self::Message { attachments, .. } if !attachments.is_empty());
        if text.trim().is_empty() && !has_files {
            return Err(Error::invalid("A message cannot be empty."));
        }
        if text.chars().count() > limits::MESSAGE_CHARS {
            return Err(Error::too_large(format!("A message may have at most {} characters.", limits::MESSAGE_CHARS)));
        }
        Ok(())
    }

    fn shown_to_visitor(&self) -> bool {
        match self {
            Self::Message { .. } | Self::Event(Event::Joined | Event::Left | Event::Resolved) => true,
            Self::Event(Event::GrantStarted { .. } | Event::GrantEnded { .. }) => true,
            Self::Note(_) | Self::Event(_) => false,
        }
    }
}

/// An entry as it is stored. The call that it shows is in the audit log.
pub struct StoredEntry {
    pub entry: Entry,
    pub call: Option<CallId>,
    pub visitor_seq: Option<i64>,
    pub visitor_revision: Option<i64>,
}

pub(super) fn append(tx: &Tx, standing: &Standing, new: NewEntry) -> Result<Entry> {
    new.content.check()?;
    let (conversation, now) = (&standing.id, Timestamp::now());
    let is_activity = match new.content {
        // Otherwise a page or a rating could keep a resolved conversation from ever being over.
        Content::Event(Event::Page { .. } | Event::Rated { .. }) => standing.status != ConversationStatus::Resolved,
        // Sorting old conversations must not move them up the inbox, nor keep them past their retention.
        Content::Event(ref event) if event.is_triage() => false,
        _ => true,
    };
    let is_shown = new.content.shown_to_visitor() && !new.is_hidden;
    let next = standing.head.advance(tx, is_shown, is_activity.then_some(now))?;
    let mut entry = Entry {
        seq: next.number,
        revision: next.number,
        kind: EntryKind::Message,
        author: new.author,
        member: new.member,
        via: new.via,
        text: None,
        mentions: Vec::new(),
        buttons: Vec::new(),
        attachments: Vec::new(),
        mail: new.mail,
        call: None,
        event: None,
        run: new.run,
        client_id: new.client_id,
        delivery: None,
        rating: new.rating,
        created_at: now,
    };
    match new.content {
        Content::Message { text, buttons, attachments } => {
            attachments::bind(tx, conversation, &attachments)?;
            (entry.text, entry.buttons, entry.attachments) = (Some(text), buttons, attachments);
        }
        Content::Note(text) => {
            // A note of the system's may quote a stranger.
            if entry.member.is_some() {
                entry.mentions = mentions::find(tx, &standing.site, &text)?;
            }
            (entry.kind, entry.text) = (EntryKind::Note, Some(text));
        }
        Content::Event(event) => (entry.kind, entry.event) = (EntryKind::Event, Some(event)),
    }
    tx.execute(
        "INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind,
                              author_name, text, buttons, event, run_id, client_id, created_at, attachments, member_id, via,
                              rating, mentions)
         VALUES (?1, ?2, ?2, ?3, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
        &[
            conversation,
            &entry.seq,
            &next.visitor_number,
            &entry.kind,
            &entry.author.kind,
            &entry.author.name,
            &entry.text,
            &(!entry.buttons.is_empty()).then_some(Json(&entry.buttons)),
            &entry.event.as_ref().map(Json),
            &entry.run,
            &entry.client_id,
            &entry.created_at,
            &(!entry.attachments.is_empty()).then_some(Json(&entry.attachments)),
            &entry.member,
            &entry.via,
            &entry.rating.as_ref().map(Json),
            &(!entry.mentions.is_empty()).then_some(Json(&entry.mentions)),
        ],
    )?;
    mentions::record(tx, standing, &entry)?;
    let is_reply = entry.kind == EntryKind::Message && entry.author.kind != AuthorKind::Visitor;
    if standing.channel.is_carried() && (is_reply || entry.rating.is_some()) {
        entry.delivery = Some(delivery::enqueue(tx, standing, entry.seq)?);
    }
    if let Some(mail) = &entry.mail {
        let sql = "UPDATE entries SET mail = ?3 WHERE conversation_id = ?1 AND seq = ?2";
        tx.execute(sql, &[conversation, &entry.seq, &Json(mail)])?;
    }
    if entry.text.is_some() {
        search::add(tx, conversation, Some(entry.seq), &searched_text(&entry))?;
        if entry.kind == EntryKind::Message {
            keep_preview(tx, conversation, &entry)?;
        }
    }
    if entry.kind != EntryKind::Note {
        next.journal(tx, entry.seq)?;
    }
    let shown = next.visitor_number.map(|seq| for_visitor(&entry, seq));
    next.publish(tx, shown);
    Ok(entry)
}

/// What a search finds it by: its text, and the names of its files.
pub(super) fn searched_text(entry: &Entry) -> String {
    let names = entry.attachments.iter().map(|file| &*file.name);
    entry.text.as_deref().into_iter().chain(names).collect::<Vec<_>>().join(" ").trim().to_owned()
}

/// The entry that an earlier try of the same send made.
pub fn find_sent(tx: &Tx, conversation: &ConversationId, author: AuthorKind, client_id: &str) -> Result<Option<Entry>> {
    check_client_id(client_id)?;
    tx.optional(
        &format!("SELECT {COLUMNS} FROM entries WHERE conversation_id = ?1 AND author_kind = ?2 AND client_id = ?3"),
        &[conversation, &author, &client_id],
        |row| Ok(read(row)?.entry),
    )
}

/// The same in any of the visitor's conversations, with the entry's conversation and `seq`.
pub(super) fn find_sent_by(tx: &Tx, visitor: &VisitorId, client_id: &str) -> Result<Option<(ConversationId, i64)>> {
    check_client_id(client_id)?;
    let sql = "SELECT c.id, e.seq FROM conversations c JOIN entries e ON e.conversation_id = c.id
               WHERE c.visitor_id = ?1 AND e.author_kind = 'visitor' AND e.client_id = ?2 LIMIT 1";
    tx.optional(sql, &[visitor, &client_id], |row| Ok((row.get("id")?, row.get("seq")?)))
}

pub(super) fn check_client_id(client_id: &str) -> Result<()> {
    match (1..=CLIENT_ID_CHARS).contains(&client_id.chars().count()) {
        true => Ok(()),
        false => Err(Error::invalid(format!("A client_id must have 1 to {CLIENT_ID_CHARS} characters."))),
    }
}

/// Where to read on from. The entries come in the order of that number.
#[derive(Clone, Copy)]
pub enum After {
    Seq(i64),
    Revision(i64),
    VisitorRevision(i64),
}

pub fn list(tx: &Tx, conversation: &ConversationId, after: After, limit: usize) -> Result<Vec<StoredEntry>> {
    let stretch = |rest: &str, after: i64| {
        let sql = format!("SELECT {COLUMNS} FROM entries WHERE conversation_id = ?1 AND {rest} LIMIT ?3");
        tx.all(&sql, &[conversation, &after, &(limit as i64)], read)
    };
    // A visitor's revision is never above the full one, which lets their reads use its bounds too. It has another
    // order, since a change of delivery is not theirs to see.
    let by_visitor = matches!(after, After::VisitorRevision(_));
    let (column, after) = match after {
        After::Seq(seq) => return stretch("seq > ?2 ORDER BY seq", seq),
        After::Revision(revision) => ("revision", revision),
        After::VisitorRevision(revision) => ("visitor_revision", revision),
    };
    // Most entries took their `seq` or the number after it as their revision, so both put them in the same order.
    let mut found = stretch(&format!("revision <= seq + 1 AND seq >= ?2 AND {column} > ?2 ORDER BY seq"), after)?;
    found.extend(stretch(&format!("revision > seq + 1 AND revision > ?2 AND {column} > ?2 ORDER BY {column}"), after)?);
    found.sort_by_key(|stored| if by_visitor { stored.visitor_revision } else { Some(stored.entry.revision) });
    found.truncate(limit);
    Ok(found)
}

pub fn get(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<StoredEntry> {
    let sql = format!("SELECT {COLUMNS} FROM entries WHERE conversation_id = ?1 AND seq = ?2");
    tx.optional(&sql, &[conversation, &seq], read)?.ok_or_else(|| Error::not_found("entry"))
}

pub fn for_visitor(entry: &Entry, visitor_seq: i64) -> VisitorEntry {
    VisitorEntry {
        seq: visitor_seq,
        kind: entry.kind,
        author: entry.author.clone(),
        text: entry.text.clone(),
        buttons: entry.buttons.clone(),
        attachments: entry.attachments.clone(),
        call: entry.call.as_ref().map(VisitorCall::from),
        event: entry.event.clone(),
        rating: entry.rating.clone(),
        client_id: entry.client_id.clone().filter(|_| entry.author.kind == AuthorKind::Visitor),
        created_at: entry.created_at,
    }
}

fn read(row: &Row) -> Result<StoredEntry> {
    let entry = Entry {
        seq: row.get("seq")?,
        revision: row.get("revision")?,
        kind: row.get("kind")?,
        author: Author { kind: row.get("author_kind")?, name: row.get("author_name")? },
        member: row.get("member_id")?,
        via: row.get("via")?,
        text: row.get("text")?,
        mentions: row.json::<Option<_>>("mentions")?.unwrap_or_default(),
        buttons: row.json::<Option<_>>("buttons")?.unwrap_or_default(),
        attachments: row.json::<Option<_>>("attachments")?.unwrap_or_default(),
        mail: row.json("mail")?,
        call: None,
        event: row.json("event")?,
        run: row.get("run_id")?,
        client_id: row.get("client_id")?,
        delivery: row.json("delivery")?,
        rating: row.json("rating")?,
        created_at: row.get("created_at")?,
    };
    Ok(StoredEntry {
        entry,
        call: row.get("call_id")?,
        visitor_seq: row.get("visitor_seq")?,
        visitor_revision: row.get("visitor_revision")?,
    })
}

pub fn latest_of_visitor(tx: &Tx, conversation: &ConversationId) -> Result<Option<Entry>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM entries WHERE conversation_id = ?1 AND kind = 'message' AND author_kind = 'visitor'
         ORDER BY seq DESC LIMIT 1"
    );
    tx.optional(&sql, &[conversation], |row| Ok(read(row)?.entry))
}

/// Whether the visitor has written since that entry, or has been offered other buttons.
pub fn is_overtaken(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    let sql = "SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq > ?2 AND kind = 'message'
               AND (author_kind = 'visitor' OR buttons IS NOT NULL) LIMIT 1";
    tx.exists(sql, &[conversation, &seq])
}

/// What the conversation list shows of a message.
pub(super) fn preview_text(message: &Entry) -> String {
    let text = message.text.as_deref().unwrap_or_default();
    let file = message.attachments.first().filter(|_| text.trim().is_empty());
    limits::cut(file.map_or(text, |file| &file.name), PREVIEW_CHARS)
}

fn keep_preview(tx: &Tx, conversation: &ConversationId, message: &Entry) -> Result<()> {
    let preview = Json(Preview { author: message.author.clone(), text: preview_text(message), undelivered: false });
    tx.execute("UPDATE conversations SET preview = ?2 WHERE id = ?1", &[conversation, &preview])
}
