//! The notices that a console's socket passes on: the team's, and the AI agent's text as it comes.

use std::{future::pending, sync::Arc};

use crate::broker::{Broker, Notice, Subscription, Topic};

pub struct Feed {
    broker: Broker,
    team: Subscription,
    stream: Option<Subscription>,
}

impl Feed {
    pub fn new(broker: &Broker) -> Self {
        Self { broker: broker.clone(), team: broker.subscribe(Topic::Team), stream: None }
    }

    /// In place of the one that it followed.
    pub fn follow_stream(&mut self, topic: Topic) {
        if self.stream.as_ref().is_none_or(|stream| stream.topic != topic) {
            self.stream = Some(self.broker.subscribe(topic));
        }
    }

    /// Waits for either kind, and takes all that has arrived of both, so that neither can starve the other. Safe to cancel.
    pub async fn next(&mut self) -> Vec<Arc<Notice>> {
        let (mut pieces, mut notices) = tokio::select! {
            piece = next_piece(&mut self.stream) => (vec![piece], Vec::new()),
            notice = self.team.next() => (Vec::new(), vec![notice]),
        };
        // A message must not overtake its own last pieces, which would then stay on the screen. So the pieces are
        // taken last, and go first.
        notices.extend(self.team.take_arrived());
        pieces.extend(self.stream.iter_mut().flat_map(Subscription::take_arrived));
        // The next piece has all the text so far, so a lost one needs no mending.
        pieces.retain(|piece| !matches!(**piece, Notice::Lost));
        pieces.extend(notices);
        pieces
    }
}

async fn next_piece(stream: &mut Option<Subscription>) -> Arc<Notice> {
    match stream {
        Some(stream) => stream.next().await,
        None => pending().await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_stream_that_never_pauses_holds_up_no_notice_and_is_not_overtaken() {
        let broker = Broker::default();
        let mut feed = Feed::new(&broker);
        feed.follow_stream(Topic::AllStreams);
        for _ in 0..20 {
            (0..2_000).for_each(|_| broker.publish(&Topic::AllStreams, Notice::Changed));
            broker.publish(&Topic::Team, Notice::AccessChanged);
            let notices = feed.next().await;
            let (last, pieces) = notices.split_last().unwrap();
            assert!(matches!(**last, Notice::AccessChanged));
            assert!(!pieces.is_empty() && pieces.iter().all(|piece| matches!(**piece, Notice::Changed)));
        }
    }
}
