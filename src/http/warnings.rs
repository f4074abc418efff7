//! What admins should see to. Nothing is stored: each warning is worked out when asked, so it ends with its cause.

use std::{convert::Infallible, time::Duration};

use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{auth::Admin, extract::Json};
use crate::{
    accounts::{channels, sites},
    app::{App, proxies::Trail},
    broker::{Audience, Notice, Topic},
    calls::policy::{self, NamedPolicy},
    conversations::set_aside,
    db::Tx,
    error::Result,
    models::{
        Lineup,
        connections::{self, Connection},
    },
    protocol::{ChannelSettings, ChannelStatus, List, Site, SiteKey, Subject},
    shares::{MIB, PartyKind},
    spending::budget::{self, BudgetState},
};

const LOOK_EVERY: Duration = Duration::from_secs(10);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_warnings))
}

#[derive(PartialEq, Serialize, ToSchema)]
struct Warning {
    /// Stable, unlike the message.
    code: &'static str,
    /// Null if it concerns the whole server.
    #[schema(required)]
    site: Option<SiteKey>,
    /// What is wrong, and how to mend it.
    message: String,
}

impl Warning {
    fn of_server(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, site: None, message: message.into() }
    }

    fn of_site(site: &Site, code: &'static str, message: &str) -> Self {
        Self { code, site: Some(site.key.clone()), message: format!("{}: {message}", site.name) }
    }
}

/// List what needs an admin
///
/// Admins only. A warning is listed for as long as its cause lasts. The console shows each as a banner.
#[utoipa::path(get, path = "/warnings", tag = "Jobs", responses((status = OK, body = List<Warning>)))]
async fn list_warnings(State(app): State<App>, _: Admin, trail: Trail) -> Result<Json<List<Warning>>> {
    app.shares.proxies.learn_from_admin(trail);
    find(app).await.map(List::complete).map(Json)
}

/// Tells this server's admins when the warnings change. Most causes, such as a full disk, are no write of ours.
pub async fn watch(app: App) -> Infallible {
    let mut known = Vec::new();
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        if app.broker.is_heard_here(&Topic::Team)
            && let Ok(warnings) = find(app.clone()).await
            && warnings != known
        {
            known = warnings;
            app.broker.deliver_here(&Topic::Team, Notice::updated(Audience::Admins(None), Subject::Warnings, None));
        }
    }
}

async fn find(app: App) -> Result<Vec<Warning>> {
    let db = app.db.clone();
    let find = move |tx: &Tx| {
        let mut warnings = Vec::from_iter(disk(&app));
        warnings.extend(proxy(&app));
        warnings.extend(app.vault.trouble(tx)?.map(|message| Warning::of_server("secrets_unreadable", message)));
        warnings.extend(uploads(tx, &app)?);
        warnings.extend(failing_mail_server(tx, &app)?);
        let models = connections::list(tx)?;
        for site in sites::list(tx)? {
            warnings.extend(failing_models(&site, &models));
            warnings.extend(model_requests(tx, &app, &site)?);
            let month = budget::this_month(tx, &site.key)?;
            if month.budget.is_some() {
                warnings.extend(spending(&site, month.state));
                warnings.extend(unpriced_model(tx, &app, &site)?);
            }
            warnings.extend(approvers(tx, &site)?);
            warnings.extend(failing_channels(tx, &site)?);
            warnings.extend(set_aside_mail(tx, &site)?);
        }
        Ok(warnings)
    };
    db.read(find).await
}

fn disk(app: &App) -> Option<Warning> {
    let message = "The database's disk is full or nearly so, and new messages may be refused. Free some room: the server then goes on by itself.";
    app.db.is_disk_nearly_full().then(|| Warning::of_server("disk_full", message))
}

fn proxy(app: &App) -> Option<Warning> {
    const HARM: &str = "so one visitor can use up what all share";
    let proxies = &app.shares.proxies;
    let Some(found) = proxies.undeclared() else {
        let message = format!("The proxy does not pass on visitors' addresses, {HARM}. Have it set X-Forwarded-For.");
        return proxies.is_silent().then(|| Warning::of_server("silent_proxy", message));
    };
    let addresses = match found.is_empty() {
        true => "its address".into(),
        false => Vec::from_iter(found.iter().map(ToString::to_string)).join(","),
    };
    let message = format!(
        "A proxy hides visitors' addresses, {HARM}. Add {addresses} to --trusted-proxy, and have the proxy set \
         X-Forwarded-For."
    );
    Some(Warning::of_server("undeclared_proxy", message))
}

fn uploads(tx: &Tx, app: &App) -> Result<Option<Warning>> {
    Ok(app.shares.uploaded_bytes.running_out(tx, PartyKind::All)?.map(|(used, limit)| {
        let (used, limit) = (used / MIB, limit / MIB);
        let message = format!(
            "Visitors have uploaded {used} of today's {limit} MiB. Past that, their files are refused until midnight \
             UTC. To allow more, raise --visitor-uploads-mb-per-day."
        );
        Warning::of_server("uploads_running_out", message)
    }))
}

