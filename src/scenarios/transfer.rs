//! Import and export. An import is whole or nothing, and a second import of one file changes nothing.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{
    content, recording,
    sheet::{self, Column},
    store::{self, SCENARIOS_PER_SITE},
};
use crate::{
    accounts::{Actor, admin_log},
    calls, conversations,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{ConversationId, Expectations, Manifest, Scenario, ScenarioContent, SiteKey},
    redaction::{Details, Disguise},
};

pub const FILE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ScenarioFormat)]
pub enum Format {
    #[default]
    Json,
    Csv,
}

/// A file whose scenarios have all been checked.
pub struct File {
    scenarios: Vec<ScenarioContent>,
    /// Those that it has, if it is a sheet.
    columns: Option<Vec<Column>>,
    notes: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ScenarioImport {
    pub items: Vec<ImportedScenario>,
    /// How the file was read, where that may be a surprise.
    pub notes: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ImportedScenario {
    pub name: String,
    pub messages: Vec<String>,
    pub expect: Expectations,
    pub change: Change,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ImportChange)]
pub enum Change {
    Added,
    /// The site has one with the same name and messages.
    Updated,
    Unchanged,
}

fn all(tx: &Tx, site: &SiteKey) -> Result<Vec<Scenario>> {
    Ok(store::list(tx, site, None, SCENARIOS_PER_SITE)?.items)
}

pub fn export(tx: &Tx, site: &SiteKey, format: Format) -> Result<Vec<u8>> {
    let scenarios = all(tx, site)?;
    match format {
        Format::Csv => sheet::write(&scenarios).map_err(Error::internal),
        Format::Json => {
            let contents: Vec<_> = scenarios.into_iter().map(Scenario::content).collect();
            serde_json::to_vec_pretty(&contents).map_err(Error::internal)
        }
    }
}

/// Checking many schemas takes a while, so this is for a blocking thread.
pub fn read(bytes: &[u8], format: Format) -> Result<File> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(Error::invalid("The file is not UTF-8 text. In a spreadsheet, save it as \"CSV UTF-8\"."));
    }
    let (placed, columns, notes) = match format {
        Format::Json => (read_json(&text)?, None, Vec::new()),
        Format::Csv => {
            let sheet::Sheet { rows, columns, notes } = sheet::read(&text, SCENARIOS_PER_SITE)?;
            (rows.into_iter().map(|(line, row)| (format!("Line {line}"), row)).collect(), Some(columns), notes)
        }
    };
    let mut scenarios = Vec::new();
    for (place, content) in placed {
        let content = content::check(content).map_err(|error| Error::invalid(format!("{place}: {error}")))?;
        if !scenarios.contains(&content) {
            scenarios.push(content);
        }
    }
    if scenarios.is_empty() {
        Err(Error::invalid("The file has no scenarios."))
    } else {
        Ok(File { scenarios, columns, notes })
    }
}

/// An array of scenarios, or just one.
fn read_json(text: &str) -> Result<Vec<(String, ScenarioContent)>> {
    let items = match serde_json::from_str(text) {
        Ok(Value::Array(items)) if items.len() > SCENARIOS_PER_SITE => {
            return Err(Error::invalid(format!("A site may have at most {SCENARIOS_PER_SITE} scenarios.")));
        }
        Ok(Value::Array(items)) => items,
        Ok(one) => vec![one],
        Err(error) => return Err(Error::invalid(format!("The file is not JSON: {error}."))),
    };
    let read = |(item, number): (Value, usize)| {
        let place = format!("Scenario {number}");
        let content =
            serde_path_to_error::deserialize(item).map_err(|error| Error::invalid(format!("{place}: {error}.")))?;
        Ok((place, content))
    };
    items.into_iter().zip(1..).map(read).collect()
}

