use axum::extract::State;
use serde_json::Value;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{IdempotencyKey, Json, Path},
    once::Once,
};
use crate::{
    accounts::Actor,
    app::App,
    conversations::{self, Standing},
    db::Lock,
    error::Result,
    flows::from_calls::{self, AddedNodes, FlowChoices, FlowPlan},
    protocol::{ConversationId, Manifest},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(plan_flow_from_calls)).routes(routes!(make_flow_from_calls))
}

async fn with_functions(app: &App, admin: &Actor, id: ConversationId) -> Result<(Standing, Vec<Manifest>)> {
    let member = admin.member.clone();
    let conversation = app.db.look_up(move |tx| conversations::standing_for(tx, &member, &id)).await?;
    let live = app.calls.functions(&conversation).await?.unwrap_or_default();
    Ok((conversation, live))
}

/// Plan a flow from a conversation's calls
///
/// Admins only. It changes nothing, and says what each of the members' calls and its values would become.
#[utoipa::path(post, path = "/conversations/{id}/flow-plan", tag = "Flows",
    params(("id" = ConversationId, Path)), responses((status = OK, body = FlowPlan)))]
async fn plan_flow_from_calls(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<ConversationId>,
    Json(choices): Json<FlowChoices>,
) -> Result<Json<FlowPlan>> {
    let (conversation, live) = with_functions(&app, &admin, id).await?;
    app.db.search(move |tx| from_calls::plan(tx, &conversation, &live, &choices)).await.map(Json)
}

/// Make a flow from a conversation's calls
///
/// Admins only. Adds the planned nodes to the site's draft, and changes nothing that it has. Answers 409
/// `draft_changed` if someone saves the draft at the same moment.
#[utoipa::path(post, path = "/conversations/{id}/flow-nodes", tag = "Flows",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = AddedNodes)))]
async fn make_flow_from_calls(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<ConversationId>,
    once: Once,
    Json(choices): Json<FlowChoices>,
) -> Result<Json<Value>> {
    let (conversation, live) = with_functions(&app, &admin, id).await?;
    let (lock, chosen) = (Lock::site(&conversation.site), choices.clone());
    let extended = app.db.search(move |tx| from_calls::extend(tx, &conversation, &live, &chosen)).await;
    // A repeat finds its own nodes in the way, so it must get the first answer before it can fail.
    once.write(lock, admin, choices, move |tx, _, _| extended?.save(tx)).await
}
