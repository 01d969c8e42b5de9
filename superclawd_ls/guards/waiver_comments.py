"""Writing a waiver: the comment that suits a file, and a place in it."""

from superclawd_ls.guards.guard_set import file_subject
from superclawd_ls.guards.waivers import WAIVER

# By suffix, or by the name of a file that has none.
_FILE_TYPES = {
    "# {}": "py pyi pyw rb rake gemspec sh bash zsh bats fish ex exs nix tf hcl tfvars yaml yml "
    "toml cfg conf ini env properties pl r jl ps1 cmake mk graphql gitignore dockerfile makefile "
    "gemfile justfile",
    "// {}": "js jsx mjs cjs ts mts cts tsx go rs java cs c cc cpp cxx h hh hpp hxx php kt kts "
    "swift scala sc sbt dart sol zig groovy gradle proto jsonc scss less",
    "-- {}": "lua hs sql elm",
    "; {}": "clj cljs el lisp scm",
    "% {}": "tex erl",
    "/* {} */": "css",
    "<!-- {} -->": "html htm xml svg md markdown",
}
_FORMS = {name: form for form, names in _FILE_TYPES.items() for name in names.split()}
_IN_JSX = "{{/* {} */}}"


def waiver_above(path: str, text: str, line: int) -> str | None:
    """Return the comment to insert above a 1-based line, indented like it.

    Return None where that would change the file's meaning, as in a string, in JSON, or between
    continued lines.
    """
    subject = file_subject(path, text)
    file_type = path.rpartition("/")[2].rpartition(".")[2].lower()
    form = _FORMS.get("sh" if subject.language == "bash" else file_type)
    below = subject.line(line)
    if not form or subject.line(line - 1).endswith("\\") or below.startswith(("#!", "<?")):
        return None
    indentation = below[: len(below) - len(below.lstrip())]
    is_jsx = subject.language in ("javascript", "tsx")
    for each in (form, _IN_JSX) if is_jsx else (form,):
        comment = indentation + each.format(WAIVER)
        lines = [*subject.lines[: line - 1], comment, *subject.lines[line - 1 :]]
        waived = file_subject(path, "\n".join(lines))
        if not waived.language or waived.syntax.is_comment_at(line - 1, comment.index(WAIVER)):
            return comment
    return None
