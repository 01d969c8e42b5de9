"""Reading examples out of the docs, so that what is tested is what users copy."""

import re
from pathlib import Path

_DOCS = Path(__file__).parents[2] / "docs"


def example(page, containing):
    blocks = re.findall(r"^```\w*\n(.*?)^```", (_DOCS / page).read_text("utf-8"), re.M | re.S)
    return next(block for block in blocks if containing in block)
