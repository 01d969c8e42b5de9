"""Made-up secrets, built at run time so that no scanner takes the project for a leak."""

import random
import string

_ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=_ALPHANUMERIC):
    return "".join(random.Random(length).choices(alphabet, k=length))


def github_token():
    return "ghp" + "_" + noise(36)


def pem_block(body):
    label = "RSA PRIVATE" + " KEY-----"
    return f"-----BEGIN {label}\n{body}\n{body[::-1]}\n-----END {label}"
