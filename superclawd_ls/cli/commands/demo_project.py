"""The made-up project that the demo shows."""

from typing import Any

PATH = "src/auth.py"

CODE = """\
import time


def is_valid(token):
    return token.expires_at - 30 > time.time()


def refresh(session):
    with session.lock:
        session.token = session.provider.renew(session.token)
"""

REFACTORED_CODE = """\
import time


def renew_token(session):
    with session.lock:
        session.token = session.provider.renew(session.token)


def is_valid(token):
    return token.expires_at > time.time()
"""

MISTAKEN_PATH = "src/cart.py"

MISTAKEN_CODE = """\
def total(cart):
    # Not float(cart.sum): this comment is no match.
    return float(cart.sum) + cart.shipping
"""

HOVERED = "return token"
QUERY = "expired auth"
GUARD = {
    "on": "code",
    "pattern": "float($PRICE)",
    "language": "python",
    "level": "block",
    "bad": "float(price)",
    "fix": "cents($PRICE)",
}


def _lines(first: int, last: int) -> dict[str, Any]:
    return {"start": {"line": first - 1, "character": 0}, "end": {"line": last, "character": 0}}


LESSONS: list[dict[str, Any]] = [
    {
        "title": "Keep the 30-second margin",
        "text": "Sessions reject past-expiry tokens early, as the provider's clock runs fast.",
        "kind": "gotcha",
        "range": _lines(4, 5),
    },
    {
        "text": "Renew under the lock: a second renewal logs the user out",
        "origin": "human",
        "range": _lines(8, 10),
    },
    {
        "text": "Prices are stored in cents, never as floats.",
        "kind": "convention",
        "origin": "human",
        "guard": GUARD,
    },
    {"text": "Run the browser tests with `make e2e`.", "kind": "command"},
]
