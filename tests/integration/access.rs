//! Access ends when its source does, and changes of settings are logged.
