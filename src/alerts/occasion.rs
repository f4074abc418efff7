//! Whether a need still stands, and whom it concerns.

use std::time::Duration;

use crate::{
    accounts::sites,
    calls::{self, APPROVAL_WAIT},
    conversations::{
        attention::{self, Need, Reason},
        entries, inbox,
    },
    db::Tx,
    error::{Kind, Result},
    protocol::{
        AlertChoices, AlertKind, AuthorKind, Call, CallStatus, Conversation, ConversationStatus, Entry, Member,
        MemberId, Timestamp,
    },
};

/// A need, with how things stand now.
pub struct Occasion {
    pub need: Need,
    pub site_name: String,
    pub conversation: Conversation,
    pub matter: Matter,
    readers: Vec<MemberId>,
}

pub enum Matter {
    Wait,
    Assignment(Box<Entry>),
    Mention(Box<Entry>),
    Approval(Box<Call>),
}

/// After this it is no news, and the inbox has it.
pub fn expiry(need: &Need) -> Timestamp {
    let lifetime = match need.reason {
        Reason::Approval => APPROVAL_WAIT,
        Reason::WaitBegan | Reason::WroteAgain => Duration::from_hours(1),
        Reason::Assignment | Reason::Mention => Duration::from_hours(24),
    };
    need.created_at + lifetime
}

impl Occasion {
    /// None if the need is over, or what it was about is gone.
    pub fn of(tx: &Tx, need: &Need) -> Result<Option<Self>> {
        if expiry(need) <= Timestamp::now() {
            return Ok(None);
        }
        match Self::read(tx, need) {
            Err(gone) if gone.kind == Kind::NotFound => Ok(None),
            read => Ok(Some(read?).filter(Self::stands)),
        }
    }

    fn read(tx: &Tx, need: &Need) -> Result<Self> {
        let (site_name, conversation) = (sites::get(tx, &need.site)?.name, inbox::get(tx, &need.conversation)?);
        let matter = match need.reason {
            Reason::WaitBegan | Reason::WroteAgain => Matter::Wait,
            reason => match (entries::get(tx, &need.conversation, need.seq)?, reason) {
                (entries::StoredEntry { call: Some(call), .. }, _) => {
                    Matter::Approval(calls::log::get(tx, &call)?.into())
                }
                (stored, Reason::Assignment) => Matter::Assignment(stored.entry.into()),
                (stored, _) => Matter::Mention(stored.entry.into()),
            },
        };
        Ok(Self { need: need.clone(), site_name, conversation, matter, readers: attention::readers(tx, need)? })
    }

    fn stands(&self) -> bool {
        let Conversation { status, waiting_since, with_ai, assignee, .. } = &self.conversation;
        match &self.matter {
            Matter::Wait => *status == ConversationStatus::Open && waiting_since.is_some() && !with_ai,
            Matter::Assignment(_) => {
                *status != ConversationStatus::Resolved
                    && assignee.as_ref().map(|assignee| &assignee.id) == self.need.member.as_ref()
            }
            Matter::Mention(_) => true,
            Matter::Approval(call) => {
                call.status == CallStatus::Pending
                    && call.approval.as_ref().is_some_and(|approval| approval.decision.is_none())
            }
        }
    }

    /// What it is to this member, if they are to hear of it.
    pub fn kind_for(&self, member: &Member, choices: &AlertChoices) -> Option<AlertKind> {
        let Conversation { assignee, members: joined, waiting_since, .. } = &self.conversation;
        let is_named = self.need.member.as_ref() == Some(&member.id);
        let (kind, is_wanted) = match &self.matter {
            Matter::Wait if assignee.iter().chain(joined).any(|one| one.id == member.id) => {
                (AlertKind::Reply, choices.reply)
            }
            Matter::Wait => (AlertKind::Waiting, choices.waiting && assignee.is_none() && !member.away),
            // The site gives only what waits, and from then on nobody else hears of that visitor.
            Matter::Assignment(event) if !choices.assignment && event.author.kind == AuthorKind::System => {
                (AlertKind::Reply, choices.reply && is_named && waiting_since.is_some())
            }
            Matter::Assignment(_) => (AlertKind::Assignment, choices.assignment && is_named),
            Matter::Mention(_) => (AlertKind::Mention, choices.mention && is_named),
            Matter::Approval(call) => {
                let is_approver = call.approval.as_ref().is_some_and(|asked| asked.approvers.contains(&member.id));
                (AlertKind::Approval, choices.approval && is_approver)
            }
        };
        // Reading does not settle an approval, which lapses.
        let knows = self.need.by.as_ref() == Some(&member.id)
            || (kind != AlertKind::Approval && self.readers.contains(&member.id));
        (is_wanted && !knows && member.has_site(&self.need.site)).then_some(kind)
    }

    /// A wait and an assignment share theirs, since both ask for the same thing: an answer.
    pub fn tag(&self) -> String {
        match &self.matter {
            Matter::Wait | Matter::Assignment(_) => self.need.conversation.to_string(),
            Matter::Mention(_) => format!("{}.{}", self.need.conversation, self.need.seq),
            Matter::Approval(call) => call.id.to_string(),
        }
    }
}
