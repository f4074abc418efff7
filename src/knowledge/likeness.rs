//! How alike short texts are: by the words that say what they are about, and by an embedding model.

use std::{sync::Arc, time::Duration};

use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};

use super::{
    index::{languages_of, likeliest},
    vectors::{Calibration, UNRELATED, Vector},
};
use crate::{error::Result, models::Embedder, search::words};

const VECTORS_KEPT: usize = 4_096;
/// What arrives in time is kept, so a slow model gets further with each try.
const TEXTS_AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_secs(5);

/// Its words without "do", "you" and the like.
pub fn subject_words(text: &str) -> Vec<String> {
    let mut words = words::of_query(text);
    let language = likeliest(words.iter().map(|word| languages_of(word)));
    words.retain(|word| languages_of(word) & language == 0);
    words
}

/// Remembers vectors in memory only, under a hash of the model and the text.
#[derive(Clone)]
pub struct Meanings(Arc<Cache<[u8; 32], Vector>>);

pub struct Likeness {
    calibration: Calibration,
    vectors: Vec<Vector>,
}

impl Default for Meanings {
    fn default() -> Self {
        Self(Arc::new(Cache::new(VECTORS_KEPT)))
    }
}

impl Meanings {
    /// None if the model fails or is too slow.
    pub async fn compare(&self, embedder: &Embedder, texts: &[String]) -> Option<Likeness> {
        let all: Vec<_> = UNRELATED.iter().map(|text| (*text).to_owned()).chain(texts.iter().cloned()).collect();
        let mut unrelated = tokio::time::timeout(PATIENCE, self.vectors(embedder, &all)).await.ok()?.ok()?;
        let vectors = unrelated.split_off(UNRELATED.len());
        let calibration = Calibration::of(&unrelated);
        let are_comparable = vectors.iter().all(|vector| vector.dimensions() == calibration.dimensions);
        are_comparable.then_some(Likeness { calibration, vectors })
    }

    async fn vectors(&self, embedder: &Embedder, texts: &[String]) -> Result<Vec<Vector>> {
        let key = |text: &str| -> [u8; 32] { Sha256::digest(format!("{} {text}", embedder.identity())).into() };
        let mut vectors: Vec<_> = texts.iter().map(|text| self.0.get(&key(text))).collect();
        let missing: Vec<_> = (0..texts.len()).filter(|at| vectors[*at].is_none()).collect();
        for batch in missing.chunks(TEXTS_AT_ONCE) {
            let asked: Vec<_> = batch.iter().map(|at| texts[*at].clone()).collect();
            for (at, values) in batch.iter().zip(embedder.embed(&asked).await?) {
                self.0.insert(key(&texts[*at]), vectors[*at].insert(Vector::new(&values)).clone());
            }
        }
        Ok(vectors.into_iter().flatten().collect())
    }
}

impl Likeness {
    /// Of the texts at two places in the list: about 0 if they are unrelated, and 1 if they are the same.
    pub fn between(&self, one: usize, other: usize) -> f32 {
        self.calibration.closeness(&self.vectors[one], &self.vectors[other])
    }
}
