//! The links in a mail to a visitor.

use axum::{
    Router,
    body::Bytes,
    extract::{FromRequest, RawQuery, Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware,
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};

use super::{
    attachments::serve,
    extract::{ClientAddress, Path, in_time, unreadable_body},
    sockets::text,
};
use crate::{
    accounts::sites,
    app::App,
    db::{Lock, Tx},
    deliveries::mail::{
        self,
        addresses::Mailing,
        link::{self, View},
        rating::{Form, Question},
        replies,
    },
    error::{Error, Result},
    flows,
    languages::Wording,
    protocol::{AttachmentId, Vote},
};

const PAGE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";
/// About what an entry's row and indexes take beside its text.
const ROW_BYTES: u64 = 512;

/// Scanners follow every link in a mail, so only a POST changes anything.
pub fn link_routes() -> Router<App> {
    let change = |unsubscribed| async move |app, link| change_subscription(app, link, unsubscribed).await;
    let links = Router::new()
        .route("/{link}/chat", get(show_replies).post(answer))
        .route("/{link}/rate", get(show_question).post(rate))
        .route("/{link}/files/{id}", get(download))
        .route("/{link}/site", get(return_to_site))
        .route("/{link}/unsubscribe", get(show_subscription).post(change(true)))
        .route("/{link}/resubscribe", get(show_subscription).post(change(false)))
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(middleware::map_response(explain_failure));
    Router::new().nest("/mail", links)
}

/// A person follows these links, and mail programs cut long ones. With no site known, the browser names the language.
async fn explain_failure(request: HeaderMap, response: Response) -> Response {
    let status = response.status();
    let is_page = text(response.headers(), header::CONTENT_TYPE).starts_with("text/html");
    if is_page || (!status.is_client_error() && !status.is_server_error()) {
        return response;
    }
    let wanted = text(&request, header::ACCEPT_LANGUAGE).split(',').filter_map(|range| range.split(';').next());
    let language = Wording::default().choose(wanted.take(20));
    let advice = language.say(if status.is_server_error() { "mail.linkLater" } else { "mail.linkBroken" }, &[]);
    (status, as_page(mail::notice(&language, &language.say("mail.linkFailed", &[]), &advice))).into_response()
}

fn as_page(html: String) -> Response {
    ([(header::CONTENT_SECURITY_POLICY, PAGE_POLICY), (header::REFERRER_POLICY, "no-referrer")], Html(html))
        .into_response()
}

/// A link that no longer shows the replies still leads to the site.
async fn show_replies(State(app): State<App>, Path(link): Path<String>) -> Result<Response> {
    let show = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &link)?;
        match View::of(tx, &mailing)? {
            Some(view) => view.html(tx, &mailing, None).map(as_page),
            None => Ok(Redirect::to(&link::way_back(tx, &mailing)?).into_response()),
        }
    };
    app.db.read(show).await
}

async fn answer(
    State(app): State<App>,
    Path(link): Path<String>,
    ClientAddress(address): ClientAddress,
    request: Request,
) -> Result<Response> {
    let form = read_form(&app, request).await?;
    let (words, id) = (field(&form, "text"), field(&form, "id"));

    let (services, secret, sent) = (app.clone(), link.clone(), words.clone());
    let take = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &secret)?;
        let visitor = link::lock_visitor(tx, &mailing)?;
        services.shares.frames.check(&visitor)?;
        services.shares.message_bytes.take(&(&visitor, &address), ROW_BYTES + sent.len() as u64)?;
        link::answer(tx, &mailing, sent, &id)
    };
    let Err(refusal) = app.db.write(Lock::Nothing, take).await else {
        return Ok(Redirect::to("chat#answer").into_response());
    };
    let keep_words = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &link)?;
        View::require(tx, &mailing)?.html(tx, &mailing, Some(&words))
    };
    Ok((refusal.into_response().status(), as_page(app.db.read(keep_words).await?)).into_response())
}

