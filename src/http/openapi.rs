use utoipa::{
    OpenApi,
    openapi::{
        self, Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::problem::{self, Problem};
use crate::{calls::export, protocol::*};

/// Schemas that no route's body mentions are listed here, the sockets' frames among them.
#[derive(OpenApi)]
#[openapi(
    info(title = "Pagehand"),
    servers((url = "/api/v1")),
    security(("token" = [])),
    components(schemas(Problem, super::sites::WidgetSetup, FromPage, ToPage, FromConsole, ToConsole, export::Format))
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
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), failure.clone().into());
        }
    }
    document
}
