//! The lists of the inbox: filtered, ordered or searched.

use std::{cmp::Reverse, collections::HashSet};

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    entries, inbox, mentions,
    tags::{self, Folded},
};
use crate::{
    db::{Conditions, Db, Tx},
    error::{Error, Result},
    protocol::*,
    search::Query,
};

/// How many matches one request looks at. Where filters reject most of them, a stretch is short instead of slow.
const MATCHES_PER_REQUEST: usize = 2_000;
const MATCHES_PER_READ: usize = 100;
/// Counting stops here, so that it takes no longer as the inbox grows.
const HIGHEST_COUNT: usize = 1_000;
/// A member's mentions are few, and a cross join makes SQLite begin with them.
const BY_MENTIONS: &str = "mentions n CROSS JOIN conversations c";

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    pub status: Option<ConversationStatus>,
    pub site: Option<SiteKey>,
    #[param(inline)]
    pub view: Option<View>,
    pub visitor: Option<VisitorId>,
    /// A tag's name, in any case.
    #[param(value_type = Option<String>)]
    pub tag: Option<Folded>,
    pub priority: Option<Priority>,
    /// Words that one message with its files' names, one note, or the visitor's names with the reply address, the subject and the tags must all have. The newest match comes first.
    pub q: Option<String>,
    #[param(inline)]
    pub order: Option<Order>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// Assigned to me.
    Mine,
    /// Assigned to nobody, and not with the AI.
    Unassigned,
    /// The site's flow is answering.
    Ai,
    /// The visitor waits for a person, and it is unassigned, mine, or I have joined it.
    Waiting,
    /// A note names me. The latest such note comes first, whatever the `order`.
    Mentions,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Latest activity first. The default.
    Activity,
    /// Longest waiting first, then the others by their activity.
    Waiting,
    /// Highest priority first, and within each as for `waiting`.
    Priority,
}

/// How many open conversations each view has, up to 1,000.
#[derive(Serialize, ToSchema)]
pub struct Counts {
    mine: i64,
    unassigned: i64,
    ai: i64,
    waiting: i64,
    /// Those of any status in which a note that I have not read names me.
    mentions: i64,
}

pub fn count(tx: &Tx, member: &Member, site: Option<SiteKey>) -> Result<Counts> {
    let count_in = |tables: &str, conditions: &Conditions| {
        let some = format!("SELECT 1 FROM {tables} {} LIMIT {HIGHEST_COUNT}", conditions.sql());
        tx.one(&format!("SELECT COUNT(*) AS total FROM ({some}) AS counted"), &conditions.params, |row| {
            row.get("total")
        })
    };
    let count = |view| {
        let filter = Filter {
            status: Some(ConversationStatus::Open),
            site: site.clone(),
            view: Some(view),
            ..Filter::default()
        };
        count_in("conversations c", &filter.conditions(member))
    };
    let any_status = Filter { site: site.clone(), ..Filter::default() };
    let mut unread = any_status.conditions_on_mentions(member);
    unread.require("n.unread = 1", &[]);
    Ok(Counts {
        mine: count(View::Mine)?,
        unassigned: count(View::Unassigned)?,
        ai: count(View::Ai)?,
        waiting: count(View::Waiting)?,
        mentions: count_in(BY_MENTIONS, &unread)?,
    })
}

pub async fn list(
    db: &Db,
    member: Member,
    filter: Filter,
    cursor: Option<String>,
    limit: usize,
) -> Result<List<Conversation>> {
    match filter.q.as_deref().filter(|text| !text.trim().is_empty()).map(Query::new).transpose()? {
        Some(query) => {
            db.search(move |tx| {
                Listing { tx, member: &member, filter: &filter }.search(&query, cursor.as_deref(), limit)
            })
            .await
        }
        None => {
            db.read(move |tx| Listing { tx, member: &member, filter: &filter }.browse(cursor.as_deref(), limit)).await
        }
    }
}

