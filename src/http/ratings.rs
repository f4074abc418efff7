//! When a site asks for ratings, and the ratings of visitors who are reached through the API.

use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
    site_settings,
};
use crate::{
    accounts::Actor,
    app::App,
    conversations::{ratings::asking::SiteRatings, standing_for},
    db::{Lock, Tx},
    error::{Error, Result},
    flows,
    protocol::{Channel, ConversationId, Rating, RatingId, SiteKey, Vote},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_site_ratings, set_site_ratings)).routes(routes!(rate))
}

/// Get when a site asks for ratings
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/ratings", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteRatings)))]
async fn get_site_ratings(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<SiteRatings>> {
    site_settings::read(&app, key).await
}

/// Set when a site asks for ratings
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/ratings", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteRatings)))]
async fn set_site_ratings(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(ratings): Json<SiteRatings>,
) -> Result<Json<SiteRatings>> {
    site_settings::save(&app, admin, key, ratings).await
}

/// Say whether a visitor was helped
///
/// Only in a conversation that `POST /sites/{key}/runs` created. The question is the `rating` of a reply or of an entry.
#[utoipa::path(put, path = "/conversations/{id}/ratings/{rating}", tag = "Flows",
    params(("id" = ConversationId, Path), ("rating" = RatingId, Path)), responses((status = OK, body = Rating)))]
async fn rate(
    State(app): State<App>,
    actor: Actor,
    Path((id, rating)): Path<(ConversationId, RatingId)>,
    Json(vote): Json<Vote>,
) -> Result<Json<Rating>> {
    let lock = Lock::conversation(&id);
    let rate = move |tx: &Tx| {
        let conversation = standing_for(tx, &actor.member, &id)?;
        // Otherwise members could rate themselves in a real visitor's name.
        if conversation.channel != Channel::Api {
            return Err(Error::not_found("conversation that was created through the API"));
        }
        flows::rate(tx, &conversation, &rating, vote, |_| Ok(()))
    };
    app.db.write(lock, rate).await.map(Json)
}
