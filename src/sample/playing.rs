//! Plays one conversation in the past. A step goes through the code that a real one takes wherever it can, and its times
//! are then set back. No feature has a way to do that, so this is the one file that writes to the tables of others.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::{
    accounts::{Actor, visitors},
    calls::log,
    conversations::{
        answering,
        call_entries::CallEntry,
        entries::{Content, NewEntry},
        episodes,
        ratings::{asking, voting},
        standing,
        tagging::{self, TagChanges},
        team,
        visitor::{self, Sender},
    },
    db::{Json, Tx},
    error::Result,
    protocol::*,
};

pub const LONGEST_STORY: Duration = Duration::from_hours(2);
/// Tells the rows that are made up from any that a member adds by trying something in a sample conversation.
const MARK: &str = "sample";
/// In billionths, for one token in and one out.
const PRICES: (i64, i64) = (3_000, 15_000);

/// Each table's key for a conversation, and its times.
const TIMES: [(&str, &str, &str); 4] = [
    ("conversations", "id", "created_at last_activity_at calls_allowed_until"),
    ("entries", "conversation_id", "created_at"),
    ("ratings", "conversation_id", "asked_at rated_at"),
    (
        "episodes",
        "conversation_id",
        "opened_at began_at answered_at person_needed_at handed_off_at person_replied_at resolved_at",
    ),
];

#[derive(Deserialize)]
pub struct SampleCall {
    name: String,
    arguments: Value,
    result: Value,
}

pub struct Play<'a> {
    tx: &'a Tx<'a>,
    site: &'a SiteKey,
    admin: &'a Actor,
    name: &'a str,
    visitor: VisitorId,
    id: ConversationId,
    question_seq: i64,
    /// It is played as if it had just happened, since a visitor is asked to rate only a recent reply.
    clock: Timestamp,
    /// How much earlier than that it ends up.
    age_ms: i64,
}

impl<'a> Play<'a> {
    pub fn begin(
        tx: &'a Tx<'a>,
        site: &'a SiteKey,
        admin: &'a Actor,
        at: Timestamp,
        name: &'a str,
        question: &str,
    ) -> Result<Self> {
        let id = format!("{MARK}-{}", uuid::Uuid::now_v7().simple());
        let user = User { id, name: Some(format!("Sample {name}")), email: None, data: Default::default() };
        let visitor = visitors::save_user(tx, site, &user)?;
        tx.execute("INSERT INTO sample_visitors (visitor_id, site_key) VALUES (?1, ?2)", &[&visitor, site])?;
        let sender = Sender::without_browser(site.clone(), visitor.clone(), Channel::Widget);
        let (id, question_seq) = visitor::act(tx, sender, Content::text(question.into()), None)?;
        let clock = Timestamp::now() - LONGEST_STORY;
        let play = Self { tx, site, admin, name, visitor, id, question_seq, clock, age_ms: clock.0 - at.0 };
        play.set_back().map(|()| play)
    }

    pub fn after(&mut self, seconds: u64) -> &mut Self {
        self.clock = self.clock + Duration::from_secs(seconds);
        self
    }

    pub fn sort(&self, tags: &[String], priority: Priority) -> Result<()> {
        let (conversation, by) =
            (standing(self.tx, &self.id)?, |event| NewEntry::new(assistant(AuthorKind::Flow), event));
        tagging::change(self.tx, &conversation, &TagChanges { add: tags.to_vec(), remove: Vec::new() }, by)?;
        tagging::set_priority(self.tx, &conversation, priority, by)?;
        self.set_back()
    }

    pub fn spend(&self, input_tokens: i64, output_tokens: i64) -> Result<()> {
        let cost = input_tokens * PRICES.0 + output_tokens * PRICES.1;
        self.tx.execute(
            "INSERT INTO spending (site_key, at, id, purpose, conversation_id, model, input_tokens, output_tokens, cost_nano)
             VALUES (?1, ?2, ?3, 'answer', ?3, ?4, ?5, ?6, ?7)",
            &[self.site, &self.time_on_its_day(), &self.id, &MARK, &input_tokens, &output_tokens, &cost],
        )
    }

