use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::{Actor, members, passwords},
    app::App,
    conversations::team,
    db::{Lock, Tx},
    error::Result,
    protocol::{List, Member, MemberId, Role, SiteKey},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_members, create_member)).routes(routes!(update_member, remove_member))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    /// Lists those who were removed instead, whom the audit log goes on naming.
    removed: Option<bool>,
}

/// List the team
///
/// A member sees the admins and those who share a site with them.
#[utoipa::path(get, path = "/members", tag = "Members", params(Which, Paging),
    responses((status = OK, body = List<Member>)))]
async fn list_members(
    State(app): State<App>,
    actor: Actor,
    Query(Which { removed }): Query<Which>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Member>>> {
    let viewer = actor.member;
    let mut team = app.db.read(if removed == Some(true) { members::list_removed } else { members::list }).await?;
    team.retain_mut(|member| {
        member.sites.retain(|site| viewer.has_site(site));
        [viewer.role, member.role].contains(&Role::Admin) || member.id == viewer.id || !member.sites.is_empty()
    });
    paging.cut(team, |member| member.id.to_string()).map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMember {
    email: String,
    name: String,
    role: Role,
    /// Leave it out to invite them with a password link.
    password: Option<String>,
    sites: Option<Vec<SiteKey>>,
}

/// Add a member
///
/// Admins only.
#[utoipa::path(post, path = "/members", tag = "Members", params(IdempotencyKey),
    responses((status = OK, body = Member)))]
async fn create_member(Admin(admin): Admin, once: Once, Json(body): Json<NewMember>) -> Result<Json<Value>> {
    let NewMember { email, name, role, password, sites } = body;
    // A receipt has a fast hash of the request, so the password stays out.
    let request = json!([email, name, role, sites]);
    let password = hash_if_given(password).await?;
    let new = members::NewMember { email, name, role, sites: sites.unwrap_or_default(), password };
    once.write(Lock::Team, admin, request, move |tx, admin, _| members::create(tx, Some(admin), new)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MemberChanges {
    name: Option<String>,
    role: Option<Role>,
    sites: Option<Vec<SiteKey>>,
    /// Ends the member's sessions. If they had a password, it ends their tokens too.
    password: Option<String>,
}

/// Change a member
///
/// Admins only.
#[utoipa::path(patch, path = "/members/{id}", tag = "Members",
    params(("id" = MemberId, Path)), responses((status = OK, body = Member)))]
async fn update_member(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<MemberId>,
    Json(MemberChanges { name, role, sites, password }): Json<MemberChanges>,
) -> Result<Json<Member>> {
    let password = hash_if_given(password).await?;
    let update = move |tx: &Tx| {
        let changes = members::MemberChanges { name, role, sites, password, ..Default::default() };
        let member = members::update(tx, Some(&admin), &id, changes)?;
        team::leave_unreachable(tx, &member, false)?;
        Ok(Json(member))
    };
    app.db.write(Lock::Team, update).await
}

/// Remove a member
///
/// Admins only. Ends their sessions and tokens at once. The audit log goes on naming them.
#[utoipa::path(delete, path = "/members/{id}", tag = "Members",
    params(("id" = MemberId, Path)), responses((status = NO_CONTENT)))]
async fn remove_member(State(app): State<App>, Admin(admin): Admin, Path(id): Path<MemberId>) -> Result<StatusCode> {
    app.db
        .write(Lock::Team, move |tx| team::leave_unreachable(tx, &members::remove(tx, Some(&admin), &id)?, true))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn hash_if_given(password: Option<String>) -> Result<Option<passwords::PasswordHash>> {
    let Some(password) = password else { return Ok(None) };
    passwords::hash(password).await.map(Some)
}
