//! How Rust values are stored. Everything is an integer or text, which every SQL database has.

use std::borrow::Cow;

use serde::{
    Deserialize, Serialize,
    de::{self, value::StrDeserializer},
};

use crate::protocol::*;

#[derive(Debug, Clone, Hash)]
pub enum Stored<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
}

impl Stored<'_> {
    pub fn into_owned(self) -> Stored<'static> {
        match self {
            Self::Null => Stored::Null,
            Self::Integer(number) => Stored::Integer(number),
            Self::Text(text) => Stored::Text(text.into_owned().into()),
        }
    }
}

pub trait Param {
    fn store(&self) -> Stored<'_>;
}

pub trait Column: Sized {
    fn load(stored: Stored) -> Option<Self>;
}

/// Stores any serde value as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> Param for Json<T> {
    fn store(&self) -> Stored<'_> {
        Stored::Text(serde_json::to_string(&self.0).expect("stored types have string keys").into())
    }
}

impl<T: Param + ?Sized> Param for &T {
    fn store(&self) -> Stored<'_> {
        T::store(self)
    }
}

impl<T: Param> Param for Option<T> {
    fn store(&self) -> Stored<'_> {
        self.as_ref().map_or(Stored::Null, T::store)
    }
}

impl<T: Column> Column for Option<T> {
    fn load(stored: Stored) -> Option<Self> {
        match stored {
            Stored::Null => Some(None),
            stored => T::load(stored).map(Some),
        }
    }
}

impl Param for Stored<'_> {
    fn store(&self) -> Stored<'_> {
        self.clone()
    }
}

impl Column for Stored<'static> {
    fn load(stored: Stored) -> Option<Self> {
        Some(stored.into_owned())
    }
}

impl Param for str {
    fn store(&self) -> Stored<'_> {
        Stored::Text(self.into())
    }
}

/// Stores each type in the named variant of [`Stored`], given the conversions to it and from it.
macro_rules! store {
    ($($type:ty),+ as $variant:ident, |$value:ident| $store:expr, |$stored:ident| $load:expr) => {$(
        impl Param for $type {
            fn store(&self) -> Stored<'_> {
                let $value = self;
                Stored::$variant($store)
            }
        }

        impl Column for $type {
            fn load(stored: Stored) -> Option<Self> {
                let Stored::$variant($stored) = stored else { return None };
                $load
            }
        }
    )+};
}

store!(i64 as Integer, |number| *number, |number| Some(number));
store!(bool as Integer, |flag| i64::from(*flag), |number| Some(number != 0));
store!(Timestamp as Integer, |time| time.0, |ms| Some(Timestamp(ms)));
store!(Priority as Integer, |priority| *priority as i64, |rank| Priority::from_rank(rank));
store!(String as Text, |text| text.into(), |text| Some(text.into_owned()));
store!(
    ServerId,
    AdminEventId,
    PageId,
    GrantId,
    SetAsideId,
    SiteKey,
    AttachmentId,
    MailAccountId,
    MemberId,
    ModelId,
    RatingId,
    SessionId,
    TokenId,
    WebhookId,
    DeviceId,
    ChannelId,
    DeliveryId,
    VisitorId,
    ConversationId,
    CallId,
    ArticleId,
    SourceId,
    TagId,
    SavedViewId,
    ScenarioId,
    ScenarioRunId,
    CannedReplyId,
    RunId as Text,
    |id| Cow::Borrowed(&id.0),
    |text| Some(Self::from(&*text))
);
store!(
    Role,
    SignInWay,
    Channel,
    ChannelStatus,
    DeliveryStatus,
    ConversationStatus,
    EntryKind,
    AuthorKind,
    AlertKind,
    AddressSource,
    Via,
    RatingAbout,
    CallerKind,
    HandoffCause,
    SetAsideReason,
    CallStatus,
    UnansweredCause,
    RunStatus as Text,
    |variant| wire_name(variant).into(),
    |text| Self::deserialize(StrDeserializer::<de::value::Error>::new(&text)).ok()
);
