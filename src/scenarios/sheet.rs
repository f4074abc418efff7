//! Scenarios as a spreadsheet: a row for each, with its questions and expectations. Functions have no place in one.

use csv::{QuoteStyle, ReaderBuilder, StringRecord, Trim, WriterBuilder};

use super::proposal::name_after;
use crate::{
    calls::export::as_text,
    error::{Error, Result},
    protocol::{ExpectedCall, Scenario, ScenarioContent, limits},
};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// For a file with one column, in which a comma is part of the question.
const NO_DELIMITER: u8 = 0x1f;
/// How far down a title and notes may push the header.
const HEADER_ROWS: usize = 20;
/// Put after the file. If it does not come out as a row, a quote was left open.
const END: &str = "\u{1e}";

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Name,
    Question,
    Answer,
    Contains,
    Excludes,
    Calls,
    Never,
    Articles,
    Handoff,
    Judged,
}

/// The first heading of each is its own. Only letters count, so `Question 2` is one more question.
const HEADINGS: [(Column, &str); 10] = [
    (Column::Name, "name title scenario"),
    (Column::Question, "question questions message messages prompt input query"),
    (Column::Answer, "answer expectedanswer expected"),
    (Column::Contains, "contains mustcontain"),
    (Column::Excludes, "excludes mustnotcontain"),
    (Column::Calls, "calls call"),
    (Column::Never, "never"),
    (Column::Articles, "articles article"),
    (Column::Handoff, "handoff"),
    (Column::Judged, "judged"),
];

pub struct Sheet {
    /// Each with the line on which it begins.
    pub rows: Vec<(u64, ScenarioContent)>,
    pub columns: Vec<Column>,
    pub notes: Vec<String>,
}

fn column_of(heading: &str) -> Option<Column> {
    let letters = heading.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    HEADINGS.into_iter().find(|(_, known)| known.split(' ').any(|one| one == letters)).map(|(column, _)| column)
}

/// Zero unless one of them is for questions.
fn known_headings(row: &StringRecord) -> usize {
    let columns: Vec<_> = row.iter().filter_map(column_of).collect();
    if columns.contains(&Column::Question) { columns.len() } else { 0 }
}

fn line_of(row: &StringRecord) -> u64 {
    row.position().map_or(1, csv::Position::line)
}

/// Those that are not empty. The last is [`END`], unless a quote was left open.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    // Reading text from memory cannot fail.
    let rows = builder.from_reader(text.as_bytes()).into_records().flatten();
    // A sheet that a model wrote may still have its code fence.
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty()) && !row[0].starts_with("```")).map(|mut row| {
        // The reader places a row at the first of the blank lines before it.
        if let Some(mut position) = row.position().cloned() {
            let blank = text.as_bytes()[position.byte() as usize..].iter().take_while(|byte| **byte == b'\n').count();
            position.set_line(position.line() + blank as u64);
            row.set_position(Some(position));
        }
        row
    })
}

/// `most` is how many scenarios it may have.
pub fn read(text: &str, most: usize) -> Result<Sheet> {
    // The reader counts lines by their line feeds.
    let text = format!("{}\n{END}", text.replace("\r\n", "\n").replace('\r', "\n"));
    let headers = DELIMITERS.into_iter().flat_map(|one| rows(&text, one).take(HEADER_ROWS).map(move |row| (one, row)));
    let best = headers.filter(|(_, row)| known_headings(row) > 0).min_by_key(|(_, row)| {
        // A title may read "Questions" too.
        (std::cmp::Reverse((known_headings(row), row.len())), line_of(row))
    });
    let mut notes = Vec::new();
    let (delimiter, header, header_line) = match best {
        Some((delimiter, row)) => (if row.len() == 1 { NO_DELIMITER } else { delimiter }, row.clone(), line_of(&row)),
        None if DELIMITERS.into_iter().any(|one| is_table(&text, one)) => {
            return Err(Error::invalid(
                "No column is headed \"question\". Begin the file with a row of headings, such as: question,contains",
            ));
        }
        None => {
            notes.push("No row of headings was found, so every line is taken as a question.".to_owned());
            (NO_DELIMITER, StringRecord::from(vec!["question"]), 0)
        }
    };
    if rows(&text, delimiter).next().is_some_and(|first| line_of(&first) < header_line) {
        notes.push(format!("The headings are on line {header_line}, and what stands above them is ignored."));
    }
    let columns: Vec<_> = header.iter().map(column_of).collect();
    for heading in header.iter().filter(|heading| !heading.is_empty() && column_of(heading).is_none()).take(20) {
        notes.push(format!(
            "The column \"{}\" is not one that scenarios have, and is ignored.",
            limits::cut(heading, 60)
        ));
    }

    // Files that were joined repeat their headings.
    let is_data = |row: &StringRecord| line_of(row) > header_line && *row != header;
    let mut rows: Vec<_> = rows(&text, delimiter).filter(is_data).take(most + 2).collect();
    if rows.len() > most + 1 {
        return Err(Error::invalid(format!("The file has more than the {most} scenarios that a site may have.")));
    }
    if let Some(last) = rows.pop().filter(|last| &last[0] != END) {
        return Err(Error::invalid(format!("Line {} opens a quote that is never closed.", line_of(&last))));
    }
    let read = |row: &StringRecord| match read_row(row, &columns) {
        Ok(content) => Ok((line_of(row), content)),
        Err(fault) => Err(Error::invalid(format!("Line {}: {fault}", line_of(row)))),
    };
    let rows = rows.iter().map(read).collect::<Result<_>>()?;
    Ok(Sheet { rows, columns: columns.into_iter().flatten().collect(), notes })
}

