//! What a run's templates can read. Values that came from a sensitive function are never stored.

use std::collections::HashSet;

use serde_json::Value;

use super::template::Values;
use crate::calls::log::MASKED;

/// The names that the engine sets. `secrets` exists for `http_request` alone.
pub const BUILT_IN: [&str; 9] =
    ["message", "event", "error", "visitor", "page", "site", "conversation", "team", "secrets"];

pub struct Variables {
    values: Values,
    sensitive: HashSet<String>,
}

impl Variables {
    pub fn new(values: Values) -> Self {
        Self { values, sensitive: HashSet::new() }
    }

    pub fn values(&self) -> &Values {
        &self.values
    }

    pub fn set(&mut self, name: &str, value: Value, sensitive: bool) {
        self.values.insert(name.to_owned(), value);
        if sensitive {
            self.sensitive.insert(name.to_owned());
        } else {
            self.sensitive.remove(name);
        }
    }

    pub fn any_sensitive(&self, names: &HashSet<String>) -> bool {
        !self.sensitive.is_disjoint(names)
    }

    pub fn for_storage(&self) -> Values {
        let mut values = self.values.clone();
        values.extend(self.sensitive.iter().map(|name| (name.clone(), MASKED.into())));
        values
    }
}
