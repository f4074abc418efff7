//! What becomes of a reply that is not a whole answer.
