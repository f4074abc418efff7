//! Finds the passages that answer a question: by words, and by meaning where the site has an embedding model.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Article, ArticleSummary, embedded, get,
    index::{self, Index, Meaning},
    likeness::{Likeness, Meanings},
    passages::{self, Part},
    vectors::{Calibration, Vector},
};
use crate::{
    broker::{Broker, Notice, Topic},
    db::{Db, Left, Lock, Tx},
    error::{Error, Result},
    models::{Embedder, Models},
    protocol::{ArticleId, SiteKey, limits},
};

/// How long a search waits for the model, before it goes by words alone.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long the site's searches then do without the model, so that not each of them waits.
const REST: Duration = Duration::from_secs(30);
/// Lets articles that are saved one after another be loaded together.
const GATHER: Duration = Duration::from_millis(250);

#[derive(Serialize, ToSchema)]
pub struct Passage {
    pub article: ArticleSummary,
    /// The heading that it stands under. May be empty.
    pub heading: String,
    pub text: String,
}

#[derive(Clone)]
pub struct Finder {
    db: Db,
    models: Models,
    shelves: Arc<Mutex<BTreeMap<SiteKey, Arc<Shelf>>>>,
    meanings: Meanings,
}

/// What a server remembers of one site.
#[derive(Default)]
struct Shelf {
    index: Mutex<Index>,
    /// The model that was last too slow, and when.
    timed_out: Mutex<Option<(String, Instant)>>,
}

#[derive(Clone)]
struct Model {
    embedder: Embedder,
    calibration: Calibration,
    state: embedded::State,
}

impl Finder {
    pub fn new(db: Db, models: Models) -> Self {
        Self { db, models, shelves: Arc::default(), meanings: Meanings::default() }
    }

    /// The best first, and none if nothing seems to answer it. Only the beginning of a long question counts.
    pub async fn search(&self, site: &SiteKey, question: &str, limit: usize) -> Result<Vec<Passage>> {
        let (question, key) = (limits::cut(question.trim(), limits::QUERY_CHARS), site.clone());
        let model = self.model(site).await?;
        let meaning = match &model {
            Some(model) if !question.is_empty() => self.meaning(site, model, &question).await?,
            _ => None,
        };
        let find = move |tx: &Tx, index: &Index| {
            let ranked = index.rank(&question, meaning.as_ref(), limit);
            ranked.into_iter().map(|(id, position)| passage(tx, &key, id, position)).collect()
        };
        self.with_index(site, model, find).await
    }

    /// How alike the site's embedding model finds these texts. None if there is no such model, or it cannot say.
    pub async fn compare(&self, site: &SiteKey, texts: &[String]) -> Result<Option<Likeness>> {
        let (models, site) = (self.models.clone(), site.clone());
        let Some(embedder) = self.db.read(move |tx| embedded::embedder(tx, &models, &site)).await? else {
            return Ok(None);
        };
        Ok(self.meanings.compare(&embedder, texts).await)
    }

    /// Loads articles when the server starts and as they change, so that no search has to. Every server runs it.
    pub async fn keep_loaded(self, broker: Broker) -> Infallible {
        let mut changes = broker.subscribe(Topic::Articles);
        let mut notices = vec![Arc::new(Notice::Lost)];
        loop {
            if let Err(error) = self.load(&notices).await {
                tracing::warn!(cause = error.for_operator(), "articles are left for the next search to load");
            }
            notices = vec![changes.next().await];
            tokio::time::sleep(GATHER).await;
            notices.extend(changes.take_arrived());
        }
    }

    async fn load(&self, notices: &[Arc<Notice>]) -> Result<()> {
        let mut sites = BTreeSet::new();
        for notice in notices {
            if let Notice::Articles(site) = &**notice {
                sites.insert(site.clone());
            } else {
                sites.extend(self.db.search(index::sites_with_articles).await?);
                sites.extend(self.shelves.lock().keys().cloned());
            }
        }
        for site in sites {
            if self.with_index(&site, self.model(&site).await?, |_, index| Ok(index.is_empty())).await? {
                self.shelves.lock().remove(&site);
            }
        }
        Ok(())
    }

    fn shelf(&self, site: &SiteKey) -> Arc<Shelf> {
        self.shelves.lock().entry(site.clone()).or_default().clone()
    }

    /// None until the job has heard from it, since there are no vectors to compare with before that.
    async fn model(&self, site: &SiteKey) -> Result<Option<Model>> {
        let (models, site) = (self.models.clone(), site.clone());
        let read = move |tx: &Tx| {
            let Some(embedder) = embedded::embedder(tx, &models, &site)? else { return Ok(None) };
            let state = embedded::state(tx, &site, embedder.identity())?;
            Ok(state.calibration.map(|calibration| Model { embedder, calibration, state }))
        };
        self.db.read(read).await
    }

    /// None if the model cannot say.
    async fn meaning(&self, site: &SiteKey, model: &Model, question: &str) -> Result<Option<Meaning>> {
        let (shelf, identity) = (self.shelf(site), model.embedder.identity().to_owned());
        if shelf.timed_out.lock().as_ref().is_some_and(|(slow, at)| *slow == identity && at.elapsed() < REST) {
            return Ok(None);
        }
        let answer = tokio::time::timeout(PATIENCE, model.embedder.embed(&[question.to_owned()])).await;
        let vector = match answer {
            Ok(Ok(mut vectors)) => vectors.pop(),
            Ok(Err(refusal)) if refusal.code == "model_input" => return Ok(None),
            Ok(Err(_)) => None,
            Err(_) => {
                *shelf.timed_out.lock() = Some((identity.clone(), Instant::now()));
                None
            }
        };
        let dimensions = vector.as_ref().map(Vec::len);
        let other_dimensions = dimensions.filter(|dimensions| *dimensions != model.calibration.dimensions);
        if other_dimensions.is_some() || model.state.after_question(dimensions.is_some()).is_some() {
            let key = site.clone();
            let note = move |tx: &Tx| embedded::note_question(tx, &key, &identity, dimensions);
            self.db.write(Lock::site(site), note).await?;
        }
        let usable = vector.filter(|_| other_dimensions.is_none());
        Ok(usable.map(|vector| Meaning { vector: Vector::new(&vector), calibration: model.calibration }))
    }

    /// Runs `work` in a read whose articles are exactly those of the index.
    async fn with_index<T: Send + 'static>(
        &self,
        site: &SiteKey,
        model: Option<Model>,
        work: impl Fn(&Tx, &Index) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        let work = Arc::new(work);
        loop {
            let (shelf, site, model, work) = (self.shelf(site), site.clone(), model.clone(), work.clone());
            let step = move |tx: &Tx| {
                let mut index = shelf.index.lock();
                let left = index.catch_up(tx, &site, model.as_ref().map(|model| model.embedder.identity()))?;
                (left == Left::Nothing).then(|| work(tx, &index)).transpose()
            };
            if let Some(done) = self.db.search(step).await? {
                return Ok(done);
            }
        }
    }
}

/// Passages are not stored, but cut from their article again.
fn passage(tx: &Tx, site: &SiteKey, id: &ArticleId, position: usize) -> Result<Passage> {
    let Article { summary, text } = get(tx, site, id)?;
    let part = passages::cut(&text).into_iter().nth(position);
    let Part { heading, text, .. } =
        part.ok_or_else(|| Error::internal("an article's index names a passage that it lacks"))?;
    Ok(Passage { article: summary, heading, text })
}