    pub fn call(&self, SampleCall { name, arguments, result }: &SampleCall, duration_ms: i64) -> Result<()> {
        let head = standing(self.tx, &self.id)?.head;
        // Calls are found by the time in their id.
        let random = &self.id.0[self.id.0.len() - 20..];
        let id = CallId::from(&*format!("{}{random}", CallId::first_at(self.time_on_its_day())));
        self.tx.execute(
            "INSERT INTO calls (id, site_key, conversation_id, entry_seq, visitor_id, name, arguments, result, caller,
                                status, server_id, timeout_ms, created_at, duration_ms)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 'ai', 'ok', ?9, 0, ?10, ?11)",
            &[
                &id,
                self.site,
                &self.id,
                &(head.revision + 1),
                &self.visitor,
                name,
                &Json(arguments),
                &Json(result),
                &MARK,
                &self.time_on_its_day(),
                &duration_ms,
            ],
        )?;
        CallEntry::append(self.tx, &head, &log::get(self.tx, &id)?, assistant(AuthorKind::Ai), true)?;
        self.set_back()
    }

    pub fn leave_unanswered(&self, cause: UnansweredCause) -> Result<()> {
        let sql = "INSERT INTO unanswered (conversation_id, seq, cause, site_key, at) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.tx.execute(sql, &[&self.id, &self.question_seq, &cause, self.site, &self.time_on_its_day()])
    }

    pub fn answer(&self, text: &str) -> Result<()> {
        asking::record_answer(self.tx, &self.id, NewEntry::new(assistant(AuthorKind::Ai), Content::text(text.into())))?;
        self.set_back()
    }

    pub fn hand_off(&self, cause: HandoffCause, reason: &str) -> Result<()> {
        let event = Content::Event(Event::HandedOff { reason: reason.into() });
        answering::record(self.tx, &self.id, NewEntry::new(assistant(AuthorKind::Flow), event))?;
        episodes::note_handoff(self.tx, &self.id, cause, reason)?;
        self.set_back()
    }

    pub fn reply(&self, text: &str) -> Result<()> {
        let reply = Content::text(text.replace("{name}", self.name));
        team::write(self.tx, standing(self.tx, &self.id)?, self.admin, reply, None)?;
        self.set_back()
    }

    pub fn resolve(&self) -> Result<()> {
        team::resolve(self.tx, &standing(self.tx, &self.id)?, self.admin)?;
        self.set_back()
    }

    /// Answers the latest question whether they were helped.
    pub fn rate(&self, helped: bool, comment: Option<&str>) -> Result<()> {
        let sql = "SELECT id FROM ratings WHERE conversation_id = ?1 ORDER BY seq DESC LIMIT 1";
        let rating = self.tx.one(sql, &[&self.id], |row| row.get("id"))?;
        let vote = Vote { helped, comment: comment.map(Into::into), wants_person: false };
        voting::record(self.tx, &standing(self.tx, &self.id)?, &rating, vote, |_| Ok(()))?;
        self.set_back()
    }

    /// Moves all of it to its day.
    pub fn end(self) -> Result<()> {
        self.change_times(|time| format!("{time} - ?2"), self.age_ms)
    }

    /// Whatever is later than the clock was written by the last step.
    fn set_back(&self) -> Result<()> {
        self.change_times(|time| format!("CASE WHEN {time} > ?2 THEN ?2 ELSE {time} END"), self.clock.0)
    }

    fn change_times(&self, change: impl Fn(&str) -> String, number: i64) -> Result<()> {
        TIMES.into_iter().try_for_each(|(table, key, times)| {
            let changes: Vec<_> = times.split(' ').map(|time| format!("{time} = {}", change(time))).collect();
            let sql = format!("UPDATE {table} SET {} WHERE {key} = ?1", changes.join(", "));
            self.tx.execute(&sql, &[&self.id, &number])
        })
    }

    fn time_on_its_day(&self) -> Timestamp {
        Timestamp(self.clock.0 - self.age_ms)
    }
}

fn assistant(kind: AuthorKind) -> Author {
    Author { kind, name: Some("Assistant".into()) }
}

pub fn remove_calls(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    tx.execute("DELETE FROM calls WHERE conversation_id = ?1 AND server_id = ?2", &[conversation, &MARK])
}

pub fn remove_spending(tx: &Tx, site: &SiteKey) -> Result<()> {
    tx.execute("DELETE FROM spending WHERE site_key = ?1 AND model = ?2", &[site, &MARK])
}
