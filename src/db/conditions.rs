use super::Param;

/// A `WHERE` clause made of the filters that are in use, so that the planner can choose an index for them.
#[derive(Clone, Default)]
pub struct Conditions<'a> {
    clauses: Vec<String>,
    pub params: Vec<&'a dyn Param>,
}

impl<'a> Conditions<'a> {
    /// Each `?` in `clause` takes the next of `params`.
    pub fn require(&mut self, clause: &str, params: &[&'a dyn Param]) {
        let mut parts = clause.split('?');
        let mut numbered = parts.next().unwrap_or_default().to_owned();
        for (part, param) in parts.zip(params) {
            self.params.push(*param);
            numbered += &format!("?{}{part}", self.params.len());
        }
        self.clauses.push(numbered);
    }

    pub fn require_if_some(&mut self, clause: &str, param: &'a Option<impl Param>) {
        if let Some(param) = param {
            self.require(clause, &[param]);
        }
    }

    pub fn require_one_of(&mut self, column: &str, values: &'a [impl Param]) {
        let params: Vec<_> = values.iter().map(|value| value as &dyn Param).collect();
        // NULL matches nothing, and keeps an empty list valid SQL.
        self.require(&format!("{column} IN ({}NULL)", "?, ".repeat(values.len())), &params);
    }

    pub fn sql(&self) -> String {
        if self.clauses.is_empty() { String::new() } else { format!("WHERE {}", self.clauses.join(" AND ")) }
    }
}
