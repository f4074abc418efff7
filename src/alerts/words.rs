//! What an alert says, and where it leads.

use super::occasion::{Matter, Occasion};
use crate::protocol::{
    Alert, AlertKind, AuthorKind, Call, CallerKind, Conversation, MemberId, Timestamp, limits, wire_name,
};

/// More of one kind and site than this become one summary.
pub const MOST_AT_ONCE: usize = 3;
/// With these, no alert comes near the 3,993 bytes that a push can hold.
const TITLE_CHARS: usize = 120;
const BODY_CHARS: usize = 200;

pub fn alert(occasion: &Occasion, kind: AlertKind, member: &MemberId) -> Alert {
    let Occasion { need, conversation, matter, .. } = occasion;
    let (visitor, thread) = (&conversation.visitor.label, format!("/inbox/{}", need.conversation));
    let (title, body, path) = match matter {
        Matter::Wait => {
            (visitor.clone(), visitors_words(conversation).unwrap_or("Waiting for a person.").into(), thread)
        }
        Matter::Assignment(event) => {
            let title = match &event.author.name {
                Some(colleague) => format!("{colleague} assigned you a conversation"),
                None => headline(kind).into(),
            };
            (title, visitors_words(conversation).map_or(visitor.clone(), |said| format!("{visitor}: {said}")), thread)
        }
        Matter::Mention(note) => {
            let title = format!("{} mentioned you", note.author.name.as_deref().unwrap_or("A colleague"));
            (title, note.text.clone().unwrap_or_default(), format!("{thread}?entry={}", need.seq))
        }
        Matter::Approval(call) => {
            let body = format!("{} wants to run {}.", caller(call), call.name);
            (headline(kind).into(), body, format!("{thread}?call={}", call.id))
        }
    };
    Alert {
        id: format!("{}.{}", need.conversation, need.seq),
        kind,
        tag: occasion.tag(),
        title: limits::cut(&title, TITLE_CHARS),
        body: limits::cut(&body, BODY_CHARS),
        path,
        member: member.clone(),
        site: Some(need.site.clone()),
        conversation: Some(need.conversation.clone()),
        count: 1,
        created_at: need.created_at,
    }
}

/// For a lock screen that others may see.
pub fn without_preview(alert: Alert, site_name: &str) -> Alert {
    Alert { title: headline(alert.kind).into(), body: limits::cut(site_name, BODY_CHARS), ..alert }
}

/// Stands for `count` alerts of one kind and site, of which `latest` is one.
pub fn summary(latest: Alert, count: usize, site_name: &str) -> Alert {
    let title = match latest.kind {
        AlertKind::Approval => format!("{count} calls need your approval"),
        AlertKind::Mention => format!("{count} notes mention you"),
        AlertKind::Assignment => format!("{count} conversations were assigned to you"),
        AlertKind::Reply => format!("{count} visitors are waiting for your answer"),
        AlertKind::Waiting | AlertKind::Test => format!("{count} visitors are waiting"),
    };
    let site = latest.site.as_ref().map_or("", |site| &site.0);
    let list = |view: &str| format!("/inbox?show={view}&site={site}");
    let path = match latest.kind {
        AlertKind::Mention => list("mentions"),
        AlertKind::Assignment => list("mine"),
        AlertKind::Waiting => list("unassigned"),
        AlertKind::Reply => list("all"),
        // Approvals stand above every view.
        AlertKind::Approval | AlertKind::Test => "/inbox".into(),
    };
    Alert {
        id: format!("{}+{count}", latest.id),
        tag: format!("{site}.{}", wire_name(&latest.kind)),
        title,
        body: limits::cut(site_name, BODY_CHARS),
        path,
        conversation: None,
        count,
        ..latest
    }
}

pub fn test(member: &MemberId) -> Alert {
    let now = Timestamp::now();
    Alert {
        id: format!("test.{}", now.0),
        kind: AlertKind::Test,
        tag: "test".into(),
        title: headline(AlertKind::Test).into(),
        body: "This is a test from Pagehand.".into(),
        path: "/settings/alerts".into(),
        member: member.clone(),
        site: None,
        conversation: None,
        count: 1,
        created_at: now,
    }
}

fn headline(kind: AlertKind) -> &'static str {
    match kind {
        AlertKind::Approval => "A call needs your approval",
        AlertKind::Mention => "A note mentions you",
        AlertKind::Assignment => "A conversation was assigned to you",
        AlertKind::Reply => "A visitor is waiting for your answer",
        AlertKind::Waiting => "A visitor is waiting",
        AlertKind::Test => "Notifications work on this device",
    }
}

fn visitors_words(conversation: &Conversation) -> Option<&str> {
    let latest = conversation.preview.as_ref().filter(|preview| preview.author.kind == AuthorKind::Visitor);
    latest.map(|preview| preview.text.as_str()).or(conversation.question.as_deref())
}

fn caller(call: &Call) -> String {
    match (&call.member, call.caller) {
        (Some(member), CallerKind::Api) => format!("{} (API)", member.name),
        (Some(member), _) => member.name.clone(),
        (None, CallerKind::Ai) => "The AI agent".into(),
        (None, _) => "The flow".into(),
    }
}