fn failing_mail_server(tx: &Tx, app: &App) -> Result<Option<Warning>> {
    let message =
        "The mail server is not taking e-mail, so replies and invitations wait. See why under Settings, E-mail.";
    Ok(app.smtp.status(tx)?.last_error.map(|_| Warning::of_server("mail_server_failing", message)))
}

fn approvers(tx: &Tx, site: &Site) -> Result<Option<Warning>> {
    let mut names = Vec::new();
    for NamedPolicy { name, policy } in policy::list(tx, &site.key)? {
        if !policy.off && policy::lacks_approver(tx, &site.key, &policy)? {
            names.push(format!("{name:?}"));
        }
    }
    let message = format!(
        "nobody can approve calls to {}, so they are refused. Choose an approver under Site, Functions.",
        names.join(", ")
    );
    Ok((!names.is_empty()).then(|| Warning::of_site(site, "no_approver", &message)))
}

fn failing_models(site: &Site, models: &[Connection]) -> Option<Warning> {
    let describe = |model: &Connection| {
        let trouble = model.trouble.as_ref().filter(|_| model.is_used_by(site))?;
        Some(format!("{} failed. {trouble} ", model.name()))
    };
    let failures: String = models.iter().filter_map(describe).collect();
    let message = format!("{failures}This warning ends with the next check or answer that succeeds.");
    (!failures.is_empty()).then(|| Warning::of_site(site, "model_failing", &message))
}

fn failing_channels(tx: &Tx, site: &Site) -> Result<Option<Warning>> {
    let failing =
        channels::of_site(tx, &site.key)?.into_iter().filter(|row| row.shown.status == ChannelStatus::Failing);
    let names = Vec::from_iter(failing.map(|row| match row.shown.settings {
        ChannelSettings::Email(mailbox) => mailbox.address,
        ChannelSettings::Telegram(bot) => format!("@{}", bot.username),
    }));
    let message =
        format!("messages to {} are not coming in. See why under Site, E-mail and Telegram.", names.join(" and "));
    Ok((!names.is_empty()).then(|| Warning::of_site(site, "channel_failing", &message)))
}

fn set_aside_mail(tx: &Tx, site: &Site) -> Result<Option<Warning>> {
    let what = match set_aside::count_unanswered(tx, &site.key)? {
        0 => return Ok(None),
        1 => "a mail was".into(),
        count => format!("{count} mails were"),
    };
    let message = format!("{what} set aside instead of reaching the inbox. See why under Site, E-mail and Telegram.");
    Ok(Some(Warning::of_site(site, "mail_set_aside", &message)))
}

fn spending(site: &Site, state: BudgetState) -> Option<Warning> {
    const REMEDY: &str = "To allow more, raise the budget under Site, Spending.";
    let (code, message) = match state {
        BudgetState::Within => return None,
        BudgetState::RunningOut => (
            "budget_running_out",
            "over 80% of this month's budget for models is spent. When all is, the AI stops and chats go to the team.",
        ),
        BudgetState::Spent => {
            ("budget_spent", "this month's budget for models is spent, so the AI has stopped and chats go to the team.")
        }
    };
    Some(Warning::of_site(site, code, &format!("{message} {REMEDY}")))
}

fn unpriced_model(tx: &Tx, app: &App, site: &Site) -> Result<Option<Warning>> {
    let lineup = app.models.lineup(tx, &site.key)?;
    Ok(lineup.as_ref().and_then(Lineup::unpriced).map(|model| {
        let advice =
            if model.connection().is_some() { "Enter them under Settings, Models." } else { "Set --model-prices." };
        let message = format!("the budget cannot limit {}, which has no prices. {advice}", model.name());
        Warning::of_site(site, "budget_without_prices", &message)
    }))
}

fn model_requests(tx: &Tx, app: &App, site: &Site) -> Result<Vec<Warning>> {
    let requests = app.flows.resources().caps.of_site(&site.key);
    let mut warnings = Vec::new();
    for (kind, code, who, per) in [
        (PartyKind::All, "model_requests_running_out", "the site", "site"),
        (PartyKind::Address, "address_model_requests_running_out", "one address", "address"),
        (PartyKind::Token, "token_model_requests_running_out", "one token", "token"),
    ] {
        if let Some((used, limit)) = requests.running_out(tx, kind)? {
            let message = format!(
                "{who} has had {used} of its {limit} model requests for today. Past that, its chats go to the team \
                 until midnight UTC. To allow more, raise --model-requests-per-{per}."
            );
            warnings.push(Warning::of_site(site, code, &message));
        }
    }
    Ok(warnings)
}
