//! Finds a site's visitors, whether or not they have a conversation.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    accounts::visitors,
    db::Tx,
    error::{Error, Result},
    protocol::{List, SiteKey, Visitor, VisitorId},
    search::Query,
};

/// Where most matches are on other sites, a stretch is short instead of slow.
const MATCHES_PER_REQUEST: usize = 2_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Words of their name, e-mail address or user id.
    q: Option<String>,
    /// Only those who are blocked, or only those who are not.
    blocked: Option<bool>,
}

pub fn list(tx: &Tx, site: &SiteKey, filter: &Filter, cursor: Option<&str>, limit: usize) -> Result<List<Visitor>> {
    let Some(text) = filter.q.as_deref().filter(|text| !text.trim().is_empty()) else {
        let found = visitors::list(tx, site, filter.blocked, cursor.map(VisitorId::from), limit + 1)?;
        return Ok(List::cut(found, limit, |last| last.id.to_string()));
    };
    let before = cursor.map_or(Ok(i64::MAX), str::parse).map_err(|_| Error::bad_cursor())?;
    let documents = Query::for_visitors(text)?.documents(tx, before, MATCHES_PER_REQUEST)?;
    let (mut items, mut looked_at) = (Vec::new(), 0);
    for document in &documents {
        let id = VisitorId::from(&*document.subject);
        if visitors::site(tx, &id)?.as_ref() == Some(site) {
            let visitor = visitors::get(tx, &id)?;
            if filter.blocked.is_none_or(|blocked| blocked == visitor.blocked) {
                if items.len() == limit {
                    break;
                }
                items.push(visitor);
            }
        }
        looked_at += 1;
    }
    let may_have_more = looked_at < documents.len() || documents.len() == MATCHES_PER_REQUEST;
    Ok(List { items, next_cursor: may_have_more.then(|| documents[looked_at - 1].id.to_string()) })
}
