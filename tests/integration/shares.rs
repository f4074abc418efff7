//! No visitor or address can use up what all share.
