//! The audit log as a file.

use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    error::{Error, Result},
    protocol::{Call, wire_name},
};

#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ExportFormat)]
pub enum Format {
    Csv,
    Jsonl,
}

type Cell = fn(&Call) -> Option<String>;

const COLUMNS: &[(&str, Cell)] = &[
    ("id", |call| Some(call.id.to_string())),
    ("created_at", |call| Some(call.created_at.to_string())),
    ("site", |call| Some(call.site.to_string())),
    ("conversation", |call| Some(call.conversation.to_string())),
    ("visitor", |call| Some(call.visitor.to_string())),
    ("user", |call| call.user.as_deref().map(as_text)),
    ("caller", |call| Some(wire_name(&call.caller).into())),
    ("member_name", |call| call.member.as_ref().map(|member| as_text(&member.name))),
    ("member_email", |call| call.member.as_ref().map(|member| as_text(&member.email))),
    ("token", |call| call.token.as_ref().map(ToString::to_string)),
    ("run", |call| call.run.as_ref().map(ToString::to_string)),
    ("flow_version", |call| call.flow_version.map(|edition| i64::from(edition).to_string())),
    ("page_url", |call| call.page_url.as_deref().map(as_text)),
    ("function", |call| Some(as_text(&call.name))),
    ("arguments", |call| json(&call.arguments)),
    ("approved_by", |call| decided_by(call, true)),
    ("declined_by", |call| decided_by(call, false)),
    ("consented_at", |call| call.consented_at.map(|time| time.to_string())),
    ("status", |call| Some(wire_name(&call.status).into())),
    ("result", |call| json(&call.result)),
    ("error_code", |call| call.error.as_ref().map(|error| wire_name(&error.code).into())),
    ("error_message", |call| call.error.as_ref().map(|error| as_text(&error.message))),
    ("duration_ms", |call| call.duration_ms.map(|ms| ms.to_string())),
    ("summary", |call| call.summary.as_deref().map(as_text)),
];

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Jsonl => "application/x-ndjson",
        }
    }

    /// One stretch of the file.
    pub fn write(self, calls: &[Call], first: bool) -> Result<Vec<u8>> {
        match self {
            Self::Csv => write_csv(calls, first),
            Self::Jsonl => calls.iter().try_fold(Vec::new(), |mut lines, call| {
                serde_json::to_writer(&mut lines, call).map_err(Error::internal)?;
                lines.push(b'\n');
                Ok(lines)
            }),
        }
    }
}

fn write_csv(calls: &[Call], first: bool) -> Result<Vec<u8>> {
    let header = first.then(|| COLUMNS.iter().map(|(name, _)| *name).collect());
    csv_file(header, calls.iter().map(|call| COLUMNS.iter().map(|(_, cell)| cell(call).unwrap_or_default()).collect()))
}

/// Without a header, the rows continue a file.
pub fn csv_file(header: Option<Vec<&str>>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    // Without the byte order mark, Excel reads the file in the system's legacy encoding.
    let bytes: Vec<u8> = if header.is_some() { "\u{feff}".into() } else { Vec::new() };
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(bytes);
    header.into_iter().try_for_each(|names| writer.write_record(names)).map_err(Error::internal)?;
    rows.into_iter().try_for_each(|cells| writer.write_record(cells)).map_err(Error::internal)?;
    writer.into_inner().map_err(Error::internal)
}

fn decided_by(call: &Call, approved: bool) -> Option<String> {
    let decision = call.approval.as_ref()?.decision.as_ref()?;
    (decision.approved == approved).then(|| as_text(&decision.member.email))
}

fn json(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| as_text(&value.to_string()))
}

/// A spreadsheet runs a cell that starts like a formula, and rewrites one that starts like a number or a date.
/// A leading apostrophe stops both.
pub fn as_text(text: &str) -> String {
    let stays_text = text.starts_with(|first: char| first.is_alphabetic() || matches!(first, '{' | '[' | '"' | '_'));
    if stays_text || text.is_empty() { text.to_owned() } else { format!("'{text}") }
}
