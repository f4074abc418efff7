//! One likely mistake, with its fix.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Finding {
    pub(super) code: FindingCode,
    /// The function's name, or the origin, secret or variable that it is about. Empty if there is none.
    subject: String,
    /// The id of the node that it concerns, in the draft or, if `in_draft` is false, in the published flow only.
    #[schema(required)]
    pub(super) node: Option<String>,
    pub(super) in_draft: bool,
    pub(super) message: String,
    pub(super) fix: String,
    /// For `normalised_name` and `no_longer_declared`: the declared name to write instead.
    #[schema(required)]
    suggestion: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum FindingCode {
    NoDescription,
    NoParameters,
    NormalisedName,
    UnknownName,
    NoLongerDeclared,
    NamesCollapse,
    CallerLeftOut,
    RefusedByPolicy,
    NothingPinned,
    NoApprover,
    MissingArgument,
    WrongArgument,
    SensitiveAfterAsk,
    Slow,
    Dropped,
    NoModel,
    NoArticles,
    UnknownSecret,
    AddressNotAllowed,
    OriginNotAllowed,
}

impl Finding {
    pub(super) fn new(code: FindingCode, subject: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let (subject, message, fix) = (subject.into(), message.into(), fix.into());
        Self { code, subject, node: None, in_draft: false, message, fix, suggestion: None }
    }

    pub(super) fn suggesting(self, name: &str) -> Self {
        Self { suggestion: Some(name.to_owned()), ..self }
    }
}
