//! Commands for flows. Like the other admin commands, they work beside a running server.

use std::path::PathBuf;

use clap::Subcommand;

use super::{Database, print_json};
use crate::{
    db::{Lock, Tx},
    error::{Error, Result},
    flows::{self, versions},
    protocol::SiteKey,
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
        let site = SiteKey::from(site.as_str());
        let publish = move |tx: &Tx| {
            tx.lock(Lock::site(&site))?;
            Ok((versions::publish_file(tx, &site, &text)?, versions::published_source(tx, &site)?))
        };
        let (published, flow) = db.write(Lock::Nothing, publish).await?;
        for warning in flow.iter().flat_map(|flow| flows::findings(flow).warnings) {
            eprintln!("Warning: {warning}");
        }
        if json {
            return print_json(&published);
        }
        println!("Version {} is published.", published.version);
        Ok(())
    }
}
