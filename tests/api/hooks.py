"""Seeds the server that scripts/check-api started, and steers Schemathesis's requests to the seeded records."""

import itertools
import json
import os
from collections import defaultdict

import requests
import schemathesis
from hypothesis import strategies

URL = os.environ["CHECK_URL"]
SITE = json.loads(os.environ["CHECK_SITE"])["key"]
AUTHORIZATION = {"Authorization": f"Bearer {json.loads(os.environ['CHECK_TOKEN'])['token']}"}
# The server itself, so that no webhook leaves it.
WEBHOOK_URL = f"{URL}/healthz"
MODEL = {"provider": "openai-compatible", "model": "none", "url": WEBHOOK_URL}
CONSOLE = {"X-Pagehand-Console": "1"}
ADMIN = {"email": "admin@example.com", "password": "correct horse battery"}
SESSION = requests.post(f"{URL}/api/v1/session", json=ADMIN, headers=CONSOLE, timeout=30).cookies["pagehand_session"]
MAILBOX = {"kind": "email", "address": "help@example.com"}
SCENARIO = {"name": "Order", "messages": ["Where is my order?"], "expect": {"contains": ["order"]}}
MAIL_ACCOUNT = {"provider": "other", "user": "help@example.com", "client_id": "app", "client_secret": "hush", "scope": "mail"}
MAIL_ACCOUNT |= {"authorize_url": WEBHOOK_URL, "token_url": WEBHOOK_URL, "imap_url": "imap://127.0.0.1:1", "smtp_url": "smtp://127.0.0.1:1"}
# No token may use these, but for the first, with which a token would end this session.
NEEDS_SESSION = {"DELETE /sessions", "POST /alerts/devices", "GET /approvals", "POST /calls/{id}/approval"}
# P-256's generator, and zeros.
DEVICE_KEYS = {"p256dh": "BGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU", "auth": "A" * 22}
DEVICE = {"endpoint": WEBHOOK_URL, "keys": DEVICE_KEYS}
# Invented bodies hardly ever pass these operations' checks, so each is sent one good body first.
good_bodies = {
    "POST /alerts/devices": DEVICE,
    "POST /members": {"email": "new@example.com", "name": "New", "role": "member"},
    "POST /models": MODEL,
    "POST /session": ADMIN,
    "POST /session/totp": {"password": ADMIN["password"]},
    "POST /sites/{key}/sources": {"url": f"{URL}/readyz"},
    "POST /sites": {"name": "New", "origins": ["https://new.example.com"]},
    "POST /sites/{key}/scenario-file": [SCENARIO],
    "POST /sites/{key}/scenarios": SCENARIO,
    "POST /sites/{key}/channels": MAILBOX,
    "PUT /sites/{key}/weekly-report": {"members": [], "time_zone": "Europe/Berlin"},
}

serial = itertools.count()
schemathesis.openapi.media_type("message/rfc822", strategies.binary().map(lambda body: b"From: ann@example.com\n" + body))


def api(method, path, body=None, **options):
    response = requests.request(method, f"{URL}/api/v1{path}", json=body, headers=AUTHORIZATION, timeout=30, **options)
    assert response.ok, f"Seeding with {method} {path} failed: {response.text}"
    return response.json() if response.content else None


def conversation():
    return api("POST", f"/sites/{SITE}/runs", {"text": "Where is my order?"})["conversation"]


def joined_conversation():
    id = conversation()
    api("POST", f"/conversations/{id}/join")
    return id


def spare_site():
    return api("POST", "/sites", {"name": "Spare", "origins": ["https://shop.example.com"]})["key"]


def site(case):
    # The seeded site must stay and keep its flow, since running it is how conversations are made.
    spoils = case.operation.path.endswith("/flow/published") or case.operation.label == "DELETE /sites/{key}"
    return spare_site() if spoils else SITE


def webhook():
    # A site may have only ten.
    return api("POST", f"/sites/{spare_site()}/webhooks", {"url": WEBHOOK_URL, "events": ["call.ended"]})["id"]


def model():
    return api("POST", "/models", MODEL)["id"]


def source(case):
    return api("POST", f"/sites/{SITE}/sources", {"url": f"{WEBHOOK_URL}?{next(serial)}"})["id"]


def member():
    return api("POST", "/members", {"email": f"m{next(serial)}@example.com", "name": "M", "role": "member"})["id"]


def delivery(case):
    return api("POST", f"/webhooks/{seeded(case, 'webhooks')}/test")["id"]


def call(case):
    return api("POST", f"/conversations/{seeded(case, 'conversations')}/calls", {"name": "f", "arguments": {}})["id"]


def rating(case):
    # An invented request may have turned the question off.
    api("PUT", f"/sites/{SITE}/ratings", {"after_ai_answers": True, "after_resolving": True})
    path = f"/conversations/{seeded(case, 'conversations')}"
    api("POST", f"{path}/messages", {"text": "It is on its way."})
    api("POST", f"{path}/resolve")
    return api("GET", f"{path}/entries")["items"][-1]["rating"]["id"]


def saved_view():
    # Invented requests may have used up the member's allowance.
    views = api("GET", "/saved-views")["items"]
    return (views[-1] if len(views) >= 20 else api("POST", "/saved-views", {"name": f"v{next(serial)}", "filter": {}}))["id"]


