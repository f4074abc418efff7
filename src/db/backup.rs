//! A copy of a SQLite database as it stood at one moment, taken while a server goes on writing.

use std::{
    error::Error as Cause,
    fs::{self, File},
    path::Path,
    time::Duration,
};

use rusqlite::{Connection, OpenFlags};

use super::{DatabaseUrl, sqlite::open_private};
use crate::error::{Error, Result};

/// Neither creates nor migrates `source`, so a new release can back up before it upgrades. `target` appears only once
/// it is whole, and never replaces a file.
pub fn copy(source: &DatabaseUrl, target: &Path) -> Result<()> {
    source.require_existing()?;
    let DatabaseUrl::Sqlite(source) = source else {
        return Err(Error::invalid("This command backs up SQLite. For PostgreSQL, use pg_dump."));
    };
    if target.exists() {
        return Err(Error::invalid(format!("{} already exists. Choose another name.", target.display())));
    }
    replace(source, target)
}

pub(super) fn replace(source: &Path, target: &Path) -> Result<()> {
    let partial = target.with_added_extension(format!("{:08x}.partial", rand::random::<u32>()));
    write(source, &partial, target).map_err(|cause| {
        let _ = fs::remove_file(&partial);
        Error::invalid(format!("Cannot back up {} to {}: {cause}.", source.display(), target.display()))
    })
}

fn write(source: &Path, partial: &Path, target: &Path) -> Result<(), Box<dyn Cause>> {
    let file = open_private(partial)?;
    let connection = Connection::open_with_flags(source, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    // Otherwise the copy holds stray copies of rows, which no erasure would reach once it is restored.
    connection.execute_batch("PRAGMA secure_delete = ON")?;
    // An absolute path cannot be taken for a `file:` URI.
    let partial = partial.canonicalize()?;
    connection.execute("VACUUM INTO ?1", [partial.to_str().ok_or("the path is not UTF-8")?])?;
    file.sync_all()?;
    fs::rename(&partial, target)?;
    if let Some(folder) = partial.parent().filter(|_| cfg!(unix)) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
