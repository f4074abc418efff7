//! Against a PostgreSQL that takes nothing but TLS, with certificates that `openssl` makes as its manual shows.

use std::{path::Path, process::Command, sync::Arc};

use tempfile::TempDir;

use crate::support::{services::Postgres, *};

const NEW_KEY: &str = "req -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";

struct Authority(Place);

impl Authority {
    fn new() -> Self {
        let authority = Self(Place { folder: Arc::new(TempDir::new().unwrap()), database: String::new() });
        for name in ["ca", "stranger"] {
            authority.openssl(&format!("{NEW_KEY} -x509 -subj /CN={name} -keyout {name}.key -out {name}.crt"));
        }
        authority
    }

    fn openssl(&self, arguments: &str) {
        let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(self.folder()).output();
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    }

    fn sign(&self, file: &str, subject: &str, extensions: &str) {
        self.openssl(&format!("{NEW_KEY} -subj /CN={subject} -keyout {file}.key -out {file}.csr {extensions}"));
        self.openssl(&format!(
            "x509 -req -in {file}.csr -CA ca.crt -CAkey ca.key -copy_extensions copy -out {file}.crt"
        ));
    }

    fn folder(&self) -> &Path {
        self.0.folder.path()
    }

    /// Runs a command with each URL. It must work if no advice is given, and otherwise fail with that advice.
    async fn try_each(&self, postgres: &str, cases: &[(&str, &str, Option<&str>)]) {
        for (host, query, advice) in cases {
            let mut command = self.0.command();
            command.env("PAGEHAND_DATABASE", format!("{}?{query}", postgres.replace("127.0.0.1", host)));
            // The system trusts an authority, but not this one.
            let output = command.env("SSL_CERT_FILE", "stranger.crt").args(["site", "list"]).output().await.unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.success(), advice.is_none(), "{host} with {query}: {said}");
            assert!(said.contains(advice.unwrap_or_default()), "{host} with {query}: {said}");
            assert!(!said.contains("add sslmode=disable"), "{host} with {query}: {said}");
        }
    }
}

#[tokio::test]
async fn each_sslmode_checks_what_libpq_checks() {
    let (authority, mut postgres) = (Authority::new(), Postgres::start());
    authority.sign("server", "localhost", "-addext subjectAltName=DNS:localhost");
    let url = postgres.create_database();
    postgres.require_tls(authority.folder(), "trust");
    let cases = [
        ("127.0.0.1", "sslmode=require", None),
        ("127.0.0.1", "sslmode=require&sslrootcert=ca.crt", None),
        ("127.0.0.1", "sslmode=require&sslrootcert=stranger.crt", Some("sslrootcert=FILE")),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=ca.crt", None),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=stranger.crt", Some("sslrootcert=FILE")),
        ("127.0.0.1", "sslmode=verify-ca", Some("name your authority's file")),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=ca.crt", Some("sslmode=verify-ca")),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.crt", None),
        ("localhost", "sslrootcert=ca.crt", None),
        ("localhost", "sslmode=verify-full", Some("sslrootcert=FILE")),
        ("localhost", "sslrootcert=system", Some("sslrootcert=FILE")),
        ("localhost", "sslmode=require&sslrootcert=system", Some("sslmode=verify-full")),
        ("localhost", "sslmode=verify-full&sslrootcert=missing.crt", Some("cannot read missing.crt")),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.key", Some("holds no certificate")),
        ("localhost", "sslmode=yes", Some("sslmode must be")),
        ("localhost", "sslmode=disable", Some("no encryption")),
    ];
    authority.try_each(&url, &cases).await;

    let root = authority.folder().join("ca.crt");
    let url = format!("{}?sslmode=verify-full&sslrootcert={}", url.replace("127.0.0.1", "localhost"), root.display());
    let server = Server::start_on(&url, &[]).await;
    server.visitor(json!([])).await;
    assert_eq!(server.admin.items("/conversations").await.len(), 1);
}

#[tokio::test]
async fn self_signed_bare_and_client_certificates_work() {
    let (authority, mut postgres) = (Authority::new(), Postgres::start());
    let url = postgres.create_database();
    let names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost";
    authority.openssl(&format!("{NEW_KEY} -x509 {names} -keyout server.key -out server.crt"));
    postgres.require_tls(authority.folder(), "trust");
    let cases = [
        ("localhost", "sslmode=require", None),
        ("localhost", "sslmode=verify-full&sslrootcert=server.crt", None),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.crt", Some("sslrootcert=FILE")),
    ];
    authority.try_each(&url, &cases).await;

    authority.sign("server", "localhost", "");
    authority.sign("client", "pagehand", "-addext extendedKeyUsage=clientAuth");
    postgres.require_tls(authority.folder(), "cert");
    let cases = [
        ("localhost", "sslmode=require&sslcert=client.crt&sslkey=client.key", None),
        ("localhost", "sslmode=require", Some("client certificate")),
    ];
    authority.try_each(&url, &cases).await;
}

#[tokio::test]
async fn require_never_falls_back_to_plain_text() {
    let postgres = Postgres::start();
    let database = format!("{}?sslmode=require", postgres.create_database());
    let place = Place { folder: Arc::new(TempDir::new().unwrap()), database };
    let output = place.command().args(["site", "list"]).output().await.unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("does not support TLS"));
}
