//! The API's reference page, rendered from the OpenAPI document. It has no script and loads nothing from elsewhere.

use std::sync::LazyLock;

use axum::{
    Router,
    http::header,
    response::{Html, IntoResponse},
    routing::get,
};
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Map, Value, json};
use tower_http::compression::CompressionLayer;

use super::openapi;
use crate::{
    app::App,
    error::{Error, Result},
};

const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static PAGE: LazyLock<Result<String>> = LazyLock::new(|| render().map_err(Error::internal));

pub fn routes() -> Router<App> {
    let styles = async || ([(header::CONTENT_TYPE, "text/css; charset=utf-8")], include_str!("styles.css"));
    Router::new().route("/api/docs", get(page)).route("/api/docs.css", get(styles)).layer(CompressionLayer::new())
}

async fn page() -> Result<impl IntoResponse> {
    let page = PAGE.as_deref().map_err(Error::clone)?;
    Ok(([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(page)))
}

fn render() -> Result<String, Box<dyn std::error::Error>> {
    let document = serde_json::to_value(openapi::document())?;
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    // The name's ending turns escaping on.
    environment.add_template("page.html", include_str!("page.html"))?;
    let context = json!({
        "version": document["info"]["version"],
        "groups": operations_by_tag(&document),
        "schemas": in_order(&document["components"]["schemas"]),
    });
    Ok(environment.get_template("page.html")?.render(minijinja::value::Serde(context))?)
}

fn operations_by_tag(document: &Value) -> Value {
    // What most programs come for is first.
    let mut groups = Map::from_iter(["Conversations", "Calls"].map(|tag| (tag.into(), json!([]))));
    for (path, methods) in document["paths"].as_object().into_iter().flatten() {
        for (method, operation) in methods.as_object().into_iter().flatten() {
            let group = groups.entry(operation["tags"][0].as_str().unwrap_or("Other")).or_insert(json!([]));
            if let Value::Array(group) = group {
                group.push(json!([method, path, operation]));
            }
        }
    }
    in_order(&groups.into())
}

/// As pairs, because the template's maps forget their order.
fn in_order(object: &Value) -> Value {
    object.as_object().into_iter().flatten().map(|pair| json!(pair)).collect()
}
