//! Pagehand as the provider's client.

use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope,
    StandardErrorResponse, SubjectIdentifier, TokenResponse, UserInfoError,
    core::{
        CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreErrorResponseType,
        CoreJsonWebKeySet, CoreProviderMetadata, CoreTokenResponse, CoreUserInfoClaims,
    },
};
use url::Url;

use super::{
    attempts::Attempt,
    claims::{self, Expected},
    transport::{Transport, failure, quoted, require_encrypted},
};
use crate::{
    accounts::{secret, sso_accounts::SsoAccount},
    error::{Error, Result},
};

pub(super) const DISCOVERY_PATH: &str = "/.well-known/openid-configuration";

type Discovered =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type Refusal = StandardErrorResponse<CoreErrorResponseType>;

pub(super) struct Client {
    transport: Transport,
    metadata: CoreProviderMetadata,
    client: Discovered,
}

impl Client {
    pub async fn discover(
        transport: Transport,
        issuer: &str,
        client_id: &str,
        secret: &str,
        redirect_url: &str,
    ) -> Result<Self> {
        let issuer = issuer.trim_end_matches('/');
        let url = Url::parse(&format!("{issuer}{DISCOVERY_PATH}"))
            .map_err(|_| Error::invalid("The issuer must be an address, such as https://id.example.com."))?;
        let metadata: CoreProviderMetadata = transport.get("OpenID configuration", &url).await?;
        let named = metadata.issuer().as_str();
        if named.contains("{tenantid}") {
            return Err(failure("This issuer stands for many organisations. Use the one with your tenant's ID in it."));
        }
        if named.trim_end_matches('/') != issuer {
            return Err(failure(format!("The provider calls itself {}. Enter that as the issuer.", quoted(named))));
        }
        require_encrypted(metadata.authorization_endpoint().url())?;

        let takes_basic = metadata
            .token_endpoint_auth_methods_supported()
            .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) = (ClientId::new(client_id.into()), ClientSecret::new(secret.into()));
        let client = CoreClient::from_provider_metadata(metadata.clone(), id, Some(secret))
            .set_redirect_uri(RedirectUrl::new(redirect_url.into()).map_err(Error::internal)?)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody });
        Ok(Self { transport, metadata, client })
    }

    /// As its tokens spell it, with or without a final slash.
    pub fn issuer(&self) -> &str {
        self.metadata.issuer().as_str()
    }

    /// Tries what can be tried with nobody signing in. A made-up code is refused in any case, but a provider that looks at
    /// the client first gives another reason if the secret is wrong.
    pub async fn check(&self) -> Result<()> {
        if self.keys().await?.keys().is_empty() {
            return Err(failure("The provider publishes no key that its tokens could be checked with."));
        }
        match self.exchange(secret::generate("check"), secret::generate("check")).await? {
            Err(refusal) if is_about_client(&refusal) => Err(explain(&refusal)),
            _ => Ok(()),
        }
    }

    pub fn authorization_url(&self, attempt: &Attempt, choose_account: bool) -> String {
        let (state, nonce) = (CsrfToken::new(attempt.state.clone()), Nonce::new(attempt.nonce()));
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(attempt.verifier()));
        let mut request = self
            .client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, move || state, move || nonce)
            .add_scope(Scope::new("email".into()))
            .set_pkce_challenge(challenge);
        if choose_account {
            // Google documents no `login`, and many others refuse `select_account`.
            let is_google = self.issuer() == claims::GOOGLE;
            request = request.add_prompt(if is_google { CoreAuthPrompt::SelectAccount } else { CoreAuthPrompt::Login });
        }
        request.url().0.into()
    }

    pub async fn account(&self, attempt: &Attempt, code: String) -> Result<SsoAccount> {
        let tokens = self.exchange(code, attempt.verifier()).await?.map_err(|refusal| explain(&refusal))?;
        let token = tokens.id_token().ok_or_else(|| failure("The provider gave no ID token."))?.to_string();
        let expected = Expected {
            keys: self.keys().await?,
            issuer: self.metadata.issuer().clone(),
            client_id: self.client.client_id().clone(),
            nonce: Nonce::new(attempt.nonce()),
        };
        let (mut account, is_complete) = claims::verify(&token, expected)?;
        if !is_complete && let Some(info) = self.user_info(&tokens, &account.subject).await? {
            // Both from one source, or one address could be taken as verified because another is.
            account.email = info.email().and_then(|email| claims::address(email));
            account.email_verified = info.email_verified() == Some(true);
        }
        Ok(account)
    }

    async fn keys(&self) -> Result<CoreJsonWebKeySet> {
        self.transport.get("set of keys", self.metadata.jwks_uri().url()).await
    }

    async fn exchange(&self, code: String, verifier: String) -> Result<Result<CoreTokenResponse, Refusal>> {
        let request = self.client.exchange_code(AuthorizationCode::new(code));
        let request = request.map_err(|_| failure("The provider has no token endpoint."))?;
        match request.set_pkce_verifier(PkceCodeVerifier::new(verifier)).request_async(&self.transport).await {
            Ok(tokens) => Ok(Ok(tokens)),
            Err(RequestTokenError::ServerResponse(refusal)) => Ok(Err(refusal)),
            Err(RequestTokenError::Request(error)) => Err(error),
            Err(_) => Err(failure("The provider's token endpoint gave an answer that cannot be read.")),
        }
    }

    /// The standard lets a provider keep the address out of the ID token, and tell it here.
    async fn user_info(&self, tokens: &CoreTokenResponse, subject: &str) -> Result<Option<CoreUserInfoClaims>> {
        let subject = Some(SubjectIdentifier::new(subject.into()));
        let Ok(request) = self.client.user_info(tokens.access_token().clone(), subject) else { return Ok(None) };
        request.request_async(&self.transport).await.map(Some).map_err(|cause| match cause {
            UserInfoError::Request(error) => error,
            cause => failure(format!("The provider did not tell the address ({}).", quoted(&cause.to_string()))),
        })
    }
}

fn is_about_client(refusal: &Refusal) -> bool {
    matches!(refusal.error(), CoreErrorResponseType::InvalidClient | CoreErrorResponseType::UnauthorizedClient)
}

fn explain(refusal: &Refusal) -> Error {
    let said = quoted(refusal.error_description().map_or(refusal.error().as_ref(), String::as_str));
    failure(match is_about_client(refusal) {
        true => format!("The provider does not accept the client ID or the client secret ({said})."),
        false => format!("The provider did not confirm the sign-in ({said})."),
    })
}
