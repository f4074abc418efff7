use std::error::Error as _;

use crate::error::Error;

/// By what the cause says, since the driver gives all that TLS can fail by as one kind of error.
const ADVICE: [(&str, &str); 5] = [
    ("does not support TLS", " On a network that you trust, add sslmode=disable to the URL."),
    ("UnknownIssuer", NAME_THE_AUTHORITY),
    ("CaUsedAsEndEntity", NAME_THE_AUTHORITY),
    ("not valid for name", " Connect by a name that it has, or check only its authority with sslmode=verify-ca."),
    ("UnsupportedCertVersion", " Issue it again with a subjectAltName, which makes it X.509 version 3."),
];
const NAME_THE_AUTHORITY: &str =
    " Add sslrootcert=FILE to the URL, with the certificate of the authority that signed it.";

fn is_lost(cause: &tokio_postgres::Error) -> bool {
    cause.code().is_none_or(|state| matches!(&state.code()[..2], "08" | "57"))
}

pub fn failure(cause: tokio_postgres::Error) -> Error {
    // Read-only after a failover, a deadlock, out of disk or memory, a lock's timeout, or an I/O error.
    let passing = cause.code().is_some_and(|state| matches!(&state.code()[..2], "25" | "40" | "53" | "55" | "58"));
    if passing || is_lost(&cause) { unreachable(cause) } else { Error::internal(describe(&cause)) }
}

pub fn unreachable(cause: tokio_postgres::Error) -> Error {
    Error::database_unavailable(describe(&cause))
}

pub fn cannot_open(cause: tokio_postgres::Error) -> Error {
    let cause = describe(&cause);
    let advice = ADVICE.iter().find(|(sign, _)| cause.contains(sign)).map_or("", |(_, advice)| advice);
    Error::invalid(format!("Cannot reach PostgreSQL: {cause}.{advice}"))
}

/// Leaves out the server's detail, which quotes rows.
fn describe(cause: &tokio_postgres::Error) -> String {
    match (cause.as_db_error(), cause.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{cause}: {source}"),
        (None, None) => cause.to_string(),
    }
}
