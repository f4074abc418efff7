use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc},
};
use tokio::sync::Semaphore;

use super::secret;
use crate::error::{Error, Result};

const SHORTEST_CHARS: usize = 10;
const LONGEST_CHARS: usize = 256;

/// An Argon2id hash in PHC form.
#[derive(Clone, PartialEq)]
pub struct PasswordHash(pub(super) String);

impl PasswordHash {
    /// A mark for a browser that has signed in, which holds until the password changes. It is no credential, and
    /// without the hash's salt it is no help in guessing.
    pub fn mark_browser(&self) -> String {
        self.mark(&secret::generate("phb"))
    }

    pub fn has_marked(&self, mark: &str) -> bool {
        // Compared as hashes, so that the time does not tell how much was right.
        mark.split_once('.').is_some_and(|(browser, _)| secret::hash(&self.mark(browser)) == secret::hash(mark))
    }

    fn mark(&self, browser: &str) -> String {
        format!("{browser}.{}", secret::hash(&format!("{browser}.{}", self.0)))
    }
}

pub async fn hash(password: String) -> Result<PasswordHash> {
    if !(SHORTEST_CHARS..=LONGEST_CHARS).contains(&password.chars().count()) {
        return Err(Error::invalid(format!("A password must have {SHORTEST_CHARS} to {LONGEST_CHARS} characters.")));
    }
    let hash = slowly(move || Argon2::default().hash_password(password.as_bytes())).await?.map_err(Error::internal)?;
    Ok(PasswordHash(hash.to_string()))
}

/// Takes as long without a hash as with one, so that the time does not tell who has an account.
pub async fn verify(password: String, stored: Option<PasswordHash>) -> Result<bool> {
    slowly(move || match stored.and_then(|stored| phc::PasswordHash::new(&stored.0).ok()) {
        Some(stored) => Argon2::default().verify_password(password.as_bytes(), &stored).is_ok(),
        None => {
            let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
            false
        }
    })
    .await
}

/// Each hash holds 19 MiB and a core, so a burst of sign-ins queues.
async fn slowly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let turn = TURNS.acquire().await.map_err(Error::internal)?;
    tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(Error::internal)
}
