//! How a call ends, and the sentence that says so to a person or a model.

use std::time::Duration;

use serde_json::Value;

use crate::{
    conversations::refusals::Refusal,
    protocol::{CallError, CallErrorCode as Code, CallStatus, FieldError, PageOutcome, limits},
};

/// Any final status but `ok`.
#[derive(Debug, Clone)]
pub struct Failure {
    pub status: CallStatus,
    pub error: CallError,
}

pub type Outcome = Result<Value, Failure>;

impl Failure {
    fn new(status: CallStatus, code: Code, message: impl Into<String>) -> Self {
        Self { status, error: CallError { code, message: message.into(), fields: Vec::new() } }
    }

    /// Only for a call that was never sent, or whose page says that it did not run it.
    pub fn refused(code: Code, message: impl Into<String>) -> Self {
        Self::new(CallStatus::Refused, code, message)
    }

    pub fn no_page() -> Self {
        Self::refused(Code::NoPage, "The visitor has no page open that this conversation can reach.")
    }

    pub fn skipped() -> Self {
        Self::refused(Code::NoPage, "It was skipped, because an earlier call timed out and the page may still be busy.")
    }

    pub fn busy() -> Self {
        Self::refused(Code::Busy, format!("The page already has {} pending calls.", limits::PENDING_CALLS_PER_PAGE))
    }

    pub fn withdrawn() -> Self {
        Self::refused(Code::UnknownFunction, "The page removed or changed the function before it could run.")
    }

    pub fn undeclared(name: &str) -> Self {
        Self::refused(Code::UnknownFunction, format!("The page has not declared a function named {name:?}."))
    }

    pub fn threw(message: &str) -> Self {
        let message = if message.trim().is_empty() { "The handler ran, and threw without a message." } else { message };
        Self::new(CallStatus::Error, Code::HandlerThrew, limits::cut(message, limits::ERROR_MESSAGE_CHARS))
    }

    pub fn declined() -> Self {
        Self::refused(Code::Declined, "The visitor declined.")
    }

    /// For a caller to whom the visitor has said no already.
    pub fn after(refusal: Refusal) -> Self {
        let message = match refusal {
            Refusal::OfPrompts => {
                "The visitor did not allow your last request, and is not asked again until they write."
            }
            Refusal::OfPage => {
                "The visitor has declined or stopped your use of their page. That holds until they write."
            }
        };
        Self::refused(Code::Declined, message)
    }

    pub fn invalid_arguments(fields: Vec<FieldError>) -> Self {
        let describe = |field: &FieldError| match field.path.as_str() {
            "" => field.message.clone(),
            path => format!("{path}: {}", field.message),
        };
        let reasons = fields.iter().map(describe).collect::<Vec<_>>().join("; ");
        let message = limits::cut(&format!("The arguments were refused. {reasons}"), limits::ERROR_MESSAGE_CHARS);
        Self { status: CallStatus::Refused, error: CallError { code: Code::InvalidArguments, message, fields } }
    }

    pub fn timeout(who: &str, waited: Duration) -> Self {
        let message = format!("{who} did not answer within {} s. The handler may have run.", waited.as_secs_f32());
        Self::new(CallStatus::Timeout, Code::Timeout, message)
    }

    pub fn request_failed(message: &str) -> Self {
        Self::new(CallStatus::Error, Code::RequestFailed, limits::cut(message, limits::ERROR_MESSAGE_CHARS))
    }

    /// A request that may have arrived got no answer that can be read.
    pub fn request_cut_off(message: &str) -> Self {
        Self { status: CallStatus::Interrupted, ..Self::request_failed(message) }
    }

    /// A page holds its results to the limit by itself.
    pub fn unless_small(result: Value) -> Outcome {
        let json = result.to_string();
        from_page(match json.len() {
            bytes if bytes > limits::RESULT_BYTES => PageOutcome::TooLarge { bytes: bytes as _ },
            _ => PageOutcome::Returned { json },
        })
    }
}

/// What can cut a call short at any stage. Its status then depends on whether the call had been released to the page.
#[derive(Clone, Copy)]
pub enum Interruption {
    PageClosed,
    ServerStopped,
    Cancelled,
}

impl Interruption {
    pub fn before_release(self) -> Failure {
        let message = match self {
            Self::PageClosed => "The visitor left that page before the function could run.",
            Self::ServerStopped => "The server restarted before the call was sent.",
            Self::Cancelled => "The call was cancelled before it was sent.",
        };
        Failure::refused(self.code(), message)
    }

    pub fn after_release(self) -> Failure {
        let what = match self {
            Self::PageClosed => "The page closed before it answered.",
            Self::ServerStopped => "The server restarted before the answer came.",
            Self::Cancelled => "The call was cancelled before the answer came.",
        };
        Failure::new(CallStatus::Interrupted, self.code(), format!("{what} The handler may have run."))
    }

    pub fn of_call(self, released: bool) -> Failure {
        if released { self.after_release() } else { self.before_release() }
    }

    fn code(self) -> Code {
        match self {
            Self::PageClosed => Code::PageClosed,
            Self::ServerStopped => Code::ServerRestarted,
            Self::Cancelled => Code::Cancelled,
        }
    }
}

pub fn from_page(outcome: PageOutcome) -> Outcome {
    let error = |code, message: String| {
        Failure::new(CallStatus::Error, code, limits::cut(&message, limits::ERROR_MESSAGE_CHARS))
    };
    let not_serializable = |cause: String| {
        error(Code::ResultNotSerializable, format!("The handler ran, but its result cannot be sent as JSON: {cause}"))
    };
    Err(match outcome {
        PageOutcome::Returned { json } => return limits::parse_json(&json).map_err(not_serializable),
        PageOutcome::NotSerializable { message } => not_serializable(message),
        PageOutcome::TooLarge { bytes } => {
            let most = limits::RESULT_BYTES;
            error(
                Code::ResultTooLarge,
                format!("The handler ran, but its result has {bytes} bytes of JSON. The limit is {most}."),
            )
        }
        PageOutcome::Threw { message } => Failure::threw(&message),
        PageOutcome::Withdrawn => Failure::withdrawn(),
    })
}
