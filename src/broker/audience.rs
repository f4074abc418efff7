//! Which consoles hear of something.

use serde::{Deserialize, Serialize};

use super::Notice;
use crate::protocol::{Member, MemberId, Role, SiteKey, Subject, ToConsole};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Audience {
    Team,
    /// The members who have this site.
    Site(SiteKey),
    /// With the site that the news is about, if any.
    Admins(Option<SiteKey>),
    Member(MemberId),
}

impl Audience {
    pub fn site(key: &SiteKey) -> Self {
        Self::Site(key.clone())
    }

    pub fn admins(site: &SiteKey) -> Self {
        Self::Admins(Some(site.clone()))
    }

    pub fn includes(&self, member: &Member) -> bool {
        match self {
            Self::Team => true,
            Self::Site(site) => member.has_site(site),
            Self::Admins(_) => member.role == Role::Admin,
            Self::Member(id) => member.id == *id,
        }
    }
}

impl Notice {
    pub fn updated(to: Audience, subject: Subject, id: Option<&str>) -> Self {
        let site = match &to {
            Audience::Site(site) | Audience::Admins(Some(site)) => Some(site.clone()),
            _ => None,
        };
        Self::Console { to, frame: ToConsole::Updated { subject, site, id: id.map(str::to_owned) } }
    }
}
