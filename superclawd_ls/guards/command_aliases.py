"""Other spellings of a command: short options, subcommand aliases and launchers."""

import re

# The first spelling of each is the usual one. A short option means something else elsewhere, so
# an entry holds only for its program and subcommand.
_OPTIONS = {
    "chmod": "--recursive -R",
    "chown": "--recursive -R",
    "docker compose down": "--volumes -v",
    "git add": "--all -A, --force -f",
    "git branch": "--delete -d, --force -f",
    "git checkout": "--force -f",
    "git clean": "--force -f, --dry-run -n",
    "git commit": "--all -a, --no-verify -n",
    "git push": "--force -f, --delete -d, --dry-run -n",
    "git rebase": "--interactive -i",
    "npm install": "--global -g, --save-dev -D",
    "pip install": "--upgrade -U, --editable -e",
    "rm": "--recursive -r -R, --force -f",
    "sed": "--in-place -i",
}
SUBCOMMAND_ALIASES = {"npm": {"i": "install"}, "pnpm": {"i": "install"}}

_PYTHON = re.compile(r"py|python[\d.]*")


def option_aliases(words: tuple[str, ...]) -> dict[str, str]:
    """Return the usual name of each option of the command that starts with these words."""
    known = (_OPTIONS.get(" ".join(words[:size])) for size in (1, 2, 3))
    groups = [each.split() for each in next(filter(None, known), "").split(",")]
    return {name: names[0] for names in groups for name in names}


def launched_words(program: str, arguments: tuple[str, ...]) -> tuple[str, ...]:
    """Return the command that `python -m`, `npx` or `bunx` starts, or nothing."""
    if _PYTHON.fullmatch(program) and arguments[:1] == ("-m",):
        return arguments[1:]
    if program in ("npx", "bunx"):
        return arguments[1:] if arguments[:1] in (("-y",), ("--yes",)) else arguments
    return ()
