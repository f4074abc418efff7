//! Identifiers. None is a secret, and those that the server makes sort by age.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Timestamp;

macro_rules! ids {
    ($($name:ident $($prefix:literal)?),* $(,)?) => {$(
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
        #[schema(value_type = String)]
        pub struct $name(pub Arc<str>);

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        $(impl $name {
            pub fn generate() -> Self {
                Self(format!("{}_{}", $prefix, uuid::Uuid::now_v7().simple()).into())
            }

            /// Sorts after every id generated before `time`, and before all the others.
            #[allow(dead_code, reason = "only some kinds are looked up by time")]
            pub fn first_at(time: Timestamp) -> Self {
                Self(format!("{}_{:012x}", $prefix, time.0.max(0)).into())
            }
        })?
    )*};
}

ids! {
    SiteKey "site",
    AttachmentId "att",
    MailAccountId "acc",
    MemberId "mem",
    SessionId "ses",
    TokenId "tok",
    WebhookId "hook",
    DeviceId "dev",
    ChannelId "chan",
    DeliveryId "msg",
    VisitorId "vis",
    ConversationId "con",
    CallId "call",
    ArticleId "art",
    SourceId "src",
    CannedReplyId "can",
    TagId "tag",
    ModelId "mod",
    RatingId "rat",
    RunId "run",
    SavedViewId "view",
    ScenarioId "scn",
    ScenarioRunId "scr",
    ServerId "srv",
    AdminEventId "adm",
    SetAsideId "aside",
    PageId,
    GrantId,
}
