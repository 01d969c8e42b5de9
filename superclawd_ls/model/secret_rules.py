"""The forms in which secrets are written. The rules of release 0.1.0 run after these."""

from collections.abc import Callable
from typing import NamedTuple

from superclawd_ls.model.secret_values import (
    is_literal,
    is_long_and_random,
    is_password,
    is_password_in_prose,
    is_quoted_key,
    is_random,
    is_unlike_code,
)


class SecretRule(NamedTuple):
    # Lower-case substrings, one of which the text must have; "" for any text.
    hints: tuple[str, ...]
    pattern: str  # its group `secret` is redacted; compiled only if a hint is found
    accepts: Callable[[str], bool]


def rule(hints: str, pattern: str, accepts: Callable[[str], bool]) -> SecretRule:
    return SecretRule(tuple(hints.split("|")), pattern, accepts)


# How services start their tokens. What follows must be long and random.
_PREFIXES = """
    A3- ABSK AKCp AQVN ATATT ATCTT CCIPAT_ CLOJARS_ EAA EZAK EZTK FLWSECK GR1348941 HRKU- LTAI NRAK-
    NRII- PMAK- access-production- access-sandbox- api_org_ bedrock-api-key- bkua_ cmVmd dapi dnkey-
    dp.ct. dp.pt. dp.sa. dp.st. dt0c01. duffel_ eyJrIjoi figd_ fio-u- fm1a_ fm1r_ fm2_ fo1_ glagent-
    glc_ glcbt- glffct- glft- glimt- gloas- glsa_ glsoat- gsk_ ico- key- lin_api_ lsv2_ nfp_ ntn_
    nvapi- ops_eyJ pat-eu1- pat-na1- pat. pcsk_ pnu_ pplx- pscale_ pul- r8_ rdme_ rubygems_ sat.
    sb_secret_ sbp_ secret_ sgp_ sha256~ shippo_ shppa_ sk_ sl. sntrys_ sntryu_ sq0atp- sq0csp- sqa_
    sqp_ squ_ tfp_ tk-us- tskey- tvly- xai- xkeysib- xoxc- xoxd- xoxe. xoxo-
""".split()  # noqa: SIM905
_PREFIX = "|".join(_PREFIXES).replace(".", r"\.")
_SHAPES = (
    r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",  # Airtable
    r"[\w.~-]{3}\dQ~[\w.~-]{31,34}",  # Microsoft Entra
    r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}",  # Terraform Cloud
    r"[a-f0-9]{32}-us\d\d?",  # Mailchimp
    r"\d{8,10}:AA[\w-]{33}",  # Telegram
    r"SK[a-f0-9]{32}",  # Twilio
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}",  # Discord
    r"\$(?:2[aby]|argon2id?|apr1|[56y])\$[\w$./+=,]{20,200}[\w/+=]",  # password hashes
)

# `(?-i:…)` finds the start of a word in camelCase, so that `dbPass` counts and `bypass` does not.
_WORD_START = r"(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))"
_SUFFIX = r"(?:[_-]?(?:base|data|value|prod|production|live|staging|test|dev|v?\d{1,2}))?"
_PASSWORD = rf"(?=p)(?:pass(?:word|wd|phrase|code)|(?<=[\w-]){_WORD_START}p(?:ass|wd?)){_SUFFIX}"
NAMED_KEY = (
    r"(?:api|access|account|app|auth|client|consumer|encryption|licen[cs]e|master|private|secret"
    r"|service|signing|subscription|write)[_ .-]?key"
)
# Stands for any `NAMED_KEY`. Most code has "key" alone, which would set off many slow rules.
NAMED_KEY_HINT = "api_key"
_KEY = rf"(?=[acemlpstw])(?:secret|token|credentials?|{NAMED_KEY}){_SUFFIX}"
_VAGUE = rf"{_WORD_START}(?:key|auth|authorization|salt|pepper|pass|pwd?|creds|psk|pat){_SUFFIX}"
_PASSWORD_HINTS = "pass|pw"
_KEY_HINTS = f"secret|token|credent|{NAMED_KEY_HINT}"
_NAME_HINTS = f"{_PASSWORD_HINTS}|{_KEY_HINTS}"
_VAGUE_HINTS = "key|auth|salt|pepper|pass|pw|creds|psk|pat"

