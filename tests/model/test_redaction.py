"""What counts as a secret."""

import string

import pytest
from hypothesis import given, strategies as st

from superclawd_ls.model.redaction import PLACEHOLDER, redact
from support.secrets import github_token, noise, pem_block

# Each form, and the part of it that must go.
SECRETS = {
    "aws id": ("key AKIA{} here", noise(16, string.ascii_uppercase + "234567")),
    "aws secret": ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
    "github": ("use {}.", github_token()),
    "gitlab": ("glpat-{}", noise(20)),
    "slack": ("xoxb-{}", "1234567890-" + noise(24)),
    "slack hook": ("https://hooks.slack.com/services/{}", "T0000/B0000/" + noise(24)),
    "stripe": ("sk_live_{}", noise(24)),
    "model provider": ("sk-proj-{}", noise(48)),
    "google": ("?key=AIza{}", noise(35)),
    "azure": ("AccountName=shop;AccountKey={};", noise(86) + "=="),
    "npm": ("//registry/:_authToken=npm_{}", noise(36)),
    "jwt": ("eyJ{}", f"{noise(17)}.eyJ{noise(30)}.{noise(43)}"),
    "bearer": ("curl -H 'Authorization: Bearer {}'", noise(32)),
    "basic": ("Authorization: Basic {}", noise(23) + "="),
    "url": ("postgres://app:{}@db/x", "pw"),
    "url without a user": ("redis://:{}@cache:6379", "hunter2"),
    "url with an at sign": ("mysql://app:{}@db/x", "p@ssw0rd"),
    "env file": ("DB_PASSWORD={}", "c0rrect!horse"),
    "env file, only letters": ("DB_PASSWORD={}", "correcthorsebattery"),
    "key base": ("SECRET_KEY_BASE={}", noise(64, "0123456789abcdef")),
    "json": ('{{"client_secret": "{}"}}', noise(30)),
    "quoted password": ("password = '{}'", "swordfish"),
    "option": ("mysql --password={} shop", "s3cr3tpw"),
    "option with a space": ("deploy --token {} now", noise(28)),
    "prose": ("The admin password is {}", "Tr0ub4dor"),
    "after Chinese": ("令牌是{}", github_token()),
    "after an escaped line break": ("first\\n{}", github_token()),
}
ORDINARY = [
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "The tenant is 123e4567-e89b-12d3-a456-426614174000",
    "image@sha256:" + noise(64, "0123456789abcdef"),
    "The token is refreshed every 15 minutes",
    "The password is hashed with bcrypt",
    "The token is base64-encoded",
    "token = session.provider.renew(session.token)",
    "password = os.environ['DB_PASSWORD']",
    "password: str",
    "max_tokens=4096",
    "api_key=settings.API_KEY",
    "API_KEY=$OPENAI_API_KEY",
    "DB_PASSWORD=${DB_PASSWORD}",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "Pass --token before the subcommand",
    "postgres://app:${PASSWORD}@db/x and postgres://app:<password>@db/x",
    "git@example.com:acme/shop.git and http://localhost:3000/@me",
    "task-management-for-the-whole-organisation uses sk-learn",
    "Send a Bearer token in the header",
]


@pytest.mark.parametrize(("form", "secret"), SECRETS.values(), ids=SECRETS)
def test_a_secret_goes(form, secret):
    text, secrets = redact(form.format(secret))
    assert secrets == 1
    assert secret[-8:] not in text
    assert redact(text) == (text, 0)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_notes_survive(text):
    assert redact(text) == (text, 0)


def test_a_key_block_goes_whole_even_when_cut_short():
    block = pem_block(noise(64))
    assert redact(f"Before\n{block}\nAfter").text == f"Before\n{PLACEHOLDER}\nAfter"
    cut = block.rpartition("\n")[0]
    assert redact(f"{cut}\nAnd so on").text == f"{PLACEHOLDER}\nAnd so on"


@given(st.lists(st.sampled_from([pem_block(noise(64)), github_token(), "\n", " ", "word"])))
def test_line_numbers_can_be_kept(parts):
    text = "".join(parts)
    assert redact(text, keep_lines=True).text.count("\n") == text.count("\n")
