//! How MiniJinja is set up for flows, and what its errors say.

use minijinja::{Environment, ErrorKind, UndefinedBehavior};

use super::{comparing, filters};

const FUEL: u64 = 50_000;
pub const OUTPUT_BYTES: usize = 256 * 1024;

pub fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    // These would print secrets and sensitive values without naming them.
    environment.set_debug(false);
    environment.remove_global("debug");
    filters::install(&mut environment);
    comparing::install(&mut environment);
    environment
}

pub fn explain(error: minijinja::Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "the template does too much work".into(),
        (ErrorKind::WriteFailure, _) => format!("the template gives more than {OUTPUT_BYTES} bytes"),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.into(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    }
}
