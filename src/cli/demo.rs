//! `pagehand demo`: a server and a storefront on loopback, with data of their own.

use std::net::SocketAddr;

use axum::{
    Router,
    http::{HeaderMap, Uri},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use rust_embed::Embed;

use super::demo_scenarios;
use crate::{
    accounts::{
        Actor, credentials,
        members::{self, NewMember},
        sites::{self, NewSite, SiteChanges},
    },
    app::config::Config,
    db::{DatabaseUrl, Lock, Tx},
    error::{Error, Result},
    flows::versions,
    http::assets,
    protocol::{Appearance, Role, Site, SiteKey},
    sample,
    server::{self, Server},
};

const ADMIN_EMAIL: &str = "admin@demo.invalid";
const SITE_NAME: &str = "Slow Kiln";
const AI_FLOW: &str = include_str!("../../examples/flows/ai.json");
const BUTTON_FLOW: &str = include_str!("../../examples/flows/buttons.json");

#[derive(Embed)]
#[folder = "examples/storefront"]
struct Storefront;

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    config: Config,

    /// Where the demo's data is kept. It has a flag of its own so that settings meant for `serve` cannot reach it
    #[arg(long, alias = "database", value_name = "URL", default_value = "sqlite:pagehand-demo.db")]
    demo_database: DatabaseUrl,

    /// Begin a new demo without the made-up conversations that fill its reports
    #[arg(long)]
    no_sample_history: bool,
}

impl Demo {
    pub async fn run(self) -> Result<()> {
        if !self.config.listen.ip().is_loopback() {
            return Err(Error::invalid(
                "The demo listens on loopback only, such as 127.0.0.1:8080. Use `serve` for more.",
            ));
        }
        let mut config = Config { public_url: None, nats: Vec::new(), ..self.config };
        config.files.files = "pagehand-demo-files".into();
        let server = Server::bind(config, &self.demo_database).await?;
        // The same port on every start keeps the storefront's origin, and so its visitor.
        let next_port = SocketAddr::new(server.address.ip(), server.address.port().wrapping_add(1));
        let (listener, address) =
            server::listen(next_port).or_else(|_| server::listen(SocketAddr::new(next_port.ip(), 0)))?;
        let is_new = server.app.db.read(sites::list).await?.is_empty();
        let (site, link) = server.app.db.write(Lock::Team, move |tx| prepare(tx, address)).await?;
        let (models, key) = (server.app.models.clone(), site.clone());
        let has_model = server.app.db.read(move |tx| models.has_model(tx, &key)).await?;
        let key = site.clone();
        server
            .app
            .db
            .write(Lock::site(&key), move |tx| publish_flow(tx, &key, if has_model { AI_FLOW } else { BUTTON_FLOW }))
            .await?;
        if is_new && !self.no_sample_history {
            let key = site.clone();
            server.app.db.write(Lock::site(&site), move |tx| add_sample_history(tx, &key)).await?;
        }

        let key = site.clone();
        server.app.db.write(Lock::site(&site), move |tx| demo_scenarios::provide(tx, &key, is_new, has_model)).await?;

        let pagehand_url = server.app.public_url.clone();
        println!("Storefront: http://{address}/");
        println!("Console:    {pagehand_url}/sign-in#{link}");
        println!("\nWrite in the storefront's chat, answer in the console, then run get_cart in its sidebar.");
        println!("Then go to Account in the storefront, and open \"Their page\" in the console to change the address.");
        println!("The console link works once, within an hour. The data is in {}.", self.demo_database);
        match has_model {
            true => println!("Until you answer, the AI agent does. Ask it what is in your cart."),
            false => println!(
                "Until you answer, a flow of buttons does. For an AI agent, add --model PROVIDER:NAME, where \
                 PROVIDER is openai, anthropic, gemini or openai-compatible."
            ),
        }

        let storefront = get(async move |uri, headers| storefront_file(&uri, &headers, &pagehand_url, &site));
        tokio::spawn(axum::serve(listener, Router::new().fallback(storefront)).into_future());
        server.run().await
    }
}

/// Returns the site's key, and the secret of a link that signs the admin in.
fn prepare(tx: &Tx, storefront: SocketAddr) -> Result<(SiteKey, String)> {
    let admin = match members::find_by_email(tx, ADMIN_EMAIL)? {
        Some((admin, _)) => admin,
        None if members::any_admin(tx)? => {
            return Err(Error::invalid("This database has an admin of its own, so the demo will not add one to it."));
        }
        None => {
            let (email, name) = (ADMIN_EMAIL.into(), "Demo Admin".into());
            members::create(tx, None, NewMember { email, name, role: Role::Admin, sites: Vec::new(), password: None })?
        }
    };
    let origin = format!("http://{storefront}");
    let site = match sites::list(tx)?.into_iter().next() {
        Some(site) if site.origins.contains(&origin) => site,
        Some(site) => {
            sites::update(tx, None, &site.key, SiteChanges { origins: Some(vec![origin]), ..Default::default() })?
        }
        None => create_site(tx, origin)?,
    };
    Ok((site.key, credentials::create_link(tx, Some(&admin.id))?))
}

fn create_site(tx: &Tx, origin: String) -> Result<Site> {
    let key = sites::create(tx, None, NewSite { name: SITE_NAME.into(), origins: vec![origin] })?.site.key;
    let appearance = Appearance {
        title: format!("{SITE_NAME} support"),
        color: "#2f5249".into(),
        greeting: "Hello! Ask us about your cart or an order.".into(),
    };
    sites::update(tx, None, &key, SiteChanges { appearance: Some(appearance), ..Default::default() })
}

fn add_sample_history(tx: &Tx, site: &SiteKey) -> Result<()> {
    let (member, _) = members::find_by_email(tx, ADMIN_EMAIL)?.ok_or_else(|| Error::not_found("admin"))?;
    sample::add(tx, site, &Actor { member, token: None })
}

/// Leaves a flow of the user's own in place.
fn publish_flow(tx: &Tx, site: &SiteKey, flow: &str) -> Result<()> {
    let ours = [AI_FLOW, BUTTON_FLOW].map(|flow| serde_json::from_str(flow).ok());
    let published = versions::published_source(tx, site)?;
    if published.is_none() || ours.contains(&published) {
        versions::publish_file(tx, site, flow)?;
    }
    Ok(())
}

fn storefront_file(uri: &Uri, request: &HeaderMap, pagehand_url: &str, site: &SiteKey) -> Result<Response> {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    match Storefront::get(path) {
        Some(page) if path.ends_with(".html") => {
            let html = String::from_utf8_lossy(&page.data);
            Ok(Html(html.replace("{{PAGEHAND_URL}}", pagehand_url).replace("{{SITE_KEY}}", &site.0)).into_response())
        }
        file => assets::respond(file, "no-cache", request),
    }
}
