//! Commands that change accounts. They open the database themselves, and work beside a running server.

use std::time::Duration;

use clap::{Args, Subcommand};
use serde::Serialize;

use super::{Database, print_json};
use crate::{
    accounts::{
        members::{self, MemberChanges, NewMember},
        passwords::{self, PasswordHash},
        sites::{self, NewSite},
        tokens, totp,
    },
    conversations::team,
    db::Lock,
    error::{Error, Result},
    protocol::{Member, Role, Scope, Site, Token, wire_name},
};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    database: Database,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    fn print<T: Serialize>(&self, value: &T, as_text: impl Fn(&T) -> String) -> Result<()> {
        if self.json {
            return print_json(value);
        }
        println!("{}", as_text(value));
        Ok(())
    }

    fn print_all<T: Serialize>(&self, values: Vec<T>, as_line: impl Fn(&T) -> String) -> Result<()> {
        self.print(&values, |values| values.iter().map(&as_line).collect::<Vec<_>>().join("\n"))
    }
}

#[derive(Subcommand)]
pub enum SiteCommand {
    /// Add a site, and print its key and identity secret
    Add {
        name: String,
        /// Where the widget may run, as in https://shop.example.com, https://*.example.com or http://localhost:*
        #[arg(long, value_name = "URL", required = true, num_args = 1.., value_delimiter = ',')]
        origin: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// List the sites
    List(Options),
}

impl SiteCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Add { name, origin, options } => {
                let new = NewSite { name, origins: origin };
                let created = options
                    .database
                    .open_or_create()
                    .await?
                    .write(Lock::Nothing, |tx| sites::create(tx, None, new))
                    .await?;
                options.print(&created, |created| {
                    format!("Key:             {}\nIdentity secret: {}", created.site.key, created.identity_secret)
                })
            }
            Self::List(options) => {
                let line = |site: &Site| format!("{}\t{}\t{}", site.key, site.name, site.origins.join(" "));
                options.print_all(options.database.open().await?.read(sites::list).await?, line)
            }
        }
    }
}

#[derive(Subcommand)]
pub enum MemberCommand {
    /// Add a member
    Add {
        email: String,
        /// The name that visitors see [default: the address up to its @]
        #[arg(long)]
        name: Option<String>,
        /// An admin has every site
        #[arg(long, default_value = "member")]
        role: Role,
        /// A site to give them
        #[arg(long, value_name = "KEY", value_delimiter = ',')]
        site: Vec<String>,
        #[command(flatten)]
        password: PasswordSource,
        #[command(flatten)]
        options: Options,
    },
    /// Set a member's password, and end their sessions
    Password {
        email: String,
        #[command(flatten)]
        password: PasswordSource,
        #[command(flatten)]
        options: Options,
    },
    /// Take away the second factor of a member who has lost it, and end their sessions
    ResetTotp {
        email: String,
        #[command(flatten)]
        options: Options,
    },
    /// Remove a member, with their sessions and tokens
    Remove {
        email: String,
        #[command(flatten)]
        options: Options,
    },
    /// List the team
    List(Options),
}

#[derive(Args)]
pub struct PasswordSource {
    /// Read the password from standard input, which keeps it out of the process list and the shell's history
    #[arg(long, required = true)]
    password_stdin: bool,
}

impl PasswordSource {
    async fn read(&self) -> Result<PasswordHash> {
        let line = std::io::stdin().lines().next().transpose();
        let line =
            line.map_err(|cause| Error::invalid(format!("Cannot read the password: {cause}.")))?.unwrap_or_default();
        passwords::hash(line.trim_start_matches('\u{feff}').to_owned()).await
    }
}

