//! A page's first frame: which site it is on, and for whom it speaks.

use crate::{
    accounts::{
        gate::{Gate, Ticket},
        visitors,
    },
    app::App,
    broker::{Notice, Topic},
    conversations::{
        current::{self, Speaker},
        indexing, visitor,
    },
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    flows::testing,
    protocol::{Channel, Hello, PROTOCOL_VERSION, Rejection, SiteKey, ToPage, User, VisitorId},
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
    let (site, origin, token, jwt) =
        (hello.site.clone(), peer.origin.clone(), hello.token.clone(), hello.user_token.clone());
    let recognize = move |tx: &Tx| {
        let (ticket, user) = Gate::of(tx, &site)?.admit(&origin, jwt.as_deref())?;
        let browser = token.map_or(Ok(None), |token| visitors::find_browser(tx, &site, &token))?;
        browser.iter().try_for_each(|browser| visitors::require_unblocked(tx, browser))?;
        let settled = browser.as_ref().map(|browser| settled_speaker(tx, &site, browser, user.as_ref()));
        Ok((settled.transpose()?.flatten(), ticket, browser, user))
    };
    let (settled, ticket, browser, user) = app.db.look_up(recognize).await?;
    match &browser {
        Some(browser) => app.throttles.frames.check(browser)?,
        None => app.throttles.new_visitors.check(&peer.address)?,
    }
    if let Some(speaker) = settled {
        return Ok((speaker, ticket, None));
    }
    let (site, lock) = (hello.site.clone(), browser.as_ref().map_or(Lock::Nothing, Lock::visitor));
    let (speaker, token) = app.db.write(lock, move |tx| enrol(tx, site, browser, user)).await?;
    Ok((speaker, ticket, token))
}

/// None if anything must be written first. Mostly nothing must, so reconnecting is cheap and works on a full disk.
fn settled_speaker(tx: &Tx, site: &SiteKey, browser: &VisitorId, user: Option<&User>) -> Result<Option<Speaker>> {
    let speaker = |visitor| Speaker { site: site.clone(), visitor, browser: browser.clone() };
    let Some(user) = user else { return Ok(Some(speaker(browser.clone()))) };
    let Some(id) = visitors::find_user(tx, site, &user.id)? else { return Ok(None) };
    let stored = visitors::get(tx, &id)?;
    let has_conversation = |visitor| current::of(tx, visitor, Channel::Widget).map(|current| current.is_some());
    let is_unchanged = stored.user.as_ref() == Some(user) && !stored.blocked && has_conversation(&id)?;
    let has_nothing_to_adopt = !has_conversation(browser)? && visitors::get(tx, browser)?.unverified.is_empty();
    Ok((is_unchanged && has_nothing_to_adopt).then(|| speaker(id)))
}

fn enrol(tx: &Tx, site: SiteKey, browser: Option<VisitorId>, user: Option<User>) -> Result<(Speaker, Option<String>)> {
    let (browser, mut token) = match browser {
        Some(browser) => (browser, None),
        None => visitors::create_browser(tx, &site).map(|(browser, token)| (browser, Some(token)))?,
    };
    let visitor = user.as_ref().map_or(Ok(browser.clone()), |user| visitors::save_user(tx, &site, user))?;
    visitors::require_unblocked(tx, &visitor)?;
    let speaker = Speaker { site, visitor, browser };
    if user.is_some() {
        visitors::forget_unverified(tx, &speaker.browser)?;
        indexing::index_visitor(tx, &speaker.browser)?;
        indexing::index_visitor(tx, &speaker.visitor)?;
    }
    if user.is_some() && visitor::adopt(tx, &speaker)? {
        token = Some(visitors::replace_token(tx, &speaker.browser)?);
        let revoked = Notice::Revoked { browser: Some(speaker.browser.clone()), code: Rejection::TokenReplaced };
        tx.publish(Topic::Visitor(speaker.browser.clone()), revoked);
    }
    Ok((speaker, token))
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
