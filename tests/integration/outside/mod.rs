//! What outside services do, as their own documents say: object stores, PostgreSQL over TLS, and mail relays.

mod mail;
mod postgres_tls;
mod s3;