/// Whether most of its first rows have several cells. Some questions in a plain list have a comma too.
fn is_table(text: &str, delimiter: u8) -> bool {
    let first: Vec<_> = rows(text, delimiter).filter(|row| &row[0] != END).take(HEADER_ROWS).collect();
    2 * first.iter().filter(|row| row.len() > 1).count() > first.len()
}

fn read_row(row: &StringRecord, columns: &[Option<Column>]) -> Result<ScenarioContent, String> {
    let mut content = ScenarioContent::default();
    for (place, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        let Some(column) = columns.get(place) else {
            return Err("It has more cells than there are headings. Put a text that has a comma in quotes.".into());
        };
        let cell = cell.strip_prefix('\'').filter(|rest| as_text(rest) == cell).unwrap_or(cell);
        let split = |at: &'static [char]| cell.split(at).map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned);
        let (lines, names, expect) = (split(&['\n']), split(&['\n', ',', ';']), &mut content.expect);
        match column {
            Some(Column::Name) => content.name = cell.to_owned(),
            Some(Column::Question) => content.messages.push(cell.to_owned()),
            Some(Column::Answer) => {
                expect.judged.push(format!("The answer agrees with this: {}", Vec::from_iter(lines).join(" ")))
            }
            Some(Column::Contains) => expect.contains.extend(lines),
            Some(Column::Excludes) => expect.excludes.extend(lines),
            Some(Column::Calls) => expect.calls.extend(names.map(|name| ExpectedCall { name, ..Default::default() })),
            Some(Column::Never) => expect.never.extend(names),
            Some(Column::Articles) => expect.articles.extend(lines),
            Some(Column::Judged) => expect.judged.extend(lines),
            Some(Column::Handoff) => expect.handoff = Some(yes_or_no(cell)?),
            None => {}
        }
    }
    if content.messages.is_empty() {
        return Err("It has no question. Write one, or delete the row.".into());
    }
    if content.name.is_empty() {
        content.name = name_after(&content.messages);
    }
    Ok(content)
}

fn yes_or_no(cell: &str) -> Result<bool, String> {
    match &*cell.to_lowercase() {
        "yes" | "y" | "true" | "1" => Ok(true),
        "no" | "n" | "false" | "0" => Ok(false),
        _ => Err(format!("The handoff is \"{}\". Write yes or no, or leave it empty.", limits::cut(cell, 40))),
    }
}

pub fn write(scenarios: &[Scenario]) -> csv::Result<Vec<u8>> {
    let questions = scenarios.iter().map(|scenario| scenario.messages.len()).max().unwrap_or(1);
    // Without the byte order mark, Excel reads the file in the system's legacy encoding.
    let mut writer = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::from("\u{feff}"));
    let more = (2..=questions).map(|number| format!("question {number}"));
    let rest = ["contains", "excludes", "calls", "never", "articles", "handoff", "judged"].map(String::from);
    writer.write_record(["name", "question"].map(String::from).into_iter().chain(more).chain(rest))?;
    for Scenario { name, messages, expect, .. } in scenarios {
        let messages = (0..questions).map(|place| messages.get(place).cloned().unwrap_or_default());
        let calls: Vec<_> = expect.calls.iter().map(|call| call.name.clone()).collect();
        let handoff = Vec::from_iter(expect.handoff.map(|wanted| String::from(if wanted { "yes" } else { "no" })));
        let lists =
            [&expect.contains, &expect.excludes, &calls, &expect.never, &expect.articles, &handoff, &expect.judged];
        let lists = lists.map(|list| Vec::from_iter(list.iter().map(|text| text.replace('\n', " "))).join("\n"));
        writer.write_record([name.clone()].into_iter().chain(messages).chain(lists).map(|cell| as_text(&cell)))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn summary(text: &str) -> Result<Value, String> {
        let rows = read(text, 3).map_err(|error| error.message)?.rows;
        Ok(rows.iter().map(|(_, row)| json!([row.messages, row.expect.contains, row.expect.handoff])).collect())
    }

    #[test]
    fn a_sheet_reads_the_same_however_it_was_saved() {
        let wanted = json!([[["Hi, where is it?"], ["A1", "3,5 €"], false], [["=1+1"], [], null]]);
        for text in [
            "question,contains,handoff\n\"Hi, where is it?\",\"A1\n3,5 €\",no\n'=1+1\n",
            "sep=;\r\nQuestions\r\n;;\r\n Handoff ;Question;Must contain;Owner\r\nFALSE;Hi, where is it?;\"A1\r\n3,5 €\";Jo\r\n;=1+1;;",
            "message\tcontains 1\tcontains 2\thandoff\rHi, where is it?\tA1\t3,5 €\tN\t\r\r=1+1\r",
        ] {
            assert_eq!(summary(text), Ok(wanted.clone()), "{text}");
        }
        let list = json!([[["Hi, where is it?"], [], null], [["A 5\" bowl"], [], null]]);
        for text in ["```csv\nQuestion\nHi, where is it?\nA 5\" bowl\n```", "\"Hi, where is it?\"\nA 5\" bowl\n"] {
            assert_eq!(summary(text), Ok(list.clone()), "{text}");
        }
        assert_eq!(summary("question\nMessage?\nquestion"), Ok(json!([[["Message?"], [], null]])));
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        for (text, cause) in [
            ("question,contains\nHi, where is it?,A1", "Line 2: It has more cells"),
            ("question,contains\nHi,A1\n\"Open,A2\nMore,A3", "Line 3 opens a quote"),
            ("question,handoff\n\n\nHi,maybe", "Line 4: The handoff is \"maybe\""),
            ("question,contains\n,A1", "Line 2: It has no question"),
            ("Frage;Antwort\nWo?;Hier", "No column is headed"),
            ("a\nb\nc\nd", "more than the 3 scenarios"),
        ] {
            let message = summary(text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