def device(case):
    cookies = {"pagehand_session": SESSION}
    body = DEVICE | {"endpoint": f"{WEBHOOK_URL}?{next(serial)}"}
    return requests.post(f"{URL}/api/v1/alerts/devices", json=body, headers=CONSOLE, cookies=cookies, timeout=30).json()["id"]


def set_aside_mail():
    api("POST", f"/sites/{SITE}/inbound-mail", data=f"Subject: No sender {next(serial)}\n\nHello")
    return api("GET", f"/sites/{SITE}/set-aside-mail")["items"][0]["id"]


# How to make a record, by the path segment before its id.
MAKERS = {
    "articles": lambda _: api("POST", f"/sites/{SITE}/articles", {"title": "Returns", "text": "Within 30 days."})["id"],
    "attachments": lambda _: api("POST", "/attachments?name=note.txt", data=b"A note")["id"],
    "calls": call,
    "canned-replies": lambda _: api("POST", f"/sites/{SITE}/canned-replies", {"name": f"r{next(serial)}", "text": "Hi"})["id"],
    "channels": lambda _: api("POST", f"/sites/{spare_site()}/channels", MAILBOX)["id"],
    "conversations": lambda _: joined_conversation(),
    "deliveries": delivery,
    "devices": device,
    "mail-accounts": lambda _: api("POST", "/mail-accounts", MAIL_ACCOUNT | {"user": f"a{next(serial)}"})["account"]["id"],
    "members": lambda _: member(),
    "models": lambda _: model(),
    "ratings": rating,
    "runs": lambda _: api("GET", f"/conversations/{conversation()}/runs")["items"][0]["id"],
    "saved-views": lambda _: saved_view(),
    "scenario-runs": lambda _: api("POST", f"/sites/{SITE}/scenario-runs", {"scenarios": []})["id"],
    "scenarios": lambda _: api("POST", f"/sites/{SITE}/scenarios", SCENARIO)["id"],
    "set-aside-mail": lambda _: set_aside_mail(),
    "secrets": lambda _: api("PUT", f"/flows/secrets/S{next(serial)}", {"value": "v"})["name"],
    "sessions": lambda _: requests.post(f"{URL}/api/v1/session", json=ADMIN, headers=CONSOLE, timeout=30).json()["id"],
    "sites": site,
    "sources": source,
    "tags": lambda _: api("POST", f"/sites/{SITE}/tags", {"name": f"t{next(serial)}"})["id"],
    "tokens": lambda _: api("POST", "/tokens", {"name": "Spare"})["id"],
    "versions": lambda _: 1,
    "visitors": lambda _: api("GET", f"/conversations/{conversation()}")["visitor"]["id"],
    "webhooks": lambda _: webhook(),
}
records = {}
requests_made = defaultdict(itertools.count)


def seeded(case, kind):
    """Operations that write have records of their own, so one that deletes spoils nothing for the rest."""
    key = (kind, "GET" if case.operation.method == "get" else case.operation.label)
    if key not in records:
        records[key] = MAKERS[kind](case)
    return records[key]


def pin_urls(value):
    """No text is a URL without a colon."""
    if isinstance(value, dict):
        return {key: pin_urls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [pin_urls(item) for item in value]
    if isinstance(value, bytes):
        return value.replace(b":", b"").replace(b"\\", b"")
    return WEBHOOK_URL if isinstance(value, str) and ":" in value else value


def pin_model(body):
    """Without an address, a model would be asked at its provider's."""
    if not isinstance(body, dict):
        return pin_urls(body)
    if "changes" in body:
        return {**body, "changes": [{"path": ["url"], "from": WEBHOOK_URL, "to": WEBHOOK_URL}]}
    return {**body, "url": WEBHOOK_URL}


@schemathesis.hook
def before_call(context, case, kwargs):
    case.headers.update(CONSOLE)
    if case.operation.label in NEEDS_SESSION:
        case.headers.pop("Authorization", None)
        case.headers["Cookie"] = f"pagehand_session={SESSION}"
    else:
        case.headers.update(AUTHORIZATION)
    if case.method.lower() == case.operation.method and case.operation.label in good_bodies:
        case.body, case.media_type = good_bodies.pop(case.operation.label), "application/json"
    if "/webhooks" in case.operation.path or case.operation.path.startswith("/alerts"):
        case.body = pin_urls(case.body)
    if case.operation.path.startswith("/models"):
        case.body = pin_model(case.body)
    # A mail account contacts nobody until it is signed in to, which takes a state that no invented request has.
    if case.operation.path.endswith(("/sources", "/smtp", "/sso", "/channels", "/mail-accounts")):
        case.body = pin_urls(case.body)
    # One request in four keeps its invented ids, unless they are the checker's own.
    invented = next(requests_made[case.operation.label]) % 4 == 3
    if invented and not any(str(value) in OWN_IDS for value in case.path_parameters.values()):
        return
    for kind, segment in itertools.pairwise(case.operation.path.split("/")):
        if segment.startswith("{"):
            case.path_parameters[segment.strip("{}")] = seeded(case, kind)


[own_token] = api("GET", "/tokens")["items"]
OWN_IDS = {own_token["id"], own_token["member"]["id"], SITE}
