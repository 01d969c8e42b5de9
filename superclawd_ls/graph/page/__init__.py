"""The graph as one HTML page that needs nothing else."""

import base64
import hashlib
import html
from importlib import resources
from string import Template

import msgspec

from superclawd_ls.graph.picture import Picture
from superclawd_ls.graph.table import Floats

_SCRIPTS = ("model.js", "markup.js", "labels.js", "map.js", "panel.js", "main.js")


def render(picture: Picture, points: Floats, nonce: str | None = None) -> str:
    """Return the HTML. Its Content Security Policy allows our code by `nonce`, or else by hash."""
    style = _source("style.css")
    script = '"use strict";\n' + "\n".join(map(_source, _SCRIPTS))
    shown = msgspec.structs.replace(picture, co_occurrences=[])
    data = msgspec.json.encode({"picture": shown, "points": points.round(2).ravel().tolist()})

    def allowed(source: str) -> str:
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        return f"'nonce-{nonce}'" if nonce else f"'sha256-{digest}'"

    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; "
        f"script-src {allowed(script)}; style-src {allowed(style)}"
    )
    return Template(_source("page.html")).substitute(
        policy=html.escape(policy, quote=False),
        nonce=f' nonce="{html.escape(nonce)}"' if nonce else "",
        title=html.escape(picture.title),
        style=style,
        script=script,
        data=data.decode().replace("<", "\\u003c"),  # so that no text can close the element
    )


def _source(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")