impl Filter {
    fn conditions<'a>(&'a self, member: &'a Member) -> Conditions<'a> {
        let mut conditions = Conditions::default();
        conditions.require("c.is_test = 0 AND c.site_key NOT IN (SELECT key FROM sites WHERE deleted = 1)", &[]);
        if member.role != Role::Admin {
            conditions.require_one_of("c.site_key", &member.sites);
        }
        conditions.require_if_some("c.status = ?", &self.status);
        conditions.require_if_some("c.site_key = ?", &self.site);
        conditions.require_if_some("c.visitor_id = ?", &self.visitor);
        conditions.require_if_some(&tags::is_on("c.id"), &self.tag);
        if let Some(priority) = &self.priority {
            require_priority(&mut conditions, priority);
        }
        match self.view {
            None => {}
            Some(View::Mine) => conditions.require("c.assignee_id = ?", &[&member.id]),
            Some(View::Unassigned) => conditions.require("c.assignee_id IS NULL AND c.responder <> 'flow'", &[]),
            Some(View::Ai) => conditions.require("c.responder = 'flow'", &[]),
            Some(View::Mentions) => conditions.require(
                "EXISTS (SELECT 1 FROM mentions own WHERE own.conversation_id = c.id AND own.member_id = ?)",
                &[&member.id],
            ),
            Some(View::Waiting) => {
                conditions.require(self.is_waiting(), &[]);
                conditions.require(
                    "c.responder <> 'flow' AND (c.assignee_id IS NULL OR c.assignee_id = ?
                 OR EXISTS (SELECT 1 FROM joins j WHERE j.conversation_id = c.id AND j.member_id = ?))",
                    &[&member.id, &member.id],
                );
            }
        }
        conditions
    }

    /// For a query of [`BY_MENTIONS`].
    fn conditions_on_mentions<'a>(&'a self, member: &'a Member) -> Conditions<'a> {
        let mut conditions = self.conditions(member);
        conditions.require("n.member_id = ? AND c.id = n.conversation_id", &[&member.id]);
        conditions
    }

    /// One visitor's few are found by their own index. The planner would rather walk that of all who wait.
    fn is_waiting(&self) -> &'static str {
        if self.visitor.is_some() { "c.waiting_since + 0 IS NOT NULL" } else { "c.waiting_since IS NOT NULL" }
    }
}

fn require_priority<'a>(conditions: &mut Conditions<'a>, priority: &'a Priority) {
    match priority {
        Priority::Normal => conditions.require("c.priority = 0", &[]),
        // The index of priorities leaves out the normal one, and is used only by a query that says so.
        _ => conditions.require("c.priority = ? AND c.priority <> 0", &[priority]),
    }
}

/// Where a conversation stands in a list. Its text is the cursor.
struct Place {
    /// In a list that is ordered by it.
    priority: Option<Priority>,
    /// Whether `time` is when the wait began, not the latest activity.
    waiting: bool,
    time: Timestamp,
    id: ConversationId,
}

impl Place {
    fn parse(cursor: &str) -> Option<Self> {
        let (time, id) = cursor.split_once('.')?;
        let (priority, time) = match time.split_once('p') {
            Some((rank, time)) => (Some(Priority::from_rank(rank.parse().ok()?)?), time),
            None => (None, time),
        };
        let (waiting, time) = time.strip_prefix('w').map_or((false, time), |time| (true, time));
        Some(Self { priority, waiting, time: Timestamp(time.parse().ok()?), id: id.into() })
    }

    fn cursor(&self) -> String {
        let rank = self.priority.map(|priority| format!("{}p", priority as i64)).unwrap_or_default();
        format!("{rank}{}{}.{}", if self.waiting { "w" } else { "" }, self.time.0, self.id)
    }
}

struct Listing<'a> {
    tx: &'a Tx<'a>,
    member: &'a Member,
    filter: &'a Filter,
}

/// A part of a list that is in the order of its times: all of it, or one priority's conversations.
struct Tier {
    priority: Option<Priority>,
    has_rare_tag: bool,
}

