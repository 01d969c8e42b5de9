"""Judging whether a value that stands where a secret could is one."""

import re

from superclawd_ls.model.lazy_pattern import lazy_pattern

_TEMPLATE = lazy_pattern(
    r"\[REDACTED\]|\$[A-Za-z_]++$|\$[A-Z_][A-Z\d_]*+(?![a-z])|\$\d$|\$env:|[$#%]?[{(]|<.*>$|\[.*\]$"
    r"|%\w++%$|%\S*s$|[*.xX…•_-]++$|!ref\b|ENC[\[(]"
)
_HOLE = lazy_pattern(r"\$[{(]|\{\w*+\}|\{\{|%[sdvq]\b|\.\.\.|…|\[REDACTED\]")
_POINTER = lazy_pattern(
    r"[&*@:!]?[A-Za-z_]\w{0,40}+(?:(?:\??\.|::|->)[A-Za-z_]\w{0,40}+)++[!?]?$"
    r"|[~.]{0,2}/[a-z.]++[/_.-]|\w++://|[A-Za-z]:\\|arn:|[a-z_-]++(?:/[a-z_.-]++)++$"
)
_CALL = lazy_pattern(r"[&*!]?[A-Za-z_$][\w.:$?]*+!?[(\[<{]")
_PIECE = lazy_pattern(r"[A-Z]?[a-z]++|[A-Z]++|\d++")
_STAND_INS = frozenset(
    """a access admin api app auth client current database db dummy empty example false field here
    hidden input key master my name new nil no none null old optional pass passphrase passwd
    password pw pwd redacted required root secret some str string text the token true undefined
    user username value yes""".split()  # noqa: SIM905
)
_PIECE_CHARS = 2.7  # words, even with a number among them, are longer on average


def is_literal(value: str) -> bool:
    """Return False for a variable, a template or a stand-in such as `your_password`."""
    if _TEMPLATE.match(value) or _HOLE.search(value):
        return False
    words = [piece.lower() for piece in _PIECE.findall(value)]
    return not (_STAND_INS.issuperset(words) or words[0] == "your")


def is_password(value: str) -> bool:
    """Return whether the value of a password field is a real password, however weak."""
    if len(value) < 4:
        return False
    if " " in value:  # a passphrase, unless it is a label or a message
        is_sentence = value[0].isupper() or not value.isascii() or value != value.strip()
        return not (is_sentence or "pass" in value.lower()) and is_literal(value)
    return is_literal(value) and (is_random(value) or not _POINTER.match(value))


def is_random(value: str) -> bool:
    """Return whether digits and cases alternate more often than they do in names."""
    pieces = _PIECE.findall(value)
    size = sum(map(len, pieces))
    if size < 6 or " " in value or not is_literal(value):
        return False
    is_mixed = any(map(str.isdigit, pieces)) and not all(map(str.isdigit, pieces))
    is_one_run = value.isalnum() and size >= 20 and len(pieces) > 5 and is_mixed
    is_choppy = size / len(pieces) < _PIECE_CHARS and (is_mixed or (size >= 12 and value.isalpha()))
    return is_one_run or is_choppy or bool(re.fullmatch(r"[\da-f]{8}-[\da-f-]{27}", value))


def is_long_and_random(value: str) -> bool:
    return len(value) >= 16 and is_random(value) and not _CALL.match(value) and "://" not in value


def is_unlike_code(value: str) -> bool:
    """Return whether an unquoted value is neither a word, a name nor an expression."""
    if len(value) < 6 or not is_password(value):
        return False
    if call := _CALL.match(value):
        return (is_random(value) and "." not in call[0]) or value[-1] in "!@#%^"
    is_name = re.fullmatch(r"[A-Za-z]++\d{0,3}+(?:[_-][A-Za-z]++\d{0,3}+)++", value)
    has_sign = re.search(r"[\d!@#%^]|\w[$&*;]\w", value) and re.search("[A-Za-z]", value)
    return is_random(value) or bool(has_sign and not is_name)


def is_password_in_prose(value: str) -> bool:
    """Return whether what merely follows the word is a password, and no option, path or name."""
    if len(value) < 8 or value.startswith("-") or not is_unlike_code(value):
        return False
    return is_random(value) or bool(re.search(r"\d", value) and not re.search("[/|_.]", value))


def is_quoted_key(value: str) -> bool:
    """Return whether a string that is assigned to a key or a token is more than a name."""
    is_run = len(value) >= 16 and value.isalnum() and (value.islower() or value.isdigit())
    return is_literal(value) and (is_run or (" " not in value and is_unlike_code(value)))
