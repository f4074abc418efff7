//! A page's first frame: which site it is on, and for whom it speaks.

use crate::{
    accounts::{
        gate::{Gate, Ticket},
        visitors,
    },
    app::App,
    conversations::{
        current::Speaker,
        ownership::{self, Name},
    },
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    flows::testing,
    protocol::{Hello, PROTOCOL_VERSION, Rejection, ToPage},
    shares::Address,
};

const PAGE_ID_CHARS: usize = 64;

/// What the upgrade request said.
pub struct Peer {
    pub origin: String,
    pub address: Address,
}

/// Returns who is speaking, what let them in, and the token that the page must store if it is a new one.
pub async fn admit(app: &App, peer: &Peer, hello: &Hello) -> Result<(Speaker, Ticket, Option<String>)> {
    if hello.version != PROTOCOL_VERSION {
        return Err(Error::invalid(format!(
            "This server speaks protocol version {PROTOCOL_VERSION}, not {}.",
            hello.version
        )));
    }
    if !(1..=PAGE_ID_CHARS).contains(&hello.page.0.chars().count()) {
        return Err(Error::invalid(format!("A page id has 1 to {PAGE_ID_CHARS} characters.")));
    }
    if let Some(link) = hello.test.clone() {
        let (site, origin) = (hello.site.clone(), peer.origin.clone());
        let tester = move |tx: &Tx| {
            let (ticket, _) = Gate::of(tx, &site)?.admit(&origin, None)?;
            Ok((testing::speaker(tx, &site, &link)?, ticket, None))
        };
        return app.db.look_up(tester).await;
    }
    let (site, origin, token) = (hello.site.clone(), peer.origin.clone(), hello.token.clone());
    let (jwt, claim, is_repeated) = (hello.user_token.clone(), hello.claim.clone(), hello.resumes);
    let recognize = move |tx: &Tx| {
        let (ticket, user) = Gate::of(tx, &site)?.admit(&origin, jwt.as_deref())?;
        let name = Name { user, claim, is_repeated };
        let browser = token.map_or(Ok(None), |token| visitors::find_browser(tx, &site, &token))?;
        browser.iter().try_for_each(|browser| visitors::require_unblocked(tx, browser))?;
        let known = browser.as_ref().map(|browser| ownership::recognize(tx, &site, browser, &name));
        Ok((known.transpose()?.flatten(), ticket, browser, name))
    };
    let (known, ticket, browser, name) = app.db.look_up(recognize).await?;
    browser.iter().try_for_each(|browser| app.shares.frames.check(browser))?;
    if let Some(speaker) = known {
        return Ok((speaker, ticket, None));
    }
    // A claim costs nothing to make up, and each is a visitor with shares of their own.
    if browser.is_none() || name.user.is_none() {
        app.shares.new_visitors.check(&peer.address)?;
    }
    let (site, lock) = (hello.site.clone(), browser.as_ref().map_or(Lock::Nothing, Lock::visitor));
    let (speaker, token) = app.db.write(lock, move |tx| ownership::enrol(tx, site, browser, &name)).await?;
    Ok((speaker, ticket, token))
}

pub fn rejection(error: &Error) -> ToPage {
    let code = match (error.code, error.kind) {
        ("unknown_site", _) => Rejection::UnknownSite,
        ("origin_not_allowed", _) => Rejection::OriginNotAllowed,
        ("user_token_expired", _) => Rejection::UserTokenExpired,
        ("user_token_invalid", _) => Rejection::UserTokenInvalid,
        ("test_link_expired", _) => Rejection::TestLinkExpired,
        ("blocked", _) => Rejection::Blocked,
        (_, Kind::RateLimited { .. }) => Rejection::RateLimited,
        (_, Kind::Unavailable | Kind::Internal) => Rejection::Unavailable,
        _ => Rejection::BadHello,
    };
    ToPage::Rejected { code, message: error.message.clone(), retry_in_ms: error.retry_in_ms() }
}
