//! What outside services do, as their own documents say: object stores, PostgreSQL over TLS, and mail relays.
