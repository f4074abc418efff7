//! Commands for flows. Like the other admin commands, they work beside a running server.

use std::path::PathBuf;

use clap::Subcommand;

use super::{Database, print_json};
use crate::{
    db::Lock,
    error::{Error, Result},
    flows::{self, versions},
};

#[derive(Subcommand)]
pub enum FlowCommand {
    /// Check a flow's JSON file, and make it the one that answers a site's visitors
    Publish {
        file: PathBuf,
        /// The site's key
        #[arg(long, value_name = "KEY")]
        site: String,
        #[command(flatten)]
        database: Database,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of a flow's file
    Schema,
}

impl FlowCommand {
    pub async fn run(self) -> Result<()> {
        let Self::Publish { file, site, database, json } = self else { return print_json(&*flows::SCHEMA) };
        let text = std::fs::read_to_string(&file)
            .map_err(|cause| Error::invalid(format!("Cannot read {}: {cause}.", file.display())))?;
        let db = database.open().await?;
        let published = db
            .write(Lock::Site(site.as_str().into()), move |tx| versions::publish_file(tx, &site.as_str().into(), &text))
            .await?;
        if json {
            return print_json(&published);
        }
        println!("Version {} is published.", published.version);
        Ok(())
    }
}
