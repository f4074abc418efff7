//! One statement in place of many that each write a row. PostgreSQL spends more on starting and answering such a
//! statement than on its row.

use futures_util::TryStreamExt;
use tokio_postgres::{Client, types::Type};

use super::values::type_of;
use crate::db::{RowWrite, Stored};

/// Writes that are alike, down to which of their parameters are null.
pub struct Merged {
    pub write: RowWrite,
    /// The parameters of each.
    pub rows: Vec<Vec<Stored<'static>>>,
}

impl Merged {
    pub fn add_to(all: &mut Vec<Self>, write: RowWrite, row: Vec<Stored<'static>>) {
        let is_alike =
            |one: &&mut Self| one.write == write && one.rows[0].iter().map(type_of).eq(row.iter().map(type_of));
        match all.iter_mut().find(is_alike) {
            Some(merged) => merged.rows.push(row),
            None => all.push(Self { write, rows: vec![row] }),
        }
    }

    /// It is not prepared: a plan that was made while the table was small would go on reading all of it for the join.
    pub async fn run(self, client: &Client) -> Result<(), tokio_postgres::Error> {
        let (sql, arrays) = self.statement();
        client.query_typed_raw(&sql, arrays).await?.try_for_each(async |_| Ok(())).await
    }

    /// Each parameter becomes an array of its values in all the rows. A null has no type, and so stays in the text.
    fn statement(&self) -> (String, Vec<(Vec<&Stored<'static>>, Type)>) {
        const ROWS: &str = "{rows}";
        let mut sql = match self.write {
            RowWrite::Insert { table, columns, values } => {
                format!("INSERT INTO {table} ({columns}) SELECT {values} FROM {ROWS}")
            }
            RowWrite::Update { table, set, key } => format!("UPDATE {table} SET {set} FROM {ROWS} WHERE {key}"),
        };
        let (mut arrays, mut columns) = (Vec::new(), Vec::new());
        // From the last, since `?1` is also how `?12` begins.
        for (index, value) in self.rows[0].iter().enumerate().rev() {
            let (param, column) = (format!("?{}", index + 1), format!("p{}", index + 1));
            let kind = match value {
                Stored::Integer(_) => Type::INT8_ARRAY,
                Stored::Text(_) => Type::TEXT_ARRAY,
                Stored::Null => {
                    sql = sql.replace(&param, "NULL");
                    continue;
                }
            };
            sql = sql.replace(&param, &column);
            arrays.push((self.rows.iter().map(|row| &row[index]).collect(), kind));
            columns.push(format!("unnest(${}) AS {column}", arrays.len()));
        }
        (sql.replace(ROWS, &format!("(SELECT {}) AS merged", columns.join(", "))), arrays)
    }
}
