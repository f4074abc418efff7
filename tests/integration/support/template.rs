//! An installation with a site and an admin, made once. Copying it costs far less than migrating a database.

use std::{ffi::OsString, fs, sync::Arc};

use tempfile::TempDir;
use tokio::sync::OnceCell;

use super::{
    place::{POSTGRES, Place, SQLITE, TESTS_POSTGRES},
    server::Furnishing,
};

pub(super) struct Template {
    database: String,
    files: Vec<(OsString, Vec<u8>)>,
    pub furnishing: Furnishing,
}

impl Template {
    /// On the kind of database that this run tests.
    pub async fn usual() -> &'static Self {
        static TEMPLATE: OnceCell<Template> = OnceCell::const_new();
        match *TESTS_POSTGRES {
            true => TEMPLATE.get_or_init(|| Self::make(POSTGRES.create_database())).await,
            false => Self::on_sqlite().await,
        }
    }

    pub async fn on_sqlite() -> &'static Self {
        static TEMPLATE: OnceCell<Template> = OnceCell::const_new();
        TEMPLATE.get_or_init(|| Self::make(SQLITE.into())).await
    }

    async fn make(database: String) -> Self {
        let place = Place { folder: Arc::new(TempDir::new().unwrap()), database };
        let furnishing = Furnishing::add(|| place.command()).await;
        let files = fs::read_dir(place.folder.path()).unwrap().map(Result::unwrap).filter(|file| file.path().is_file());
        let files = files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect();
        Self { database: place.database, files, furnishing }
    }

    pub fn copy(&self) -> Place {
        let database = if self.database == SQLITE { SQLITE.into() } else { POSTGRES.copy_database(&self.database) };
        let folder = TempDir::new().unwrap();
        self.files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Place { folder: Arc::new(folder), database }
    }
}
