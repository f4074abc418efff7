//! Writes to many conversations in one transaction. Each was decided on an earlier read of its conversation, and is made
//! only if that has not changed since. So a batch asks PostgreSQL once, however large it is.

use std::collections::HashSet;

use tokio::sync::{mpsc, oneshot};

use super::revision::Head;
use crate::{
    db::{Db, Dialect, Gathering, Json, Lock, Tx, await_unless_stuck},
    error::{Error, Kind, Result},
};

type Work = Box<dyn FnOnce(&Tx) -> Result<()> + Send>;

struct Write {
    seen: Head,
    work: Work,
    /// Hears how the batch's transaction ended.
    ended: oneshot::Sender<Result<()>>,
}

pub struct Batches(mpsc::Sender<Write>);

impl Batches {
    pub fn start(db: Db) -> Self {
        let (writes, queue) = mpsc::channel(4096);
        let mut batches = Gathering::new(queue);
        tokio::spawn(async move {
            while let Some(batch) = batches.next().await {
                await_unless_stuck(commit(db.clone(), batch)).await;
            }
        });
        Self(writes)
    }

    /// Runs `work` under the conversation's lock, and returns once its changes are on disk. Others wait for it, so it
    /// should read nothing.
    ///
    /// None means that nothing was written, and the caller must write by itself: the conversation has changed since it
    /// was `seen`, someone has its lock, or a write in the batch failed. An error means that the
    /// database is unavailable.
    pub async fn write_if_unchanged<T: Send + 'static>(
        &self,
        seen: Head,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let ((give, mut given), (ended, end)) = (oneshot::channel(), oneshot::channel());
        let work: Work = Box::new(move |tx| work(tx).map(|value| drop(give.send(value))));
        self.0.send(Write { seen, work, ended }).await.map_err(|_| Error::shutting_down())?;
        match end.await.map_err(|_| Error::shutting_down())? {
            Ok(()) => Ok(given.try_recv().ok()),
            // It may have been committed all the same.
            Err(error) if error.kind == Kind::Unavailable => Err(error),
            Err(_) => Ok(None),
        }
    }
}

async fn commit(db: Db, batch: Vec<Write>) {
    let (writes, waiting): (Vec<_>, Vec<_>) =
        batch.into_iter().map(|write| ((write.seen, write.work), write.ended)).unzip();
    let ended = db.write(Lock::Nothing, move |tx| write_unchanged(tx, writes)).await;
    waiting.into_iter().for_each(|waiter| drop(waiter.send(ended.clone())));
}

fn write_unchanged(tx: &Tx, writes: Vec<(Head, Work)>) -> Result<()> {
    let mut unchanged = lock_those_that_are_free(tx, writes.iter().map(|(seen, _)| seen))?;
    tx.merge_row_writes();
    // A write changes its conversation, so a second one that saw the same is left out.
    writes.into_iter().filter(|(seen, _)| unchanged.remove(seen)).try_for_each(|(_, work)| work(tx))
}

/// It skips those that are locked, so one busy conversation holds up no other.
fn lock_those_that_are_free<'a>(tx: &Tx, heads: impl Iterator<Item = &'a Head>) -> Result<HashSet<Head>> {
    let ids = heads.map(|head| &head.conversation);
    let select = |which| format!("SELECT {} FROM {} WHERE c.id = {which}", Head::COLUMNS, Head::TABLES);
    match tx.dialect() {
        // A statement costs less here than a list does.
        Dialect::Sqlite => {
            let sql = select("?1");
            ids.filter_map(|id| tx.optional(&sql, &[id], Head::read).transpose()).collect()
        }
        Dialect::Postgres => {
            let sql =
                select("ANY (ARRAY(SELECT json_array_elements_text(?1::json))) FOR NO KEY UPDATE OF c SKIP LOCKED");
            tx.all(&sql, &[&Json(Vec::from_iter(ids))], Head::read).map(HashSet::from_iter)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{broker::Broker, conversations::standing, db::DatabaseUrl};

    struct Threads {
        db: Db,
        batches: Batches,
        _folder: tempfile::TempDir,
    }

    impl Threads {
        async fn named(ids: &'static [&str]) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let db = Db::open(&DatabaseUrl::Sqlite(folder.path().join("test.db")), Broker::default()).await.unwrap();
            let fill = move |tx: &Tx| {
                let site =
                    "INSERT INTO sites (key, name, origins, appearance, identity_secret) VALUES ('s', '', '', '', '')";
                tx.execute(site, &[])?;
                tx.execute("INSERT INTO visitors (id, site_key) VALUES ('v', 's')", &[])?;
                let sql = "INSERT INTO conversations (id, site_key, visitor_id, status, browsers, created_at,
                                                      last_activity_at, calls_allowed_until)
                           VALUES (?1, 's', 'v', 'open', '[]', 0, 0, 0)";
                ids.iter().try_for_each(|id| tx.execute(sql, &[id]))
            };
            db.write(Lock::Nothing, fill).await.unwrap();
            Self { batches: Batches::start(db.clone()), db, _folder: folder }
        }

        async fn head(&self, id: &'static str) -> Head {
            self.db.read(move |tx| standing(tx, &id.into())).await.unwrap().head
        }

        async fn advance(&self, seen: &Head) -> Option<i64> {
            let head = seen.clone();
            let work = move |tx: &Tx| Ok(head.advance(tx, false, None)?.number);
            self.batches.write_if_unchanged(seen.clone(), work).await.unwrap()
        }
    }

    #[tokio::test]
    async fn only_the_first_write_that_saw_a_revision_is_made() {
        let threads = Threads::named(&["a", "b"]).await;
        let (a, b) = (threads.head("a").await, threads.head("b").await);
        let together = tokio::join!(threads.advance(&a), threads.advance(&a), threads.advance(&b));
        assert_eq!(together, (Some(1), None, Some(1)));
        assert_eq!(threads.advance(&b).await, None);
        assert_eq!((threads.head("a").await.revision, threads.head("b").await.revision), (1, 1));
    }

    #[tokio::test]
    async fn a_failure_hands_every_write_of_its_batch_back_unmade() {
        let threads = Threads::named(&["a", "b"]).await;
        let (a, b) = (threads.head("a").await, threads.head("b").await);
        let failing = threads.batches.write_if_unchanged(b, |_| Err::<(), _>(Error::invalid("No.")));
        let (neighbour, failing) = tokio::join!(threads.advance(&a), failing);
        assert_eq!((neighbour, failing.unwrap()), (None, None));
        assert_eq!(threads.advance(&a).await, Some(1));
    }

    #[tokio::test]
    async fn a_stale_head_cannot_take_a_revision() {
        let threads = Threads::named(&["a"]).await;
        let stale = threads.head("a").await;
        threads.advance(&stale).await;
        let again = threads.db.write(Lock::Nothing, move |tx| stale.advance(tx, false, None).map(drop)).await;
        assert_eq!((again.is_ok(), threads.head("a").await.revision), (false, 1));
    }
}
