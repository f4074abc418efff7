//! Erasure, retention and deleting a site, which go in small steps.
