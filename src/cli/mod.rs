//! The command line.

mod admin;
mod demo;
mod demo_scenarios;
mod flow;
mod serve;
mod sources;

use std::{io::IsTerminal, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use tracing_subscriber::EnvFilter;

use crate::{
    app::config::Config,
    db::{DatabaseUrl, Db, backup, copy},
    error::{Error, Result},
    http,
    knowledge::extract,
    secrets,
};

/// Support chat that can run a website's own functions in the visitor's browser.
#[derive(Parser)]
#[command(name = "pagehand", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// A TOML file with a key for any flag, as in public_url = "https://chat.example.com"
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// What to log: a level, or levels by module, as in info,pagehand::http=debug
    #[arg(long, global = true, value_name = "FILTER", default_value = "info")]
    log: String,

    /// How to write the log, which goes to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Subcommand)]
enum Command {
    /// Try Pagehand with a small storefront, on this machine only
    Demo(demo::Demo),
    /// Run the server
    Serve {
        #[command(flatten)]
        config: Config,
        #[command(flatten)]
        database: Database,
    },
    /// Manage the websites that embed the widget
    #[command(subcommand)]
    Site(admin::SiteCommand),
    /// Manage the support team
    #[command(subcommand)]
    Member(admin::MemberCommand),
    /// Manage API tokens
    #[command(subcommand)]
    Token(admin::TokenCommand),
    /// Manage the flows that answer visitors
    #[command(subcommand)]
    Flow(flow::FlowCommand),
    /// Copy the SQLite database to a new file, safely while a server runs
    Backup {
        file: PathBuf,
        #[command(flatten)]
        database: Database,
    },
    /// Move the data
    #[command(subcommand)]
    Db(DbCommand),
    /// Print the HTTP API's OpenAPI document
    Openapi,
    /// What the server runs to read a web page or a PDF
    #[command(hide = true)]
    Extract,
}

#[derive(Subcommand)]
enum DbCommand {
    /// Copy a SQLite installation into an empty PostgreSQL database, and check the copy. Stop the server first
    Copy {
        #[arg(long, value_name = "URL", default_value = "sqlite:pagehand.db")]
        from: DatabaseUrl,
        #[arg(long, value_name = "URL")]
        to: DatabaseUrl,
    },
}

#[derive(Args)]
struct Database {
    /// Where the data is kept: sqlite:FILE, or postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long = "database", id = "database", value_name = "URL", default_value = "sqlite:pagehand.db")]
    url: DatabaseUrl,
}

impl Database {
    /// For a command that needs data. Run in the wrong folder, it must not start an empty installation there.
    async fn open(&self) -> Result<Db> {
        self.url.require_existing()?;
        self.open_or_create().await
    }

    async fn open_or_create(&self) -> Result<Db> {
        Db::open_for_command(&self.url).await
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub async fn run() -> Result<(), impl std::error::Error> {
    let cli: Cli = sources::parse()?;
    start_logging(&cli.log, cli.log_format)?;
    match cli.command {
        Command::Demo(demo) => demo.run().await,
        Command::Serve { config, database } => serve::run(config, &database.url).await,
        Command::Site(command) => command.run().await,
        Command::Member(command) => command.run().await,
        Command::Token(command) => command.run().await,
        Command::Flow(command) => command.run().await,
        Command::Backup { file, database } => {
            backup::copy(&database.url, &file)?;
            mention_key(&database.url, "A backup does not hold it, so keep a copy of it somewhere else.");
            Ok(())
        }
        Command::Db(DbCommand::Copy { from, to }) => {
            println!("Copied {} rows, and read them back the same.", copy::to_postgres(&from, &to).await?);
            mention_key(&from, "Give its text to every server as --secret-key, with commas between its lines.");
            Ok(())
        }
        Command::Extract => extract::child::run().map_err(Error::internal),
        Command::Openapi => print_json(&http::openapi_document()),
    }
}

fn mention_key(database: &DatabaseUrl, advice: &str) {
    if let Some(file) = secrets::key_file(database).filter(|file| file.exists()) {
        println!("The key to the secrets that were typed in the console is in {}. {advice}", file.display());
    }
}

fn start_logging(filter: &str, format: LogFormat) -> Result<()> {
    let mut filter =
        EnvFilter::try_new(filter).map_err(|cause| Error::invalid(format!("--log cannot be read: {cause}.")))?;
    // These libraries log what they send and receive, which has keys, passwords and messages. We log their failures.
    for library in ["async_imap", "genai", "tokio_postgres::query", "tungstenite"] {
        filter = filter.add_directive(format!("{library}=off").parse().map_err(Error::internal)?);
    }
    // Reporting that the log cannot be written would panic, and on a full disk that is just when it cannot.
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).log_internal_errors(false);
    match format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    Ok(())
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    println!("{}", serde_json::to_string_pretty(value).map_err(Error::internal)?);
    Ok(())
}

#[test]
fn every_command_is_well_formed() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
