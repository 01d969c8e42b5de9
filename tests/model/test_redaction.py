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
    "api_key: str = field(default=None)",
    'os.environ["API_KEY"] = load_key(path)',
    'os.getenv("API_KEY", "your-api-key")',
    "credentials = base64.b64encode(pair)",
    "token = sha256(nonce).hexdigest()",
    'fields = ["password", "confirm_password", "token", "expires_at"]',
    'password: "Enter your password"',
    "FIRST_PASS=true, and bypass=level2 skips the second pass",
    "The cache key is user:42:profile, and the primary key is order_id",
    "mysql -p shop asks for the password, and mysql -P3307 sets the port",
    "docker run -u 1000:1000 -p 8080:80 shop",
    'curl -u "$USER:$PASSWORD" http://localhost:8080/a@b',
    "<password>${env.DB_PASSWORD}</password>",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
    "**Password:** ask the on-call engineer",
    "Authorization: Token <token>",
    "key-rotation-happens-every-90-days, says secret_rotation_schedule_2024",
]
PASSWORD, KEY, HEX = "tR7" + noise(9), "Zq4" + noise(29), noise(32, "0123456789abcdef")
# Everyday ways to write a secret down. Each is tried with every value of its group.
WITH_A_KEY = [
    'api_key: str = "{}"',
    'token: Optional[str] = "{}"',
    'const API_KEY: &\'static str = "{}";',
    'var apiKey string = "{}"',
    'char secret[] = "{}";',
    'jwtSecret := []byte("{}")',
    'SECRET_KEY = b"{}"',
    'os.environ["API_KEY"] = "{}"',
    'os.getenv("STRIPE_SECRET", "{}")',
    "process.env.API_TOKEN || '{}'",
    "ENV['RAILS_MASTER_KEY'] ||= '{}'",
    'client.setApiKey("{}")',
    'if (token === "{}") return',
    '{{\\"apiKey\\":\\"{}\\"}}',
    "RAILS_MASTER_KEY={}",
    "export MAPS_KEY={}",
    "API_TOKEN_PROD={}",
    "DEPLOY_TOKEN ?= {}",
    "ENV NPM_TOKEN {}",
    "set -gx SENTRY_TOKEN {}",
    "HASH_SALT={}",
    "**API key:** `{}`",
    "**Token**: {}",
    "| API key | {} |",
    "The token for the staging cluster is {}.",
    "Authorization: Token {}",
    'curl -H "Authorization: ApiKey {}" localhost',
    'headers["Authorization"] = "Token {}"',
    "Authorization: {}",
    "Ocp-Apim-Subscription-Key: {}",
    "Cookie: theme=dark; sessionid={}; lang=en",
    "curl -u {}: localhost",
    "https://{}@git.example.com/shop.git",
    "https://maps.example.com/api?key={}&zoom=3",
    "https://files.example.com/a.zip?sv=2024&sig={}",
    "https://discord.com/api/webhooks/1234567890/{}",
    '{{"auths": {{"registry": {{"auth": "{}"}}}}}}',
    "<apiKey>{}</apiKey>",
    '<add key="ClientSecret" value="{}" />',
    "- name: PAYMENT_KEY\n  value: {}",
    "client-key-data: {}",
    "kind: Secret\ndata:\n  database: {}",
    "aws configure set aws_secret_access_key {}",
]
WITH_A_PASSWORD = [
    "DB_PASS={}",
    "MYSQL_PWD={} mysqldump shop",
    "SMTP_PW='{}'",
    'dbPass = "{}"',
    '{{ user: "app", pass: "{}" }}',
    'password: str = "{}"',
    "  password: {}",
    "spring.datasource.password={}",
    "Server=db;Password={};Encrypt=true",
    "define('DB_PASSWORD', '{}');",
    'builder.password("{}")',
    'requests.get(url, auth=("app", "{}"))',
    "**Password:** {}",
    "Password: `{}`",
    "The password for the admin account is {}",
    "<password>{}</password>",
    '<property name="db.password" value="{}"/>',
    '- name: DB_PASSWORD\n  value: "{}"',
    '{{"name": "DB_PASSWORD", "value": "{}"}}',
    "machine example.com login app password {}",
    "requirepass {}",
    "curl -u a:{} localhost",
    "curl -sS --user 'app:{}' localhost",
    "mysql -u root -p{} shop",
    "mysqldump -h db -p'{}' shop",
    "sshpass -p {} ssh app@host",
    "docker login -u app -p {} registry",
    "echo '{}' | docker login --password-stdin",
    "redis-cli -h cache -a {} ping",
    "sqlcmd -U sa -P '{}'",
    "keytool -list -storepass {}",
    "openssl rsa -passin pass:{} -in a.pem",
    "ConvertTo-SecureString '{}' -AsPlainText",
    "CREATE USER app IDENTIFIED BY '{}';",
    "ALTER ROLE app WITH PASSWORD '{}';",
    "postgres://app:{}@db/shop",
    "app:{}@tcp(db:3306)/shop",
]
KINDS_OF_KEY = """api access account app auth client consumer encryption licence license master
    private service signing subscription write"""
AWKWARD = [f"{PASSWORD[:5]}{sign}{PASSWORD[5:]}" for sign in ";(/#$&"]
PREFIXES = "dapi lin_api_ PMAK- pul- glsa_ sntryu_ ATATT3 dp.pt. gsk_ tskey-auth- sq0atp- sgp_ key-"
TOKENS = [
    *(prefix + body for prefix in PREFIXES.split() for body in (KEY, HEX)),
    f"{HEX}-us12",
    f"123456789:AA{noise(33)}",
    f"abc8Q~{noise(34)}",
    f"pat{noise(14)}.{HEX}{HEX}",
    f"$2b$12${noise(53)}",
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


@pytest.mark.parametrize("form", [*WITH_A_KEY, *WITH_A_PASSWORD])
def test_an_everyday_form_loses_its_whole_secret(form):
    for secret in (KEY, HEX) if form in WITH_A_KEY else (PASSWORD, "Winter2031", *AWKWARD):
        text, secrets = redact(form.format(secret))
        assert (text, secrets) == (form.format(PLACEHOLDER), 1), secret
        assert redact(text) == (text, 0)


@pytest.mark.parametrize("token", TOKENS)
def test_a_services_token_needs_no_name(token):
    assert redact(f"Try {token}, it works.").text == f"Try {PLACEHOLDER}, it works."


@given(st.lists(st.sampled_from([*WITH_A_KEY, *WITH_A_PASSWORD, " ", "\n", ";"]), max_size=4))
def test_redacting_again_changes_nothing(forms):
    once = redact("".join(form.format(KEY) for form in forms)).text
    assert redact(once).text == once


@pytest.mark.parametrize("kind", KINDS_OF_KEY.split())
def test_a_named_key_needs_no_other_hint(kind):
    short = KEY[:6] + "7" + KEY[6:11]  # too short for the rule on a mere "key"
    for name in (f"{kind}_key", f"{kind} key", f"{kind}.key", f"{kind}Key", f"{kind}-KEY"):
        assert redact(f'{name} = "{short}"').text == f'{name} = "{PLACEHOLDER}"'
