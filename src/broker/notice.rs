//! What can be announced, and to whom.

use std::{sync::Arc, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::Audience;
use crate::protocol::*;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub enum Topic {
    /// Heard by the visitor's pages, and by nothing else: it is how their servers are found.
    Visitor(VisitorId),
    /// Heard by whatever waits for one of the visitor's pages.
    Arrivals(VisitorId),
    /// What this page says. Heard by its pending calls. Boxed, since every idle visitor holds topics.
    Page(Box<PageKey>),
    /// Heard by the outbox's workers.
    Deliveries,
    /// A message waits for its channel. Heard by what carries them.
    Outgoing,
    /// A bot or a mailbox was saved or removed. Heard by what listens to them.
    Channels,
    /// The SMTP server has been set or removed. Heard by every server.
    Smtp,
    /// A connection, or a site's embedding model, may have changed. Heard by whatever makes vectors.
    Models,
    /// A member or the AI agent is writing. Heard by the site's bots.
    Typing(SiteKey),
    /// Heard by whatever takes the journal's lines.
    Journal,
    /// Something may want a member's attention. Heard by whatever decides whom to tell.
    Needs,
    /// Heard by whatever sends pushes.
    Pushes,
    /// Heard by whatever reads sources.
    Sources,
    /// Heard by every server's index of articles, and by the job that makes their vectors.
    Articles,
    /// Heard by every console, and by the job that assigns in turn.
    Team,
    /// Heard by whatever waits on this conversation.
    Conversation(ConversationId),
    /// The AI agent's text as it comes. Heard by the consoles that have this conversation on their screen.
    Stream(ConversationId),
    /// The same for every conversation. Heard by programs, which have no screen.
    AllStreams,
    /// Heard by whatever answers visitors.
    Turns,
    /// Heard by whatever takes over the work of a server that has gone.
    Servers,
    /// A site's settings may have changed. Heard by whatever checks that connected pages may stay, and by the jobs that
    /// assign and resolve.
    Sites,
    /// Heard by the member's end of the live view that has this ticket.
    Watcher(Arc<str>),
    /// Heard by the page's end of it.
    Recorder(Arc<str>),
    /// An MCP client has cancelled this request. Heard by whatever answers it.
    McpRequest(Arc<str>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    /// On a visitor's topic: an entry that they may see is new or changed.
    Entry { cursor: Cursor, entry: Box<VisitorEntry> },
    /// On a visitor's topic: a passing frame for all their pages.
    Page(ToPage),
    /// On a visitor's topic: what they may expect has changed, with no entry that they can see.
    OutlookChanged,
    /// On a visitor's topic: what their pages should have been told by a moment ago.
    Swept { cursor: Option<Cursor>, outlook: Box<Outlook> },
    /// On a visitor's topic: the state of their site's origins and identity secrets a moment ago.
    Gate(u64),
    /// On a visitor's topic: the pages of this browser, or of all, must disconnect.
    Revoked { browser: Option<VisitorId>, code: Rejection },
    /// On a visitor's topic: a call asks something of one page.
    Ask { page: PageKey, request: Box<PageRequest> },
    /// On a visitor's topic: a call that asked something of this page has its final status.
    Settled { page: PageKey, call: CallId },
    /// On a visitor's topic, that of their arrivals and a page's: the page has connected, and may have missed what was sent before.
    Arrived { page: PageKey, at: SystemTime },
    /// On a page's topic: its answer to an `Ask`.
    Reply { call: CallId, reply: PageReply },
    /// On a page's topic: it is gone for good.
    Closed,
    /// On the team's topic or a stream's: a frame for some members' consoles.
    Console { to: Audience, frame: ToConsole },
    /// On the team's topic: someone's session, role or sites changed.
    AccessChanged,
    /// On the team's topic: a member has opened a console.
    MemberArrived,
    /// On a conversation's topic: it or its entries changed. On a worker's: there is work.
    Changed,
    /// On the topic of turns: the visitor acted here, or a member joined, left or resolved.
    Turn(ConversationId),
    /// On a site's topic of typing: where.
    Typing(ConversationId),
    /// On the topic of articles: one of this site's, or its vectors, changed.
    Articles(SiteKey),
    /// On the servers' topic: one has come or gone.
    ServersChanged,
    /// On a watcher's topic: this socket of a page has sent so many parts, of which this is the last.
    ViewSent { link: u64, parts: u64, part: Option<ViewPart> },
    /// On a watcher's topic: that socket has closed.
    ViewLeft { link: u64 },
    /// On a recorder's topic: so many parts of this socket have gone to the member, and no other socket is wanted.
    ViewPassed { link: Option<u64>, parts: u64 },
    /// Stands in for the notices that this subscriber missed.
    Lost,
}
