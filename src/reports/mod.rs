//! How support went in a period, and the conversations behind each number.
//!
//! No figure is stored: a report is counted when it is asked for, from one snapshot of the episodes, ratings, calls
//! and spending. A number and its conversations come from the same rules, so they agree. Tests are never counted.

mod behind;
mod episodes;
mod export;
mod figures;
mod period;
mod ratings;
mod report;
mod selection;
mod usage;
mod verdicts;
pub mod weekly;

pub use behind::{Counted, Narrowing};
pub use export::Table;
pub use report::Report;
pub use selection::Selection;
use tokio::sync::Semaphore;

use self::selection::Selected;
use crate::{
    accounts::sites,
    db::{Db, Tx},
    error::{Error, Result},
    protocol::{List, SiteKey, Timestamp},
};

pub async fn count(db: &Db, site: SiteKey, selection: Selection) -> Result<Report> {
    in_turn(db, site, selection, report::count).await
}

pub async fn conversations(
    db: &Db,
    site: SiteKey,
    selection: Selection,
    narrowing: Narrowing,
    cursor: Option<String>,
    limit: usize,
) -> Result<List<Counted>> {
    in_turn(db, site, selection, move |tx, selected| behind::list(tx, selected, &narrowing, cursor, limit)).await
}

/// Reports wait for each other, so that they never have both of the connections that searches share.
async fn in_turn<T: Send + 'static>(
    db: &Db,
    site: SiteKey,
    selection: Selection,
    work: impl FnOnce(&Tx, &Selected) -> Result<T> + Send + 'static,
) -> Result<T> {
    static TURN: Semaphore = Semaphore::const_new(1);
    let selected = selection.resolve(site, Timestamp::now())?;
    let turn = TURN.acquire().await.map_err(Error::internal)?;
    db.search(move |tx| {
        let _turn = turn;
        sites::get(tx, &selected.site)?;
        work(tx, &selected)
    })
    .await
}
