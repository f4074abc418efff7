//! What the AI agent could not answer: the questions behind empty searches, admissions, handoffs and bad ratings.
//!
//! The list is worked out when it is asked for, from the threads themselves. It keeps no copy of a visitor's words, so it
//! follows erasure, retention and a changed rating at once.

mod drafting;
mod grouping;
mod questions;
mod subject;

use std::{cmp::Reverse, collections::BTreeSet};

pub use drafting::{ArticleDraft, draft_article};
pub use questions::{QuestionPlace, set_dismissed};
use serde::Serialize;
use utoipa::ToSchema;

use self::{questions::UnansweredQuestion, subject::Subject};
use crate::{
    db::{Db, Tx},
    error::{Error, Result},
    knowledge::Finder,
    protocol::{SiteKey, Timestamp, limits},
};

/// Bounds what one look at the list can send to the embedding model.
const GROUPS_BY_MEANING: usize = 200;

pub struct Wanted {
    pub site: SiteKey,
    pub from: Timestamp,
    pub to: Timestamp,
    pub dismissed: bool,
}

#[derive(Serialize, ToSchema)]
pub struct UnansweredList {
    /// Those of the most conversations first, and then the most recent.
    items: Vec<UnansweredGroup>,
    /// Whether the period has older questions that were not read.
    is_cut: bool,
}

/// Questions that are alike.
#[derive(Serialize, ToSchema)]
pub struct UnansweredGroup {
    /// The most typical of them.
    question: String,
    /// In how many conversations they were asked.
    conversations: usize,
    /// The newest first.
    questions: Vec<UnansweredQuestion>,
}

pub async fn list(db: &Db, finder: &Finder, wanted: Wanted) -> Result<UnansweredList> {
    let site = wanted.site.clone();
    let (mut groups, is_cut) = db.search(move |tx| by_words(tx, &wanted)).await?;
    let rest = groups.split_off(groups.len().min(GROUPS_BY_MEANING));
    let typical: Vec<_> = groups.iter().map(|group| limits::cut(&group[0].text, limits::QUERY_CHARS)).collect();
    if typical.len() > 1
        && let Some(likeness) = finder.compare(&site, &typical).await?
    {
        let merge = move || grouping::by_meaning(groups, &likeness);
        groups = tokio::task::spawn_blocking(merge).await.map_err(Error::internal)?;
    }
    let mut items: Vec<_> = groups.into_iter().chain(rest).map(UnansweredGroup::of).collect();
    items.sort_by_key(|group| Reverse((group.conversations, group.questions.len(), group.questions[0].asked_at)));
    Ok(UnansweredList { items, is_cut })
}

/// The largest group first, and of equal ones the most recent.
fn by_words(tx: &Tx, wanted: &Wanted) -> Result<(Vec<Vec<UnansweredQuestion>>, bool)> {
    let (mut found, is_cut) = questions::find(tx, &wanted.site, wanted.from, wanted.to)?;
    found.retain(|question| question.is_dismissed == wanted.dismissed);
    let terms: Vec<_> = found.iter().map(|question| Subject::of(&question.text).into_terms(&question.text)).collect();
    let mut groups = grouping::by_words(&terms);
    groups.sort_by_key(|places| (Reverse(places.len()), places[0]));
    let mut found: Vec<_> = found.into_iter().map(Some).collect();
    let take = |places: Vec<usize>| places.into_iter().filter_map(|place| found[place].take()).collect();
    Ok((groups.into_iter().map(take).collect(), is_cut))
}

impl UnansweredGroup {
    fn of(mut questions: Vec<UnansweredQuestion>) -> Self {
        let question = questions[0].text.clone();
        questions.sort_by_key(|question| Reverse(question.asked_at));
        let conversations = questions.iter().map(|question| &question.conversation).collect::<BTreeSet<_>>().len();
        Self { question, conversations, questions }
    }
}
