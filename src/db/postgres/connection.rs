//! One connection: how it is opened, and how statements and values are put to it.

use std::{borrow::Cow, cell::RefCell, error::Error as _, net::IpAddr, time::Duration};

use postgres::{
    Client, Config, NoTls, Statement,
    config::{Host, SslMode},
    fallible_iterator::FallibleIterator,
    types::{IsNull, ToSql, Type, private::BytesMut, to_sql_checked},
};
use quick_cache::unsync::Cache;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{
    db::{
        Dialect, Param, Row,
        tx::{Columns, Driver},
        value::Stored,
    },
    error::{Error, Result},
};

/// The timeouts free the write lock from a node that freezes while it holds it. A commit must wait for the disk,
/// whatever the server's default is.
const SESSION: &str = "SET lock_timeout = '20s'; SET idle_in_transaction_session_timeout = '5s';
    SET client_min_messages = warning;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

#[derive(Clone)]
pub struct Connector {
    config: Config,
    tls: Option<MakeRustlsConnect>,
}

impl Connector {
    /// A host other than this machine needs TLS with a trusted certificate, unless the URL says `sslmode=disable`.
    pub fn new(url: &str) -> Result<Self> {
        let mut config: Config = url.parse().map_err(cannot_open)?;
        config.application_name("pagehand").connect_timeout(Duration::from_secs(5));
        config.keepalives_idle(Duration::from_secs(5)).keepalives_interval(Duration::from_secs(2));
        config.tcp_user_timeout(Duration::from_secs(15));
        let is_local = |host: &Host| match host {
            Host::Tcp(name) => name == "localhost" || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()),
            #[cfg(unix)]
            Host::Unix(_) => true,
        };
        let plain = match config.get_ssl_mode() {
            SslMode::Prefer => config.get_hosts().iter().all(is_local),
            mode => mode == SslMode::Disable,
        };
        config.ssl_mode(if plain { SslMode::Disable } else { SslMode::Require });
        let tls = (!plain).then(MakeRustlsConnect::with_native_certs).transpose();
        let tls =
            tls.map_err(|_| Error::invalid("Cannot reach PostgreSQL over TLS: this system trusts no certificates."));
        Ok(Self { config, tls: tls?.map(|(tls, _)| tls) })
    }

    /// Its connections give up on a silent host within 4 s, so that a lease is renewed in time after a failover.
    pub fn impatient(mut self) -> Self {
        self.config.keepalives_idle(Duration::from_secs(1)).keepalives_interval(Duration::from_secs(1));
        self.config.tcp_user_timeout(Duration::from_secs(4));
        self
    }

    pub fn connect(&self) -> Result<Connection, postgres::Error> {
        let mut client = match self.tls.clone() {
            Some(tls) => self.config.connect(tls),
            None => self.config.connect(NoTls),
        }?;
        client.batch_execute(SESSION)?;
        Ok(Connection { client: RefCell::new(client), statements: RefCell::new(Cache::new(256)) })
    }
}

pub struct Connection {
    client: RefCell<Client>,
    statements: RefCell<Cache<(String, Vec<Type>), Statement>>,
}

impl Connection {
    pub fn run(&self, sql: &str) -> Result<(), postgres::Error> {
        self.client.borrow_mut().batch_execute(sql)
    }

    /// The values say what the types are, since PostgreSQL would take the `?1` of `?1 = 1` for a 32-bit integer.
    fn prepare<'a>(&self, sql: &str, params: &[&'a dyn Param]) -> Result<(Statement, Vec<Stored<'a>>)> {
        let values: Vec<_> = params.iter().map(|param| Param::store(*param)).collect();
        let types = values.iter().map(|value| match value {
            Stored::Null => Type::UNKNOWN,
            Stored::Integer(_) => Type::INT8,
            Stored::Text(_) => Type::TEXT,
        });
        let key = (sql.to_owned(), types.collect::<Vec<_>>());
        if let Some(statement) = self.statements.borrow().get(&key) {
            return Ok((statement.clone(), values));
        }
        let statement = self.client.borrow_mut().prepare_typed(&sql.replace('?', "$"), &key.1).map_err(failure)?;
        self.statements.borrow_mut().insert(key, statement.clone());
        Ok((statement, values))
    }
}

impl Driver for Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        let (statement, values) = self.prepare(sql, params)?;
        let values: Vec<_> = values.iter().map(|value| value as &(dyn ToSql + Sync)).collect();
        Ok(self.client.borrow_mut().execute(&statement, &values).map_err(failure)? as usize)
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.run(sql).map_err(failure)
    }

    fn query(&self, sql: &str, params: &[&dyn Param], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let (statement, values) = self.prepare(sql, params)?;
        // Read to the end first, since `visit` may run statements of its own.
        let rows: Vec<_> =
            self.client.borrow_mut().query_raw(&statement, values).and_then(|rows| rows.collect()).map_err(failure)?;
        rows.iter().try_for_each(|row| visit(&Row(row)))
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

impl Columns for postgres::Row {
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

pub fn is_lost(cause: &postgres::Error) -> bool {
    cause.code().is_none_or(|state| matches!(&state.code()[..2], "08" | "57"))
}

pub fn failure(cause: postgres::Error) -> Error {
    // Read-only after a failover, a deadlock, out of disk or memory, a lock's timeout, or an I/O error.
    let passing = cause.code().is_some_and(|state| matches!(&state.code()[..2], "25" | "40" | "53" | "55" | "58"));
    if passing || is_lost(&cause) { unreachable(cause) } else { Error::internal(describe(&cause)) }
}

pub fn unreachable(cause: postgres::Error) -> Error {
    Error::database_unavailable(describe(&cause))
}

pub fn cannot_open(cause: postgres::Error) -> Error {
    let cause = describe(&cause);
    let advice =
        if cause.contains("TLS") { " On a network that you trust, add sslmode=disable to the URL." } else { "" };
    Error::invalid(format!("Cannot reach PostgreSQL: {cause}.{advice}"))
}

/// Leaves out the server's detail, which quotes rows.
fn describe(cause: &postgres::Error) -> String {
    match (cause.as_db_error(), cause.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{cause}: {source}"),
        (None, None) => cause.to_string(),
    }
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
