"""Telling prose from code without a parser: documents by their suffix, comments by their start."""

# For both `re` and RE2. A lone `*` continues a block comment, while `*args` is code.
COMMENT_LINE = r"^\s*(?:[#*](?:\s|$)|//|/\*|--\s|<!--)"

_DOCUMENT_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc")


def is_document(path: str) -> bool:
    """Return whether a file is prose. A `.txt` need not be, as `requirements.txt` shows."""
    return path.lower().endswith(_DOCUMENT_SUFFIXES)
