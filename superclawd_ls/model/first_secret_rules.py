"""The rules for secrets of release 0.1.0, which still apply.

Its pins hold hashes of code as these rules redact it, so they must not change. Add new forms in
`secret_rules.py`.
"""

import re

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.secret_rules import NAMED_KEY_HINT, SecretRule

_TOKENS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}",  # GitLab
    r"xox[abeprs]-[A-Za-z0-9-]{10,}|xapp-\d-[A-Za-z0-9-]{10,}",  # Slack
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",  # Stripe
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}",  # model providers
    r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}|do[opr]_v1_[a-f0-9]{40,}|shp(?:at|ss|ca)_[a-f0-9]{32}",
    r"hv[sb]\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}",  # Vault, age
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",  # JSON Web Tokens
)
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])pwd|secret|token|credentials?"
    r"|(?:api|access|account|private|secret|signing|encryption)[_ -]?key(?:_base)?)"
)
_PEM_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_SECRET_NAME_HINTS = f"pass pwd secret token credent {NAMED_KEY_HINT}"


def _rule(hints: str, pattern: str, *, is_certain: bool = True) -> SecretRule:
    """`is_certain` is false if it also matches prose and code, so the value has to look secret."""

    def accepts(value: str) -> bool:
        return not _DUMMY_VALUE.match(value) and (is_certain or _looks_secret(value))

    return SecretRule(tuple(hints.split()) or ("",), pattern, accepts)


FIRST_RULES = (
    # A block with no end line loses its Base64 body, and not the prose after it.
    _rule(
        "-----",
        rf"(?P<secret>-----BEGIN {_PEM_LABEL}"
        rf"(?:(?:(?!-----)[\s\S]){{0,16000}}+-----END {_PEM_LABEL}"
        r"|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,})+))",
    ),
    _rule("", rf"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))(?P<secret>{'|'.join(_TOKENS)})"),
    _rule("slack", r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    _rule("://", r"://[^\s:/@]{0,200}:(?P<secret>[^\s/]{1,200})@"),
    _rule(
        "author",
        r"(?i)\bauthorization[\"']?\s*[:=]\s*[\"']?basic\s+(?P<secret>[A-Za-z0-9+/]{8,}=*)",
    ),
    _rule(
        "pass",
        r"(?i)pass(?:word|wd|phrase)[\"']?[ \t]*[:=][ \t]*([\"'])(?P<secret>[^\s\"']{4,200})\1",
    ),
    # As in .env files.
    _rule(
        "pass secret", r"(?:PASS(?:WORD|WD|PHRASE)|SECRET)=(?P<secret>[A-Za-z0-9]{6,200})(?=\s|$)"
    ),
    _rule("bearer", r"(?i)\bbearer\s+(?P<secret>[\w.~+/-]{16,}=*)", is_certain=False),
    _rule(
        _SECRET_NAME_HINTS,
        rf"(?i)--[a-z-]{{0,30}}(?=[acepst]){_SECRET_NAME}"
        rf"[ \t]+[\"']?(?P<secret>[\w.~+/=!@-]{{8,500}})",
        is_certain=False,
    ),
    _rule(
        _SECRET_NAME_HINTS,
        rf"(?i){_SECRET_NAME}[\"']?[ \t]*(?::=|=>|[:=]|[ \t]is[ \t])[ \t]*[\"'`]?"
        r"(?P<secret>[^\s\"'`,;()\[\]{}<>]{6,500}+)(?![(\[{<])",
        is_certain=False,
    ),
)
_DUMMY_VALUE = lazy_pattern(r"\[REDACTED\]|\$[A-Za-z_]+$|\$?\{.*\}$|<.*>$|%\S*s$|[*.xX]+$")
# A variable, an attribute, a path or a URL points to a secret; it is not one.
_REFERENCE = lazy_pattern(
    r"[A-Za-z_]\w{0,30}(?:\.[A-Za-z_]\w{0,30})+\.?$|[~.]?/[a-z.]|\w+://|\$\w+$"
)
_PLAIN_NAME = lazy_pattern(
    r"(?i)(?:[a-z]+\d{0,3}[_-])+[a-z]*\d{0,3}\.?$|(?:sha|base|utf|[hre]s)-?\d+"
)


def _looks_secret(value: str) -> bool:
    if _REFERENCE.match(value) or _PLAIN_NAME.match(value):
        return False
    has_letter = any(character.isalpha() for character in value)
    has_digit = any(character.isdigit() for character in value)
    case_changes = len(re.findall("[a-z][A-Z]", value))
    return (has_letter and has_digit) or case_changes > max(3, len(value) / 6)
