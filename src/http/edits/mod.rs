//! The routes that take an [`Edit`]. Each reads what is stored, applies the edit and hands the result to the feature, all
//! in one write. So the feature's own checks and its entry in the admin log hold for an edit too.

mod changes;

use axum::extract::State;
pub use changes::Edit;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{IdempotencyKey, Json, Path, Query},
    once::Once,
};
use crate::{
    accounts::{
        Actor,
        members::{self, MemberChanges},
        sites::{self, Setting},
    },
    app::App,
    calls::policy::{self, NamedPolicy},
    conversations::{
        canned::{self, CannedReply},
        mail::MailIn,
        ratings::asking::SiteRatings,
        team,
    },
    db::{Lock, Tx},
    deliveries::{
        mail::{self, replies::SiteMail},
        webhooks::endpoints,
    },
    error::Result,
    knowledge::{self, Article, Prepared},
    languages::Wording,
    models::connections::{self, Connection},
    pages::{Regions, ViewHosts},
    privacy::retention::Retention,
    protocol::{ArticleId, CannedReplyId, Hours, Member, MemberId, ModelId, Role, Site, SiteKey, Webhook, WebhookId},
    reports::weekly::WeeklyReport,
    spending::budget::Budget,
    suggestions::SuggestionSettings,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(edit_site))
        .routes(routes!(edit_hours))
        .routes(routes!(edit_site_mail))
        .routes(routes!(edit_mail_in))
        .routes(routes!(edit_site_ratings))
        .routes(routes!(edit_weekly_report))
        .routes(routes!(edit_wording))
        .routes(routes!(edit_retention))
        .routes(routes!(edit_regions))
        .routes(routes!(edit_budget))
        .routes(routes!(edit_suggestion_settings))
        .routes(routes!(edit_view_hosts))
        .routes(routes!(edit_policy))
        .routes(routes!(edit_article))
        .routes(routes!(edit_canned_reply))
        .routes(routes!(edit_member))
        .routes(routes!(edit_model))
        .routes(routes!(edit_webhook))
}

/// Edit a site
///
/// Admins only. A new title or greeting also replaces the English one in the site's wording, which would hide it.
#[utoipa::path(post, path = "/sites/{key}/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Site)))]
async fn edit_site(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        tx.lock(Lock::site(&key))?;
        let before = sites::get(tx, &key)?;
        let changes = edit.touched_or_removed(&before, &["model", "fallback_model", "embedding_model"])?;
        connections::admit_choice(tx, &changes)?;
        let site = sites::update(tx, Some(admin), &key, changes)?;
        let mut wording: Wording = sites::setting(tx, &key)?;
        if wording.give_way(&before.appearance, &site.appearance) {
            sites::set(tx, admin, &key, &wording)?;
        }
        Ok(site)
    };
    once.write(Lock::Team, admin, edit, write).await
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct EditedHours {
    #[schema(required)]
    hours: Option<Hours>,
}

/// Edit a site's hours
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/hours/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = EditedHours)))]
async fn edit_hours(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let edited = edit.apply(&EditedHours { hours: sites::setting(tx, &key)? })?;
        sites::set(tx, admin, &key, &edited.hours).map(|()| edited)
    };
    once.write(lock, admin, edit, write).await
}

/// Edit how a site mails its visitors
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/mail/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = SiteMail)))]
async fn edit_site_mail(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<SiteMail>(once, admin, key, edit).await
}

/// Edit whether a site allows suggestions
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/suggestions/edits", tag = "Suggestions",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = SuggestionSettings)))]
async fn edit_suggestion_settings(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<SuggestionSettings>(once, admin, key, edit).await
}

/// Edit what a site does with its mail
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/mail-in/edits", tag = "Channels",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = MailIn)))]
async fn edit_mail_in(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<MailIn>(once, admin, key, edit).await
}

/// Edit when a site asks for ratings
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/ratings/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = SiteRatings)))]
async fn edit_site_ratings(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<SiteRatings>(once, admin, key, edit).await
}

/// Edit who is mailed a site's weekly report
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/weekly-report/edits", tag = "Reports",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = WeeklyReport)))]
async fn edit_weekly_report(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<WeeklyReport>(once, admin, key, edit).await
}

/// Edit a site's own words
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/wording/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Wording)))]
async fn edit_wording(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<Wording>(once, admin, key, edit).await
}

/// Edit a site's retention period
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/retention/edits", tag = "Privacy",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Retention)))]
async fn edit_retention(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<Retention>(once, admin, key, edit).await
}

/// Edit a site's regions
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/regions/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Regions)))]
async fn edit_regions(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<Regions>(once, admin, key, edit).await
}

/// Edit a site's budget
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/budget/edits", tag = "Models",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Budget)))]
async fn edit_budget(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<Budget>(once, admin, key, edit).await
}

/// Edit the hosts that a site's live views may load from
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/live-view/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = ViewHosts)))]
async fn edit_view_hosts(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    edit_setting::<ViewHosts>(once, admin, key, edit).await
}

