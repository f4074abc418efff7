//! A URL's `sslmode`, `sslrootcert`, `sslcert` and `sslkey`, which mean what they do in libpq, since that is what managed
//! hosts print. Only the modes that could fall back to plain text are stricter: they never do.

use std::{collections::HashMap, error::Error, net::IpAddr, sync::Arc};

use percent_encoding::percent_decode_str;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::{Config, config::Host};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::der::{Decode, Encode};

use crate::outbound::is_loopback;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

const PARAMETERS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];
const SYSTEM: &str = "system";

pub struct TlsSettings(HashMap<String, String>);

impl TlsSettings {
    /// Also returns the rest of the URL, for `tokio_postgres`, which refuses these.
    pub fn take_from(url: &str) -> (Self, String) {
        // As there, a question mark in the password starts no query.
        let host_at = url.find('@').unwrap_or(0);
        let (address, query) = url.split_at(url[host_at..].find('?').map_or(url.len(), |at| host_at + at));
        let (mut taken, mut rest) = (HashMap::new(), Vec::new());
        for pair in query.trim_start_matches('?').split('&') {
            match pair.split_once('=').filter(|(name, _)| PARAMETERS.contains(name)) {
                Some((name, value)) => {
                    taken.insert(name.to_owned(), percent_decode_str(value).decode_utf8_lossy().into_owned());
                }
                None => rest.push(pair),
            }
        }
        (Self(taken), format!("{address}?{}", rest.join("&")))
    }

    /// None for a connection in plain text.
    pub fn connector(&self, config: &Config) -> Result<Option<MakeRustlsConnect>> {
        let Some(check) = self.check(config)? else { return Ok(None) };
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let verifier = Arc::new(Verifier { check, algorithms: provider.signature_verification_algorithms });
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        let mut client = match (self.get("sslcert"), self.get("sslkey")) {
            (None, None) => builder.with_no_client_auth(),
            (Some(chain), Some(key)) => {
                let key = PrivateKeyDer::from_pem_file(key).map_err(|cause| format!("cannot read {key}: {cause}"))?;
                builder.with_client_auth_cert(certificates(chain)?, key)?
            }
            _ => return Err("sslcert and sslkey go together".into()),
        };
        client.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(Some(MakeRustlsConnect::new(client)))
    }

    fn check(&self, config: &Config) -> Result<Option<Check>> {
        let root = self.get("sslrootcert");
        let names_a_file = root.is_some() || self.get("sslcert").is_some();
        Ok(Some(match (self.get("sslmode").unwrap_or("prefer"), root) {
            ("disable", _) => return Ok(None),
            ("allow" | "prefer", _) if !names_a_file && is_this_machine(config) => return Ok(None),
            ("allow" | "prefer" | "verify-full", _) => Check::IssuerAndName(Roots::load(root.unwrap_or(SYSTEM))?),
            ("require", None) => Check::Nothing,
            // Anyone can get a certificate from an authority that the system trusts.
            ("require" | "verify-ca", None | Some(SYSTEM)) => {
                return Err("give sslmode=verify-full, or name your authority's file in sslrootcert".into());
            }
            ("require" | "verify-ca", Some(file)) => Check::Issuer(Roots::load(file)?),
            _ => return Err("sslmode must be disable, allow, prefer, require, verify-ca or verify-full".into()),
        }))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

fn is_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => is_loopback(name),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(format!("{file} holds no certificate in PEM").into()),
        Ok(found) => Ok(found),
        Err(cause) => Err(format!("cannot read {file}: {cause}").into()),
    }
}

/// What the server's certificate is checked for.
#[derive(Debug)]
enum Check {
    Nothing,
    Issuer(Roots),
    IssuerAndName(Roots),
}

#[derive(Debug)]
struct Roots {
    store: RootCertStore,
    /// A server that signed its own certificate presents one of these, and no chain leads from a root to itself.
    certificates: Vec<CertificateDer<'static>>,
}

impl Roots {
    fn load(file: &str) -> Result<Self> {
        let certificates =
            if file == SYSTEM { rustls_native_certs::load_native_certs().certs } else { certificates(file)? };
        if certificates.is_empty() {
            return Err("this system trusts no certificates. Name your authority's file in sslrootcert".into());
        }
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        Ok(Self { store, certificates })
    }
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Check::Issuer(roots) | Check::IssuerAndName(roots) = &self.check
            && !roots.certificates.contains(presented)
        {
            let parsed = ParsedCertificate::try_from(presented)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots.store, intermediates, now, self.algorithms.all)?;
        }
        if matches!(self.check, Check::IssuerAndName(_)) {
            verify_server_name(&ParsedCertificate::try_from(presented)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        presented: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, presented, signature, &self.algorithms)
    }

    /// Goes by the bare key. rustls reads no certificate of X.509 version 1, and `openssl x509 -req` makes those.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        presented: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = x509_cert::Certificate::from_der(presented)
            .and_then(|certificate| certificate.tbs_certificate.subject_public_key_info.to_der())
            .map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_the_url_is_left_as_it_was() {
        let url = "postgres://me:a?b@db/chat?sslmode=require&channel_binding=require&sslrootcert=my%20ca.pem";
        let (settings, rest) = TlsSettings::take_from(url);
        assert_eq!(rest, "postgres://me:a?b@db/chat?channel_binding=require");
        assert_eq!((settings.get("sslmode"), settings.get("sslrootcert")), (Some("require"), Some("my ca.pem")));
    }

    #[test]
    fn without_a_mode_only_this_machine_is_spoken_to_in_plain_text() {
        for (url, plain) in [
            ("postgres://localhost/chat", true),
            ("postgres://%2Frun%2Fpostgresql/chat", true),
            ("postgres://db.internal/chat", false),
            ("postgres://localhost,db.internal/chat?sslmode=prefer", false),
            ("postgres://localhost/chat?hostaddr=192.0.2.1", false),
        ] {
            let (settings, rest) = TlsSettings::take_from(url);
            assert_eq!(matches!(settings.check(&rest.parse().unwrap()), Ok(None)), plain, "{url}");
        }
    }
}