async fn read_form(app: &App, request: Request) -> Result<Bytes> {
    let form = in_time(Bytes::from_request(request, app)).await?;
    form.map_err(|rejection| unreadable_body(rejection.status(), &rejection.body_text()))
}

fn field(form: &[u8], name: &str) -> String {
    let value = url::form_urlencoded::parse(form).find(|(key, _)| key == name).unwrap_or_default().1;
    value.trim().replace("\r\n", "\n")
}

fn helped(form: &[u8]) -> Option<bool> {
    match &*field(form, "helped") {
        "yes" => Some(true),
        "no" => Some(false),
        _ => None,
    }
}

async fn show_question(
    State(app): State<App>,
    Path(link): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let chosen = helped(query.unwrap_or_default().as_bytes());
    question_page(&app, link, chosen.map(Form::Chosen)).await
}

async fn question_page(app: &App, link: String, form: Option<Form>) -> Result<Response> {
    let show = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &link)?;
        Question::of(tx, &mailing)?.html(tx, &mailing, form).map(as_page)
    };
    app.db.read(show).await
}

async fn rate(
    State(app): State<App>,
    Path(link): Path<String>,
    ClientAddress(address): ClientAddress,
    request: Request,
) -> Result<Response> {
    let form = read_form(&app, request).await?;
    let helped = helped(&form).ok_or_else(|| Error::invalid("`helped` must be yes or no."))?;
    let vote = Vote { helped, comment: Some(field(&form, "comment")), wants_person: field(&form, "person") == "yes" };

    let (services, secret, sent) = (app.clone(), link.clone(), vote.clone());
    let take = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &secret)?;
        let visitor = link::lock_visitor(tx, &mailing)?;
        services.shares.frames.check(&visitor)?;
        let Question { conversation, rating } = Question::of(tx, &mailing)?;
        let pay = |bytes| services.shares.message_bytes.take(&(&visitor, &address), bytes);
        flows::rate(tx, &conversation, &rating.id, sent, pay)
    };
    let Err(refusal) = app.db.write(Lock::Nothing, take).await else {
        return Ok(Redirect::to("rate").into_response());
    };
    Ok((refusal.into_response().status(), question_page(&app, link, Some(Form::Refused(vote))).await?).into_response())
}

async fn download(State(app): State<App>, Path((link, id)): Path<(String, AttachmentId)>) -> Result<Response> {
    let view = app.db.read(move |tx| View::require(tx, &Mailing::get(tx, &link)?)).await?;
    let file = view.entries.into_iter().flat_map(|entry| entry.attachments).find(|file| file.id == id);
    serve(&app, file.ok_or_else(|| Error::not_found("file"))?).await
}

async fn return_to_site(State(app): State<App>, Path(link): Path<String>) -> Result<Redirect> {
    Ok(Redirect::to(&app.db.read(move |tx| link::way_back(tx, &Mailing::get(tx, &link)?)).await?))
}

async fn show_subscription(State(app): State<App>, Path(link): Path<String>) -> Result<Response> {
    app.db.read(move |tx| subscription_page(tx, &Mailing::get(tx, &link)?)).await
}

async fn change_subscription(State(app): State<App>, Path(link): Path<String>, unsubscribed: bool) -> Result<Response> {
    let change = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &link)?;
        link::set_unsubscribed(tx, &mailing, unsubscribed)?;
        subscription_page(tx, &mailing)
    };
    app.db.write(Lock::Nothing, change).await
}

fn subscription_page(tx: &Tx, mailing: &Mailing) -> Result<Response> {
    let (site, language) = (sites::get(tx, &mailing.site)?, replies::language(tx, &mailing.site, &mailing.language)?);
    let say = |key: &str| language.say(&format!("mail.{key}"), &[("site", &site.name)]);
    let (state, action) =
        if mailing.is_unsubscribed(tx)? { ("unsubscribed", "resubscribe") } else { ("subscribed", "unsubscribe") };
    Ok(as_page(mail::page(&language, &site.name, &say(state), &say(action), action)))
}