_TYPE = r"(?:[ \t]?:[ \t]?[&\w][\w\[\]<>|?.' ]{0,30}?(?==)|[ \t]string|\[\d{0,4}\])"
_SIGN = r"(?:[:?]?={1,3}>?|!==?|[:：]|\|\|=?|\?\?|(?<=[ \t])(?:is|was|or):?(?=[ \t]))"
_GETS = rf"[\"'`\])*\\]{{0,4}}+{_TYPE}?[ \t]{{0,40}}+{_SIGN}(?:\*\*|__)?[ \t]{{0,40}}+"
_ASSIGNED = rf"[\"'`\]*\\]{{0,4}}+{_TYPE}?[ \t]{{0,40}}+(?::=|=>?|[:：])(?:\*\*|__)?[ \t]{{0,40}}+"
# A value is matched in a lookahead, so that one that is no secret can still hold one.
_QUOTED = (
    r"(?=(?:[bru@]|\[\]byte\()?\\?(?P<quote>[\"'`])"
    r"(?P<secret>(?:(?!\\?(?P=quote)).){4,500}+)\\?(?P=quote)(?!\w))"
)
# It ends at a space, a quote, the next parameter, or the punctuation that ends its clause.
_VALUE_END = r"[;&,][A-Za-z][A-Za-z_ ]{1,20}=|[.,;:)\]}*]{1,4}(?:[\s\"'`]|$)|</|\\n"
_BARE = (
    r"(?=(?P<secret>(?:[^\s\"'`;&,.:)\]}*<\\]{1,20}+"
    rf"|(?!{_VALUE_END})[^\s\"'`]){{1,50}}+))"
)
_VALUE = rf"[\"'`]?{_BARE}"
_LATER = r"\b[^\n|;&]{0,200}?[ \t]"  # further on in the same command
_NAMED = rf"(?:{_PASSWORD}|{_KEY})"

