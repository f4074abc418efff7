//! The WebSockets: a page's, a console's, and the two of a live view. All carry JSON text frames.

mod buffers;
mod connection;
pub mod console;
pub mod farewell;
mod feed;
mod hello;
pub mod page;
mod page_frames;
pub mod sweep;
pub mod view;
mod websocket;
mod wire;

pub use buffers::Buffers;
pub use websocket::accept;
