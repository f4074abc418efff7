//! Looks up whose credential a request bears. Requests that wait with the same one share a look-up, but never one that
//! began before they came, so ending a credential still takes effect at once.

use std::{
    collections::{HashMap, hash_map::Entry},
    mem,
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::{sync::oneshot, task::yield_now};

use crate::{
    accounts::{
        Actor,
        access::Access,
        credentials::{self, Credential},
    },
    db::{Db, await_unless_stuck},
    error::{Error, Result},
};

type Identity = Result<(Actor, Access)>;
type Waiter = oneshot::Sender<Identity>;

#[derive(Clone, Default)]
pub struct Identities {
    /// For each credential that is being looked up, who waits for the next look-up.
    waiting: Arc<Mutex<HashMap<Credential, Vec<Waiter>>>>,
}

impl Identities {
    pub async fn of(&self, db: &Db, credential: Credential) -> Identity {
        let db = db.clone();
        let look_up = move |credential| {
            let db = db.clone();
            async move { db.look_up(move |tx| credentials::identify(tx, &credential)).await }
        };
        self.join_next(credential, look_up).await.map_err(|_| Error::shutting_down())?
    }

    /// The look-ups run in a task of their own, so a request that is dropped leaves no other waiting.
    fn join_next<F: Future<Output = Identity> + Send + 'static>(
        &self,
        credential: Credential,
        look_up: impl Fn(Credential) -> F + Send + 'static,
    ) -> oneshot::Receiver<Identity> {
        let (waiter, identity) = oneshot::channel();
        match self.waiting.lock().entry(credential) {
            Entry::Occupied(mut next) => next.get_mut().push(waiter),
            Entry::Vacant(first) => {
                let (identities, credential) = (self.clone(), first.key().clone());
                first.insert(vec![waiter]);
                tokio::spawn(async move {
                    // The requests that have already arrived get to join the first look-up.
                    yield_now().await;
                    while let Some(waiters) = identities.take_waiters(&credential) {
                        let identity = look_up(credential.clone());
                        await_unless_stuck(async move {
                            let identity = identity.await;
                            waiters.into_iter().for_each(|waiter| drop(waiter.send(identity.clone())));
                        })
                        .await;
                    }
                });
            }
        }
        identity
    }

    fn take_waiters(&self, credential: &Credential) -> Option<Vec<Waiter>> {
        let mut waiting = self.waiting.lock();
        let waiters = mem::take(waiting.get_mut(credential)?);
        if waiters.is_empty() {
            waiting.remove(credential);
            return None;
        }
        Some(waiters)
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_request_shares_only_a_look_up_of_its_own_credential_that_begins_after_it() {
        let (identities, (begin, mut begun)) = (Identities::default(), mpsc::unbounded_channel());
        // Each look-up goes on until the test gives it a message to answer with.
        let ask = |token: &str| {
            let begin = begin.clone();
            identities.join_next(Credential::Token(token.into()), move |_| {
                let (answer, message) = oneshot::channel::<&str>();
                begin.send(answer).unwrap();
                async { Err(Error::invalid(message.await.unwrap())) }
            })
        };
        let heard = async |asked: oneshot::Receiver<Identity>| asked.await.unwrap().err().unwrap().message;

        let early = ask("a");
        let first_look_up = begun.recv().await.unwrap();
        let (dropped, late, later, other) = (ask("a"), ask("a"), ask("a"), ask("b"));
        drop(dropped);
        begun.recv().await.unwrap().send("b").unwrap();
        assert_eq!(heard(other).await, "b");
        first_look_up.send("a, before").unwrap();
        begun.recv().await.unwrap().send("a, after").unwrap();
        assert_eq!([heard(early).await, heard(late).await, heard(later).await], ["a, before", "a, after", "a, after"]);
        drop(begin);
        assert!(begun.recv().await.is_none() && identities.waiting.lock().is_empty());
    }
}
