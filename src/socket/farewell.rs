//! A page's last words, sent as a beacon. Firefox closes the socket as soon as a navigation starts, which is before a
//! handler that navigates has returned, and before the page can say goodbye.

use super::page_frames::reset;
use crate::{
    accounts::{identity, visitors},
    app::App,
    conversations::{current::Speaker, ownership::Name},
    db::Tx,
    error::{Error, Result},
    flows::testing,
    protocol::{FromPage, Hello, PageKey, PageReply, limits},
};

/// Takes `hello`, any `result`s, and `bye` or `reset`. The token and the page's id are the credential.
pub async fn hear(app: &App, frames: Vec<FromPage>) -> Result<()> {
    let mut frames = frames.into_iter();
    let Some(FromPage::Hello(hello)) = frames.next() else {
        return Err(Error::invalid("A farewell begins with hello."));
    };
    let id = hello.page.clone();
    let Some(speaker) = app.db.look_up(move |tx| recognize(tx, *hello)).await? else { return Ok(()) };
    let page = PageKey { visitor: speaker.visitor.clone(), browser: speaker.browser.clone(), id };
    let allowed = app.shares.frames.check(&speaker.visitor);
    let mut results_left = if allowed.is_ok() { limits::PENDING_CALLS_PER_PAGE } else { 0 };
    for frame in frames {
        match frame {
            FromPage::Result { call, outcome } if results_left > 0 => {
                results_left -= 1;
                app.pages.pass_on(&page, call, PageReply::Outcome(outcome));
            }
            FromPage::Bye | FromPage::Reset => {
                app.pages.close(&page);
                return if matches!(frame, FromPage::Reset) { reset(app, speaker).await } else { Ok(()) };
            }
            _ => {}
        }
    }
    allowed
}

/// Unlike a socket's hello, it creates nobody.
fn recognize(tx: &Tx, hello: Hello) -> Result<Option<Speaker>> {
    let Hello { site, test, token, user_token, claim, .. } = hello;
    if let Some(link) = test {
        return testing::speaker(tx, &site, &link).map(Some);
    }
    let Some(browser) = visitors::find_browser(tx, &site, &token.unwrap_or_default())? else { return Ok(None) };
    let user = user_token.and_then(|jwt| identity::verify_even_if_expired(tx, &site, &jwt).ok());
    let visitor = Name { user, claim, is_repeated: true }.find(tx, &site, &browser)?;
    Ok(Some(Speaker { site, visitor: visitor.unwrap_or_else(|| browser.clone()), browser }))
}