pub(super) async fn edit_setting<T: Setting>(
    once: Once,
    admin: Actor,
    key: SiteKey,
    edit: Edit,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let setting = edit.apply(&sites::setting::<T>(tx, &key)?)?;
        sites::set(tx, admin, &key, &setting).map(|()| setting)
    };
    once.write(lock, admin, edit, write).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FunctionName {
    /// The function's declared name.
    name: String,
}

/// Edit a function's policy
///
/// Admins only. Paths begin inside the policy, as in `["approvers"]`.
#[utoipa::path(post, path = "/sites/{key}/policies/edits", tag = "Policies",
    params(("key" = SiteKey, Path), FunctionName, IdempotencyKey), responses((status = OK, body = NamedPolicy)))]
async fn edit_policy(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Query(FunctionName { name }): Query<FunctionName>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let stored = policy::list(tx, &key)?.into_iter().find(|one| one.name == name);
        let policy = edit.apply(&stored.map(|one| one.policy).unwrap_or_default())?;
        super::policies::set(tx, admin, &key, name, policy)
    };
    once.write(lock, admin, edit, write).await
}

/// Edit an article
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/articles/{id}/edits", tag = "Knowledge",
    params(("key" = SiteKey, Path), ("id" = ArticleId, Path), IdempotencyKey), responses((status = OK, body = Article)))]
async fn edit_article(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, ArticleId)>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let edited =
        |tx: &Tx, edit: &Edit, key: &SiteKey, id: &ArticleId| edit.apply(&knowledge::get(tx, key, id)?.content());
    // Indexing is slow, so it is done ahead. The write does it again only if someone saved in between.
    let ahead = (edit.clone(), key.clone(), id.clone());
    let prepare = move |tx: &Tx| {
        let content = edited(tx, &ahead.0, &ahead.1, &ahead.2)?;
        Ok((content.clone(), Prepared::new(content)?))
    };
    let ready = app.db.search(prepare).await.ok();
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let content = edited(tx, &edit, &key, &id)?;
        let article = match ready {
            Some((expected, article)) if expected == content => article,
            _ => Prepared::new(content)?,
        };
        knowledge::update(tx, admin, &key, &id, article)
    };
    once.write(lock, admin, edit, write).await
}

/// Edit a canned reply
#[utoipa::path(post, path = "/sites/{key}/canned-replies/{id}/edits", tag = "Inbox",
    params(("key" = SiteKey, Path), ("id" = CannedReplyId, Path), IdempotencyKey), responses((status = OK, body = CannedReply)))]
async fn edit_canned_reply(
    actor: Actor,
    Path((key, id)): Path<(SiteKey, CannedReplyId)>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let write = move |tx: &Tx, actor: &Actor, edit: Edit| {
        sites::get_for(tx, &actor.member, &key)?;
        let content = edit.apply(&canned::content(tx, &key, &id)?)?;
        canned::save(tx, actor, &key, Some(id), content)
    };
    once.write(lock, actor, edit, write).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditedMember {
    name: Option<String>,
    email: Option<String>,
    role: Option<Role>,
    sites: Option<Vec<SiteKey>>,
}

/// Edit a member
///
/// Admins only. It changes `name`, `email`, `role` and `sites`. A new address ends the member's password links,
/// and is mailed a new invitation if they have accepted none yet.
#[utoipa::path(post, path = "/members/{id}/edits", tag = "Members",
    params(("id" = MemberId, Path), IdempotencyKey), responses((status = OK, body = Member)))]
async fn edit_member(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<MemberId>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let sends_mail = app.smtp.is_on();
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let before = members::get(tx, &id)?;
        let EditedMember { name, email, role, sites } = edit.touched(&before)?;
        let changes = MemberChanges { name, email, role, sites, ..Default::default() };
        let member = members::update(tx, Some(admin), &id, changes)?;
        if member.email != before.email && !member.has_joined() && sends_mail {
            mail::send_password_link(tx, &id)?;
        }
        team::leave_unreachable(tx, &member, false).map(|()| member)
    };
    once.write(Lock::Team, admin, edit, write).await
}

/// Edit a model
///
/// Admins only. `key` always reads as null. An empty one removes the key.
#[utoipa::path(post, path = "/models/{id}/edits", tag = "Models",
    params(("id" = ModelId, Path), IdempotencyKey), responses((status = OK, body = Connection)))]
async fn edit_model(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<ModelId>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let changes = edit.touched_or_removed(&connections::get(tx, &id)?, &["url", "prices"])?;
        app.models.change(tx, admin, &id, changes)
    };
    once.write(Lock::Team, admin, edit, write).await
}

/// Edit a webhook
///
/// Admins only.
#[utoipa::path(post, path = "/webhooks/{id}/edits", tag = "Webhooks",
    params(("id" = WebhookId, Path), IdempotencyKey), responses((status = OK, body = Webhook)))]
async fn edit_webhook(
    Admin(admin): Admin,
    Path(id): Path<WebhookId>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        endpoints::update(tx, Some(admin), &id, edit.touched(&endpoints::get(tx, &id)?)?)
    };
    once.write(Lock::Team, admin, edit, write).await
}
