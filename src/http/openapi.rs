use axum::http::Method;
use utoipa::{
    OpenApi,
    openapi::{
        self, Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use super::{
    problem::{self, Problem},
    scopes,
};
use crate::{calls::export, protocol::*};

/// Schemas that no route's body mentions are listed here, the sockets' frames among them.
#[derive(OpenApi)]
#[openapi(
    info(title = "Pagehand"),
    servers((url = "/api/v1")),
    security(("token" = [])),
    components(schemas(
        Problem, super::sites::WidgetSetup, FromPage, ToPage, FromConsole, ToConsole, WebhookPayload, export::Format,
        FromRecorder, ToRecorder, FromWatcher, ToWatcher
    ))
)]
struct Base;

pub fn document() -> openapi::OpenApi {
    let mut document = Base::openapi().merge_from(super::api().into_openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let failure = ResponseBuilder::new()
        .description("The request failed.")
        .content(problem::MEDIA_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for (route, path) in &mut document.paths.paths {
        let operations = [
            (Method::GET, &mut path.get),
            (Method::POST, &mut path.post),
            (Method::PUT, &mut path.put),
            (Method::PATCH, &mut path.patch),
            (Method::DELETE, &mut path.delete),
        ];
        for (method, operation) in operations {
            let Some(operation) = operation else { continue };
            operation.responses.responses.insert("default".into(), failure.clone().into());
            let scope = wire_name(&scopes::needed(&method, route));
            operation.security.get_or_insert(vec![SecurityRequirement::new("token", [scope])]);
        }
    }
    document
}
