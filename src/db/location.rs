use std::{fmt, path::PathBuf, str::FromStr};

use crate::error::Error;

/// Has no `Debug`, and is shown without its details for PostgreSQL, since it may hold a password.
#[derive(Clone)]
pub enum DatabaseUrl {
    Sqlite(PathBuf),
    /// Parsed only on connecting, because the command line's own errors quote the value.
    Postgres(String),
}

impl DatabaseUrl {
    /// Opening would create a SQLite file that is missing.
    pub fn require_existing(&self) -> Result<(), Error> {
        match self {
            Self::Sqlite(path) if !path.is_file() => Err(Error::invalid(format!(
                "There is no database at {self}. Run this in the server's folder, or name its file."
            ))),
            _ => Ok(()),
        }
    }
}

impl FromStr for DatabaseUrl {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        match url.split_once(':') {
            Some(("sqlite", path)) => match path.strip_prefix("//").unwrap_or(path) {
                "" | ":memory:" => Err("name a file, as in sqlite:pagehand.db"),
                path => Ok(Self::Sqlite(path.into())),
            },
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(url.to_owned())),
            _ => Err("give sqlite:FILE or postgres://USER:PASSWORD@HOST/DATABASE"),
        }
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(_) => f.write_str("PostgreSQL"),
        }
    }
}