RULES = (
    rule(
        "",
        rf"(?<![\w.-])(?=\S{{24}})(?P<secret>(?:{_PREFIX})[\w+/=-]{{16,}}+(?:\.[\w+/=-]{{8,}}+)*+)",
        lambda token: len(token) >= 24 and is_random(token[-24:]) and is_random(token[:40]),
    ),
    rule("", rf"(?<![\w-])(?=\S{{24}})(?P<secret>{'|'.join(_SHAPES)})", is_random),
    # Addresses.
    rule(
        "hook",
        r"(?:/api/webhooks/\d{1,20}|hooks\.slack\.com/(?:workflows|triggers)|/webhookb2|/hooks/catch)"
        r"/(?P<secret>[\w/@-]{20,})",
        is_random,
    ),
    rule("sig", r"(?i)[?&](?:sig|x-(?:amz|goog)-signature)=(?P<secret>[\w%+/=-]{20,})", is_random),
    rule("://", r"https?://(?P<secret>[\w-]{20,200}+)(?::x-oauth-basic|:)?@", is_random),
    rule(  # digits and a slash after the colon are a port and a path
        "://",
        r"://[^\s:/@]{0,200}+:(?!\d{1,5}/|[$<{])(?P<secret>[^\s/@\"'`]{0,100}+/[^\s@\"'`]{0,100}+)@\w",
        is_literal,
    ),
    rule("@tcp(", r"\w:(?P<secret>[^\s:]{1,200})@tcp\(", is_password),
    # Headers.
    rule(
        "author",
        rf"(?i)authorization[\"'\]]{{0,2}}[ \t]?[:=,][ \t]?[\"']?"
        rf"[a-z-]{{3,12}} (?:\w{{3,5}}=)?{_VALUE}",
        is_unlike_code,
    ),
    rule(
        "sess|sid=",
        r"(?i)(?:sess(?:ion)?(?:_?id)?|\bsid)=(?P<secret>[\w%.+/=-]{16,500}+)",
        is_long_and_random,
    ),
    # Commands.
    rule(
        "curl|http|xh ",
        rf"\b(?:curl{_LATER}(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)"
        rf"|(?:https?|xh)(?= ){_LATER}-a)"
        rf"[ =]?[\"']?[^\s:\"']{{0,100}}+:(?!//){_BARE}",
        is_password,
    ),
    rule(
        "curl", rf"\bcurl{_LATER}(?:-u|--user) [\"']?(?P<secret>[\w-]{{16,200}}+):(?!\w)", is_random
    ),
    rule("mysql|mariadb|7z", rf"\b(?:mysql\w{{0,6}}|mariadb|7z){_LATER}-p{_VALUE}", is_password),
    rule(
        "sshpass|login|mongo|redis-cli|sqlcmd|ldap|zip",
        rf"\b(?:(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo\w{{0,7}}){_LATER}-p"
        rf"|redis-cli{_LATER}-a|(?:sqlcmd|zip|unzip){_LATER}-P|ldap\w{{3,6}}{_LATER}-w) {_VALUE}",
        is_password,
    ),
    rule("pass:", rf"-pass(?:in|out|word)? [\"']?pass:{_BARE}", is_password),
    rule(
        "-stdin",
        r"echo [\"']?(?P<secret>[^\s\"']{4,200}+)[\"']? ?\|.{0,200}?--password-stdin",
        is_password,
    ),
    rule("securestring", rf"(?i)ConvertTo-SecureString (?:-String )?{_QUOTED}", is_password),
    rule(
        "identified|password",
        rf"(?:(?i:identified (?:with \w{{1,40}} )?by|with password)|PASSWORD) (?!`){_QUOTED}",
        is_password,
    ),
    # A name and its value.
    rule(_PASSWORD_HINTS, rf"(?i){_PASSWORD}{_ASSIGNED}(?!`){_QUOTED}", is_password),
    rule(
        f"{_PASSWORD_HINTS}|secret",
        rf"(?:PASS(?:WORD|WD|PHRASE)|_PASS|_PWD?|SECRET)"
        rf"(?:=|(?<!T): (?=\S{{6,200}}+(?:\n|$))){_BARE}",
        is_password,
    ),
    rule(_NAME_HINTS, rf"(?i){_NAMED}{_GETS}{_QUOTED}", is_quoted_key),
    rule(_PASSWORD_HINTS, rf"(?i){_PASSWORD}{_GETS}{_BARE}", is_unlike_code),
    rule(
        _KEY_HINTS,
        rf"(?i){_KEY}{_GETS}{_BARE}",
        lambda value: len(value) >= 8 and is_random(value) and is_unlike_code(value),
    ),
    rule(_VAGUE_HINTS, rf"(?i)(?=[kaspc]){_VAGUE}{_GETS}{_VALUE}", is_long_and_random),
    rule("pass|pw", rf"(?i)\b(?:pass|pwd?){_ASSIGNED}{_QUOTED}", is_quoted_key),
    # As arguments: `define("DB_PASSWORD", "…")`, `setApiKey("…")`, `auth=("user", "…")`.
    rule(_NAME_HINTS, rf"(?i){_NAMED}(?:[\"'],[ \t]?|\(){_QUOTED}", is_quoted_key),
    rule(
        "auth|login|credential",
        rf"(?i)(?:auth|login|credentials?) ?=? ?\([\"'][^\"'\n]{{1,80}}+[\"'], ?{_QUOTED}",
        is_quoted_key,
    ),
    # With only space between: Dockerfiles, .netrc, options and tables.
    rule(
        _PASSWORD_HINTS,
        rf"(?i)(?:{_PASSWORD}|requirepass|-storepass|-keypass)[`*]{{0,2}}+[ \t|]{{1,20}}+{_VALUE}",
        is_password_in_prose,
    ),
    rule(_KEY_HINTS, rf"(?i){_KEY}[`*]{{0,2}}+[ \t|]{{1,20}}+{_VALUE}", is_long_and_random),
    rule(  # "the password for staging is …"
        _NAME_HINTS,
        rf"(?i){_NAMED} (?:for|of|on|to|in) [\w .@'-]{{1,40}}?(?: is:?|:) {_VALUE}",
        lambda value: is_unlike_code(value) and (len(value) < 16 or is_random(value)),
    ),
    # XML, and a name with its value in the next field, as in Kubernetes.
    rule(_PASSWORD_HINTS, rf"(?i){_PASSWORD}\"?>(?P<secret>[^\s<]{{4,500}}+)</", is_password),
    rule(_KEY_HINTS, rf"(?i){_KEY}\"?>(?P<secret>[^\s<]{{4,500}}+)</", is_quoted_key),
    rule(
        _PASSWORD_HINTS,
        rf"(?i){_PASSWORD}[\"']?,?\s{{1,60}}+[\"']?value[\"']? ?[:=] ?{_VALUE}",
        is_password,
    ),
    rule(
        f"{_KEY_HINTS}|_key",
        rf"(?i)(?:{_KEY}|_key)[\"']?,?\s{{1,60}}+[\"']?value[\"']? ?[:=] ?{_VALUE}",
        is_quoted_key,
    ),
    rule(
        "kind: secret",
        r"(?m)^ {2,8}(?!name:|namespace:)[\w.-]{1,100}+: (?P<secret>(?:[A-Za-z0-9+/]{4})++"
        r"(?:[A-Za-z0-9+/]{2,3}==?)?)$",
        lambda value: value.endswith("=") or is_random(value),
    ),
)
