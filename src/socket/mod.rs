//! The two WebSockets: a page's and a console's. Both carry JSON text frames.

mod buffers;
mod connection;
pub mod console;
pub mod farewell;
mod feed;
mod hello;
pub mod page;
mod page_frames;
pub mod sweep;
mod websocket;
mod wire;

pub use buffers::Buffers;
pub use websocket::accept;
