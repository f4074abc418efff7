//! Everything that crosses a socket or the HTTP API.
//!
//! These types are the source of the OpenAPI document, and through it of the TypeScript types. Readers ignore
//! fields and frames that they do not know, because cached widgets outlive deploys.

mod account;
mod action;
mod alert;
mod attachment;
mod availability;
mod call;
mod channel;
mod console;
mod conversation;
mod delivery;
mod flow;
mod grant;
mod id;
pub mod limits;
mod mail;
mod mail_server;
mod mailbox;
mod page;
mod rating;
mod reply_route;
mod scenario;
mod time;
mod tool_name;
mod triage;
mod view;
mod widget;

pub use account::*;
pub use action::*;
pub use alert::*;
pub use attachment::*;
pub use availability::*;
pub use call::*;
pub use channel::*;
pub use console::*;
pub use conversation::*;
pub use delivery::*;
pub use flow::*;
pub use grant::*;
pub use id::*;
pub use mail::*;
pub use mail_server::*;
pub use mailbox::*;
pub use page::*;
pub use rating::*;
pub use reply_route::*;
pub use scenario::*;
pub use time::Timestamp;
pub use tool_name::*;
pub use triage::*;
pub use view::*;
pub use widget::*;

/// What a plain enum variant is called in JSON, which is also its name in SQL and in exports.
pub fn wire_name(variant: &impl serde::Serialize) -> &'static str {
    serde_variant::to_variant_name(variant).expect("only enums have a wire name")
}

/// For a field of a change that may be left out, which keeps the value, or be null, which removes it.
pub fn nullable<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    serde::Deserialize::deserialize(field).map(Some)
}

/// One stretch of a longer list.
#[derive(Debug, serde::Serialize, utoipa::ToSchema)]
pub struct List<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` to read on. Null at the end.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

impl<T> List<T> {
    pub fn complete(items: Vec<T>) -> Self {
        Self { items, next_cursor: None }
    }

    /// Takes the rows of a query that asked for `limit + 1`: the extra row shows that more follow.
    pub fn cut(mut items: Vec<T>, limit: usize, cursor_after: impl Fn(&T) -> String) -> Self {
        let more = items.len() > limit;
        items.truncate(limit);
        let next_cursor = items.last().filter(|_| more).map(cursor_after);
        Self { items, next_cursor }
    }
}
