//! What a page's socket holds in memory while it waits for the other end: half a frame, or frames that are not read.

use crate::{
    error::Result,
    protocol::VisitorId,
    shares::{Address, Claimant, Hold, Room},
};

/// Less than this is part of what any socket costs.
const FREE_BYTES: usize = 16 * 1024;

pub struct Buffers {
    room: Room,
    address: Address,
    /// None before hello.
    pub(super) visitor: Option<VisitorId>,
    hold: Option<Box<Hold>>,
    /// Its place among its address's connections.
    _connection: Option<Box<Hold>>,
}

impl Buffers {
    pub fn new(room: Room, address: Address, connection: Option<Box<Hold>>) -> Self {
        Self { room, address, visitor: None, hold: None, _connection: connection }
    }

    /// Holds this many bytes from now on, or fails if they are more than the socket's share.
    pub(super) fn hold(&mut self, bytes: usize) -> Result<()> {
        self.hold = None;
        if bytes > FREE_BYTES {
            let visitor = self.visitor.as_ref().map(Claimant::parties).unwrap_or_default();
            self.hold = Some(Box::new(self.room.hold(&(&visitor, &self.address), bytes as u64)?));
        }
        Ok(())
    }
}
