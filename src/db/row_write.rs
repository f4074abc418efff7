/// A statement that writes one row. It comes in parts, from which PostgreSQL's driver can also make one for many rows:
/// see [`Tx::merge_row_writes`](super::Tx::merge_row_writes).
#[derive(Clone, Copy, PartialEq)]
pub enum RowWrite {
    Insert { table: &'static str, columns: &'static str, values: &'static str },
    Update { table: &'static str, set: &'static str, key: &'static str },
}

impl RowWrite {
    pub(super) fn sql(self) -> String {
        match self {
            Self::Insert { table, columns, values } => format!("INSERT INTO {table} ({columns}) VALUES ({values})"),
            Self::Update { table, set, key } => format!("UPDATE {table} SET {set} WHERE {key}"),
        }
    }
}