impl Listing<'_> {
    fn browse(&self, cursor: Option<&str>, limit: usize) -> Result<List<Conversation>> {
        let after = cursor.map(|cursor| Place::parse(cursor).ok_or_else(Error::bad_cursor)).transpose()?;
        if self.filter.view == Some(View::Mentions) {
            return self.mentioning(after.as_ref(), limit);
        }
        let has_rare_tag = self.filter.tag.as_ref().map_or(Ok(false), |tag| tags::is_rare(self.tx, tag))?;
        let mut places = Vec::new();
        for priority in self.priorities_from(after.as_ref())? {
            let (tier, after) = (Tier { priority, has_rare_tag }, after.as_ref().filter(|at| at.priority == priority));
            if places.len() <= limit && self.puts_waiting_first() && after.is_none_or(|after| after.waiting) {
                places.extend(self.longest_waiting(&tier, after, limit + 1)?);
            }
            if places.len() <= limit {
                places.extend(self.latest(&tier, after.filter(|after| !after.waiting), limit + 1)?);
            }
        }
        let List { items, next_cursor } = List::cut(places, limit, Place::cursor);
        Ok(List { items: items.iter().map(|place| self.get(&place.id)).collect::<Result<_>>()?, next_cursor })
    }

    fn mentioning(&self, after: Option<&Place>, limit: usize) -> Result<List<Conversation>> {
        let mut conditions = self.filter.conditions_on_mentions(self.member);
        if let Some(after) = after {
            conditions.require("(n.created_at, n.conversation_id) < (?, ?)", &[&after.time, &after.id]);
        }
        let sql = format!(
            "SELECT c.id, n.created_at FROM {BY_MENTIONS} {} ORDER BY n.created_at DESC, n.conversation_id DESC LIMIT {}",
            conditions.sql(),
            limit + 1
        );
        let places = self.tx.all(&sql, &conditions.params, |row| {
            Ok(Place { priority: None, waiting: false, time: row.get("created_at")?, id: row.get("id")? })
        })?;
        let with_note = |Place { id, .. }: &Place| -> Result<Conversation> {
            let note = entries::get(self.tx, id, mentions::latest(self.tx, &self.member.id, id)?)?.entry;
            let found = Found { seq: note.seq, text: entries::preview_text(&note), author: note.author };
            Ok(Conversation { found: Some(found), ..self.get(id)? })
        };
        let List { items, next_cursor } = List::cut(places, limit, Place::cursor);
        Ok(List { items: items.iter().map(with_note).collect::<Result<_>>()?, next_cursor })
    }

    /// Those of the tiers that are left to read.
    fn priorities_from(&self, after: Option<&Place>) -> Result<Vec<Option<Priority>>> {
        let is_by_priority = self.filter.order == Some(Order::Priority);
        if after.is_some_and(|after| after.priority.is_some() != is_by_priority) {
            return Err(Error::bad_cursor());
        }
        let mut priorities = if is_by_priority { Priority::HIGHEST_FIRST.map(Some).to_vec() } else { vec![None] };
        priorities.retain(|priority| {
            priority.zip(self.filter.priority).is_none_or(|(own, wanted)| own == wanted)
                && after.is_none_or(|after| *priority <= after.priority)
        });
        Ok(priorities)
    }

    fn puts_waiting_first(&self) -> bool {
        matches!(self.filter.order, Some(Order::Waiting | Order::Priority))
    }

    fn conditions_in<'a>(&'a self, tier: &'a Tier) -> Conditions<'a> {
        let mut conditions = self.filter.conditions(self.member);
        if let Some(priority) = &tier.priority {
            require_priority(&mut conditions, priority);
        }
        if tier.has_rare_tag {
            conditions.require_if_some(tags::IS_HOLDER, &self.filter.tag);
        }
        conditions
    }

    fn longest_waiting(&self, tier: &Tier, after: Option<&Place>, limit: usize) -> Result<Vec<Place>> {
        let mut conditions = self.conditions_in(tier);
        conditions.require(self.filter.is_waiting(), &[]);
        if let Some(after) = after {
            conditions.require("(c.waiting_since, c.id) > (?, ?)", &[&after.time, &after.id]);
        }
        self.places(tier, &conditions, true, limit)
    }

    /// Reads each status by itself, so that one index serves every list: each call has to update it.
    fn latest(&self, tier: &Tier, after: Option<&Place>, limit: usize) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        for status in &ConversationStatus::ALL {
            let mut conditions = self.conditions_in(tier);
            match self.filter.status {
                Some(wanted) if wanted != *status => continue,
                Some(_) => {}
                None => conditions.require("c.status = ?", &[status]),
            }
            if self.puts_waiting_first() {
                conditions.require("c.waiting_since IS NULL", &[]);
            }
            if let Some(after) = after {
                conditions.require("(c.last_activity_at, c.id) < (?, ?)", &[&after.time, &after.id]);
            }
            places.extend(self.places(tier, &conditions, false, limit)?);
        }
        places.sort_by_key(|place| Reverse((place.time, place.id.clone())));
        Ok(places)
    }

    fn places(&self, tier: &Tier, conditions: &Conditions, waiting: bool, limit: usize) -> Result<Vec<Place>> {
        let (time, direction) = if waiting { ("waiting_since", "ASC") } else { ("last_activity_at", "DESC") };
        // A visitor's or a tag's few are found by their own index and sorted. The planner would rather walk that of times.
        let order = if self.filter.visitor.is_some() || tier.has_rare_tag {
            format!("c.{time} + 0")
        } else {
            format!("c.{time}")
        };
        let way = if tier.has_rare_tag { tags::BY_WAY_OF_TAG } else { "" };
        let sql = format!(
            "SELECT c.id, c.{time} FROM {way} conversations c {}
             ORDER BY {order} {direction}, c.id {direction} LIMIT {limit}",
            conditions.sql()
        );
        self.tx.all(&sql, &conditions.params, |row| {
            Ok(Place { priority: tier.priority, waiting, time: row.get(time)?, id: row.get("id")? })
        })
    }

    fn search(&self, query: &Query, cursor: Option<&str>, limit: usize) -> Result<List<Conversation>> {
        let start = cursor.map_or(Ok(i64::MAX), str::parse).map_err(|_| Error::bad_cursor())?;
        let (mut items, mut seen, mut position) = (Vec::new(), HashSet::new(), start);
        'reading: for _ in 0..MATCHES_PER_REQUEST / MATCHES_PER_READ {
            let documents = query.documents(self.tx, position, MATCHES_PER_READ)?;
            for document in &documents {
                // A visitor's document, or one of an erased conversation, does not pass.
                let id = &ConversationId::from(&*document.subject);
                // One with a match above `start` was in an earlier stretch.
                if seen.insert(id.clone()) && self.passes(id)? && !query.matches_from(self.tx, id, start)? {
                    if items.len() == limit {
                        break 'reading;
                    }
                    let found = document.seq.map(|seq| self.found(query, id, seq)).transpose()?;
                    items.push(Conversation { found, ..self.get(id)? });
                }
                position = document.id;
            }
            if documents.len() < MATCHES_PER_READ {
                return Ok(List::complete(items));
            }
        }
        Ok(List { items, next_cursor: Some(position.to_string()) })
    }

    fn passes(&self, id: &ConversationId) -> Result<bool> {
        let mut conditions = self.filter.conditions(self.member);
        conditions.require("c.id = ?", &[id]);
        self.tx.exists(&format!("SELECT 1 FROM conversations c {}", conditions.sql()), &conditions.params)
    }

    fn found(&self, query: &Query, id: &ConversationId, seq: i64) -> Result<Found> {
        let entry = entries::get(self.tx, id, seq)?.entry;
        let text = query.excerpt(&entries::searched_text(&entry));
        Ok(Found { seq, author: entry.author, text })
    }

    fn get(&self, id: &ConversationId) -> Result<Conversation> {
        inbox::get_for(self.tx, &self.member.id, id)
    }
}

/// Whether any of the site's visitors has written a message, tests of its draft aside.
pub fn any_visitor_wrote(tx: &Tx, site: &SiteKey) -> Result<bool> {
    // It goes by way of visitors, since no index leads from a site to its conversations.
    let sql = "SELECT 1 FROM visitors v JOIN conversations c ON c.visitor_id = v.id
               JOIN entries e ON e.conversation_id = c.id
               WHERE v.site_key = ?1 AND c.is_test = 0 AND e.kind = 'message' AND e.author_kind = 'visitor'
               AND v.id NOT IN (SELECT visitor_id FROM sample_visitors) LIMIT 1";
    tx.exists(sql, &[site])
}
