"""The server of a small app for expense claims. The benchmark edits this text, and runs the result."""

import json
import re
import time
from html import escape
from urllib.parse import parse_qsl

NEVER = None
"""In place of an answer: the request stays open."""


def new_data():
    claims = [
        {"id": 1, "item": "Hotel", "amount": "900", "state": "Open"},
        {"id": 2, "item": "Train", "amount": "300", "state": "Open"},
    ]
    return {"claims": claims, "payments": [], "city": "Leeds", "exports": []}


def answer(method, path, body, data):
    """The status, the headers and the body."""
    for route, handler in ROUTES.items():
        if match := re.fullmatch(route, f"{method} {path}"):
            return handler(data, body, *match.groups())
    return as_json({"error": "not found"}, 404)


def as_json(value, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(value)


def as_page(html, status=200):
    head = '<!doctype html><title>Claims</title><link rel="icon" href="data:,">'
    return status, {"Content-Type": "text/html; charset=utf-8"}, head + html


def after(seconds, reply):
    time.sleep(seconds)
    return reply


def find(data, number):
    return next(claim for claim in data["claims"] if claim["id"] == int(number))


def list_claims(data, body):
    return as_json(data["claims"])


def add_claim(data, body):
    claim = {**json.loads(body), "id": len(data["claims"]) + 1, "state": "Open"}
    data["claims"].append(claim)
    return as_json(claim, 201)


def delete_claim(data, body, number):
    data["claims"].remove(find(data, number))
    return 204, {}, ""


def pay(data, body):
    total = sum(int(claim["amount"]) for claim in data["claims"])
    data["payments"].append(total)
    return as_json({"total": total}, 201)


def graphql(data, body):
    request = json.loads(body)
    if request["query"].startswith("query"):
        return as_json({"data": {"budget": 5000}})
    find(data, request["variables"]["id"])["state"] = "Approved"
    return as_json({"data": {"approve": {"state": "Approved"}}})


def profile(city, notice=""):
    field = '<label>City <input data-mark="city" name="city"></label>'
    form = f'<form method="post" action="/profile">{field} <button data-mark="save">Save profile</button></form>'
    return f'<h1>Profile</h1><p role="status">{notice}</p><p>Based in {escape(city)}</p>{form}'


def show_profile(data, body, saved):
    return as_page(profile(data["city"], "Profile saved" if saved else ""))


def save_profile(data, body):
    city = dict(parse_qsl(body)).get("city", "")
    data["city"] = city
    return 303, {"Location": "/profile?saved"}, ""


def export(data, body):
    text = "item,amount\n" + "".join(f"{claim['item']},{claim['amount']}\n" for claim in data["claims"])
    data["exports"].append(text)
    return 200, {"Content-Type": "text/csv", "Content-Disposition": 'attachment; filename="claims.csv"'}, text


ROUTES = {
    "GET /api/claims": list_claims,
    "POST /api/claims": add_claim,
    r"DELETE /api/claims/(\d+)": delete_claim,
    "POST /api/payments": pay,
    "POST /graphql": graphql,
    r"GET /profile(\?saved)?": show_profile,
    "POST /profile": save_profile,
    "GET /claims.csv": export,
    # Only changed pages use the rest.
    "GET /api/version": lambda *_: as_json({"version": 7}),
    "GET /api/events": lambda *_: NEVER,
    "POST /(?:api/track|api/heartbeat|vendor/collect)": lambda *_: (204, {}, ""),
    r"\w+ /(?:api|vendor)/down.*": lambda *_: (503, {}, "Service Unavailable"),
    "GET /vendor/chat.js": lambda *_: (200, {"Content-Type": "text/javascript"}, "window.chatSettings.open();"),
}
