//! Who answers a conversation, and the rule by which that changes. `answering` applies it.

use serde::{Deserialize, Serialize};

use crate::{
    db::{Column, Param, Stored},
    protocol::ConversationStatus,
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Responder {
    Flow,
    /// No member has joined, and the flow is not enough or not there.
    Nobody(FlowMeanwhile),
    /// Those who have joined. `promised` holds from a flow's asking for a person until one replies.
    Members {
        promised: bool,
    },
}

/// What the flow does while nobody has the conversation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FlowMeanwhile {
    /// It takes the conversation back at the visitor's next message, unless it is assigned to someone.
    MayResume,
    /// It answers, but the visitor was promised a person and goes on waiting for one.
    FillsIn,
    /// It has handed off, or the conversation waits for its assignee.
    IsSilent,
}

use FlowMeanwhile::*;
use Responder::*;

impl Responder {
    pub fn at_start(has_flow: bool) -> Self {
        if has_flow { Flow } else { Nobody(MayResume) }
    }

    pub fn lets_flow_speak(self) -> bool {
        matches!(self, Flow | Nobody(MayResume | FillsIn))
    }

    fn person_is_promised(self) -> bool {
        matches!(self, Nobody(FillsIn | IsSilent) | Members { promised: true })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Happening {
    VisitorWrote {
        has_flow: bool,
        is_assigned: bool,
    },
    FlowReplied,
    PersonReplied,
    HandedOff,
    HandoffPostponed,
    /// The flow has done all that it will, or is no longer published.
    FlowWithdrew,
    Joined,
    LastMemberLeft,
    Snoozed,
    Woke,
    Resolved,
    Reopened,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct State {
    pub status: ConversationStatus,
    pub responder: Responder,
    /// Whether the visitor is owed an answer.
    pub waiting: bool,
}

impl State {
    pub fn after(self, happening: Happening) -> Self {
        use ConversationStatus::{Open, Resolved, Snoozed};
        let status = match happening {
            Happening::VisitorWrote { .. } | Happening::PersonReplied | Happening::Woke => Open,
            Happening::Joined | Happening::Reopened if self.status == Resolved => Open,
            Happening::Snoozed => Snoozed,
            Happening::Resolved => Resolved,
            _ => self.status,
        };
        let responder = match (happening, self.responder) {
            // Reopening ends an assignment.
            (Happening::VisitorWrote { has_flow: true, is_assigned: true }, Nobody(MayResume))
                if self.status != Resolved =>
            {
                Nobody(IsSilent)
            }
            (Happening::VisitorWrote { has_flow, .. }, Flow | Nobody(MayResume)) => Responder::at_start(has_flow),
            (Happening::HandedOff, _) => Nobody(IsSilent),
            (Happening::HandoffPostponed, _) => Nobody(FillsIn),
            (Happening::FlowWithdrew | Happening::Woke, Flow) => Nobody(MayResume),
            (Happening::Joined, before) => Members { promised: self.waiting && before.person_is_promised() },
            (Happening::PersonReplied | Happening::Snoozed, Members { .. }) => Members { promised: false },
            (Happening::LastMemberLeft, Members { promised: true }) => Nobody(FillsIn),
            (Happening::LastMemberLeft | Happening::Resolved, _) => Nobody(MayResume),
            (Happening::Snoozed, Nobody(FillsIn)) => Nobody(MayResume),
            (_, before) => before,
        };
        let waiting = match happening {
            Happening::VisitorWrote { .. } | Happening::HandedOff | Happening::HandoffPostponed | Happening::Woke => {
                true
            }
            Happening::FlowReplied => self.waiting && responder.person_is_promised(),
            Happening::PersonReplied | Happening::Snoozed | Happening::Resolved => false,
            Happening::FlowWithdrew | Happening::Joined | Happening::LastMemberLeft | Happening::Reopened => {
                self.waiting
            }
        };
        Self { status, responder, waiting }
    }

    pub fn needs_person(self) -> bool {
        self.waiting && self.responder != Flow
    }
}

const STORED_AS: [(Responder, &str); 6] = [
    (Flow, "flow"),
    (Nobody(MayResume), "nobody"),
    (Nobody(FillsIn), "nobody_flow_fills_in"),
    (Nobody(IsSilent), "nobody_flow_is_silent"),
    (Members { promised: false }, "members"),
    (Members { promised: true }, "members_promised"),
];

impl Param for Responder {
    fn store(&self) -> Stored<'_> {
        STORED_AS.iter().find(|(responder, _)| responder == self).map_or(Stored::Null, |(_, name)| name.store())
    }
}

impl Column for Responder {
    fn load(stored: Stored) -> Option<Self> {
        let Stored::Text(text) = stored else { return None };
        STORED_AS.iter().find(|(_, name)| *name == text).map(|(responder, _)| *responder)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::{Happening::*, *};

    const ALL: &[Happening] = &[
        VisitorWrote { has_flow: true, is_assigned: false },
        VisitorWrote { has_flow: true, is_assigned: true },
        VisitorWrote { has_flow: false, is_assigned: false },
        FlowReplied,
        PersonReplied,
        HandedOff,
        HandoffPostponed,
        FlowWithdrew,
        Joined,
        LastMemberLeft,
        Snoozed,
        Woke,
        Resolved,
        Reopened,
    ];

    fn can_happen(happening: Happening, state: State) -> bool {
        let is_resolved = state.status == ConversationStatus::Resolved;
        match happening {
            FlowReplied | HandedOff | HandoffPostponed => !is_resolved && state.responder.lets_flow_speak(),
            PersonReplied | LastMemberLeft => matches!(state.responder, Members { .. }),
            Snoozed | Resolved => !is_resolved,
            Reopened => is_resolved,
            Woke => state.status == ConversationStatus::Snoozed,
            VisitorWrote { .. } | FlowWithdrew | Joined => true,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_promised_person_stays_needed_and_the_flow_never_speaks_over_a_member(
            story in prop::collection::vec(select(ALL), 0..40),
        ) {
            let mut state = State { status: ConversationStatus::Open, responder: Flow, waiting: false };
            let (mut promised, mut joined) = (false, false);
            for happening in story {
                if !can_happen(happening, state) {
                    continue;
                }
                state = state.after(happening);
                promised = matches!(happening, HandedOff | HandoffPostponed)
                    || (promised && !matches!(happening, PersonReplied | Snoozed | Resolved));
                joined = happening == Joined || (joined && !matches!(happening, LastMemberLeft | Resolved));
                prop_assert!(!promised || state.needs_person());
                prop_assert_eq!(joined, matches!(state.responder, Members { .. }));
                prop_assert!(!(state.waiting && state.status == ConversationStatus::Resolved));
                prop_assert_eq!(Responder::load(state.responder.store()), Some(state.responder));
            }
        }
    }
}