impl MemberCommand {
    pub async fn run(self) -> Result<()> {
        let line = |member: &Member| format!("{}\t{}\t{}", member.email, member.name, wire_name(&member.role));
        match self {
            Self::Add { email, name, role, site, password, options } => {
                let name = name.unwrap_or_else(|| email.split('@').next().unwrap_or_default().to_owned());
                let sites = site.iter().map(|key| key.as_str().into()).collect();
                let new = NewMember { email, name, role, sites, password: Some(password.read().await?) };
                let db = options.database.open_or_create().await?;
                options.print(&db.write(Lock::Team, |tx| members::create(tx, None, new)).await?, line)
            }
            Self::Password { email, password, options } => {
                let changes = MemberChanges { password: Some(password.read().await?), ..Default::default() };
                let db = options.database.open().await?;
                let member = db.write(Lock::Team, move |tx| {
                    members::update(tx, None, &members::get_by_email(tx, &email)?.id, changes)
                });
                options.print(&member.await?, line)
            }
            Self::ResetTotp { email, options } => {
                let db = options.database.open().await?;
                let member = db.write(Lock::Team, move |tx| {
                    let member = members::get_by_email(tx, &email)?;
                    totp::remove(tx, None, &member, None).map(|()| Member { has_totp: false, ..member })
                });
                options.print(&member.await?, |member| {
                    format!("{} can sign in without a code, and set up a new second factor.", member.email)
                })
            }
            Self::Remove { email, options } => {
                let db = options.database.open().await?;
                let member = db.write(Lock::Team, move |tx| {
                    let member = members::remove(tx, None, &members::get_by_email(tx, &email)?.id)?;
                    team::leave_unreachable(tx, &member, true).map(|()| member)
                });
                options.print(&member.await?, |member| format!("Removed {}.", member.email))
            }
            Self::List(options) => options.print_all(options.database.open().await?.read(members::list).await?, line),
        }
    }
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Create a token that acts as a member, and print it
    Add {
        email: String,
        /// What the token is for
        #[arg(long, default_value = "Command line")]
        name: String,
        /// What it may do: all, conversations:read, conversations:write, functions:call, audit:read, flows:run, mail:receive, metrics:read, reports:read or scenarios:run
        #[arg(long, value_name = "SCOPE", value_delimiter = ',', default_value = "all")]
        scope: Vec<Scope>,
        /// When it stops working [default: never]
        #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u64).range(1..=3650))]
        expires_in_days: Option<u64>,
        #[command(flatten)]
        options: Options,
    },
    /// Revoke a token, and those that it made
    Revoke {
        /// From `pagehand token list`
        id: String,
        #[command(flatten)]
        options: Options,
    },
    /// List the tokens, without their secrets
    List(Options),
}

impl TokenCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Add { email, name, scope, expires_in_days, options } => {
                let lifetime = expires_in_days.map(|days| Duration::from_hours(24 * days));
                let db = options.database.open().await?;
                let created = db.write(Lock::Team, move |tx| {
                    tokens::create(tx, None, &members::get_by_email(tx, &email)?, &name, scope, lifetime)
                });
                options.print(&created.await?, |created| created.token.clone())
            }
            Self::Revoke { id, options } => {
                let db = options.database.open().await?;
                let revoked = db.write(Lock::Team, move |tx| tokens::revoke(tx, None, &id.as_str().into()));
                options.print(&revoked.await?, |token| format!("Revoked {}.", token.id))
            }
            Self::List(options) => {
                let line = |token: &Token| {
                    let scopes: Vec<_> = token.scopes.iter().map(wire_name).collect();
                    let expiry = token.expires_at.map_or("never expires".into(), |time| format!("expires {time}"));
                    let used = token.last_used_at.map_or("no use noted".into(), |time| format!("last used {time}"));
                    format!(
                        "{}\t{}\t{}\t{}\t{expiry}\t{used}",
                        token.id,
                        token.member.email,
                        token.name,
                        scopes.join(",")
                    )
                };
                let tokens = options.database.open().await?.read(|tx| tokens::list(tx, None)).await?;
                options.print_all(tokens, line)
            }
        }
    }
}