/// Under the site's lock. Without `by`, it only says what it would do.
pub fn import(tx: &Tx, by: Option<&Actor>, site: &SiteKey, file: File) -> Result<ScenarioImport> {
    let File { scenarios, columns, mut notes } = file;
    let mut unmatched = all(tx, site)?;
    let mut count = unmatched.len();
    let is_named =
        |function: &Manifest| scenarios.iter().any(|one| names_in(&one.expect).any(|it| *it == function.name));
    let known = if columns.is_some() { calls::known_functions(tx, site, &[], is_named)? } else { Vec::new() };
    if !known.is_empty() {
        notes.push("A function that a sheet adds to a scenario returns nothing, until you give it a result.".into());
    }
    let mut items = Vec::new();
    for mut content in scenarios {
        let same = unmatched.iter().position(|saved| saved.name == content.name && saved.messages == content.messages);
        let saved = same.map(|place| unmatched.remove(place));
        if let Some((saved, columns)) = saved.as_ref().zip(columns.as_ref()) {
            content = with_columns(saved.clone().content(), content.expect, columns);
        }
        // A model cannot call, or keep from calling, what it is not offered.
        for manifest in &known {
            let is_there = content.functions.iter().any(|function| function.name == manifest.name);
            if !is_there && names_in(&content.expect).any(|name| *name == manifest.name) {
                content.functions.push(recording::unanswered(manifest, &mut Disguise::new(&Details::default())));
            }
        }
        content.conversation = match &saved {
            Some(saved) => saved.conversation.clone(),
            None => original(tx, site, &content)?,
        };
        let change = match &saved {
            None => Change::Added,
            Some(saved) if saved.clone().content() == content => Change::Unchanged,
            Some(_) => Change::Updated,
        };
        count += usize::from(change == Change::Added);
        let ScenarioContent { name, messages, expect, .. } = &content;
        items.push(ImportedScenario { name: name.clone(), messages: messages.clone(), expect: expect.clone(), change });
        match (by, saved) {
            _ if count > SCENARIOS_PER_SITE => {
                let message = format!("With these, the site would have more than its {SCENARIOS_PER_SITE} scenarios.");
                return Err(Error::invalid(message));
            }
            (Some(_), None) => drop(store::insert(tx, site, content)?),
            (Some(by), Some(saved)) if change == Change::Updated => {
                drop(store::update(tx, by, site, &saved.id, content)?)
            }
            _ => {}
        }
    }
    let added = items.iter().filter(|item| item.change == Change::Added).count();
    if by.is_some() && added > 0 {
        admin_log::record(tx, by, "scenarios.imported", json!({"site": site, "count": added}))?;
    }
    Ok(ScenarioImport { items, notes })
}

fn names_in(expect: &Expectations) -> impl Iterator<Item = &String> {
    expect.calls.iter().map(|call| &call.name).chain(&expect.never)
}

/// A copy that comes back to its own site is erased with its conversation again.
fn original(tx: &Tx, site: &SiteKey, content: &ScenarioContent) -> Result<Option<ConversationId>> {
    match content.conversation.as_ref().map(|id| conversations::standing(tx, id)) {
        Some(Ok(conversation)) => Ok((conversation.site == *site).then_some(conversation.id)),
        Some(Err(error)) if error.kind != Kind::NotFound => Err(error),
        _ => Ok(None),
    }
}

/// A sheet changes only what it has columns for.
fn with_columns(mut saved: ScenarioContent, row: Expectations, columns: &[Column]) -> ScenarioContent {
    let expect = &mut saved.expect;
    for column in columns {
        match column {
            Column::Name | Column::Question => {}
            Column::Contains => expect.contains.clone_from(&row.contains),
            Column::Excludes => expect.excludes.clone_from(&row.excludes),
            Column::Never => expect.never.clone_from(&row.never),
            Column::Articles => expect.articles.clone_from(&row.articles),
            Column::Answer | Column::Judged => expect.judged.clone_from(&row.judged),
            Column::Handoff => expect.handoff = row.handoff,
            // The arguments that a call must have are not in the sheet, and stay.
            Column::Calls => {
                let mut before = std::mem::replace(&mut expect.calls, row.calls.clone());
                for call in &mut expect.calls {
                    if let Some(place) = before.iter().position(|one| one.name == call.name) {
                        *call = before.remove(place);
                    }
                }
            }
        }
    }
    saved
}
