//! What several types of node share.

pub const OK: &str = "ok";
pub const ERROR: &str = "error";
pub const VARIABLE_NAME: &str = "^[A-Za-z_][A-Za-z0-9_]{0,63}$";
pub const NO_SUCH_TOOL: &str = "Error: there is no such tool.";

/// How a run leaves a node.
pub enum Exit {
    /// By the edge that has no port.
    Next,
    Port(String),
    /// Not yet: the visitor's next message resumes the run here.
    Wait,
}

pub fn default_timeout_s() -> u64 {
    30
}
