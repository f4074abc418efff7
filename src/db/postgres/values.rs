//! How values go to PostgreSQL, and come back.

use std::borrow::Cow;

use tokio_postgres::types::{IsNull, ToSql, Type, private::BytesMut, to_sql_checked};

use crate::db::{Stored, tx::Columns};

/// The values say what the types are, since PostgreSQL would take the `?1` of `?1 = 1` for a 32-bit integer.
pub fn type_of(value: &Stored) -> Type {
    match value {
        Stored::Null => Type::UNKNOWN,
        Stored::Integer(_) => Type::INT8,
        Stored::Text(_) => Type::TEXT,
    }
}

impl ToSql for Stored<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Send + Sync>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql(kind, out),
            Self::Text(text) => escape(text).to_sql(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl Columns for tokio_postgres::Row {
    fn stored(&self, column: &str) -> Option<Stored<'_>> {
        let index = self.columns().iter().position(|known| known.name() == column)?;
        let stored = match *self.columns()[index].type_() {
            Type::INT8 => self.try_get::<_, Option<i64>>(index).ok()?.map(Stored::Integer),
            Type::INT4 => self.try_get::<_, Option<i32>>(index).ok()?.map(|number| Stored::Integer(number.into())),
            _ => self.try_get::<_, Option<&str>>(index).ok()?.map(|text| Stored::Text(unescape(text))),
        };
        Some(stored.unwrap_or(Stored::Null))
    }
}

/// PostgreSQL's text cannot hold U+0000, which a visitor can type. It is stored as U+0001 and `0`.
fn escape(text: &str) -> Cow<'_, str> {
    if text.contains(['\0', '\u{1}']) {
        text.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0").into()
    } else {
        text.into()
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    if text.contains('\u{1}') { text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_comes_back_the_same(text in "[\\x00\\x0101a]{0,12}") {
            let stored = escape(&text);
            prop_assert!(!stored.contains('\0'));
            prop_assert_eq!(unescape(&stored), text.as_str());
        }
    }
}
