//! The place of one value in a call.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Argument,
    /// The name of an element that stands for a choice, such as an option.
    Choice,
    /// The name of any other element. A part of it is enough to find that.
    Name,
    Path,
}

pub struct Slot<'a> {
    pub id: String,
    /// The argument's name, or the label of the field that it fills.
    pub label: &'a str,
    pub schema: &'a Value,
    pub how: Use,
    pub is_sensitive: bool,
}
