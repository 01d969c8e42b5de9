"""`check` as workflow commands, which GitHub Actions shows as annotations on a pull request."""

from collections.abc import Iterator, Sequence

from superclawd_ls.cli.output.check_notices import CheckNotice

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE_ESCAPES = str.maketrans(_IN_MESSAGE)
_PROPERTY_ESCAPES = str.maketrans(_IN_MESSAGE | {":": "%3A", ",": "%2C"})


def annotations(notices: Sequence[CheckNotice]) -> Iterator[str]:
    for notice in notices:
        place = {"file": notice.path, "line": notice.start_line, "endLine": notice.end_line}
        title = f"superclawd: {notice.label}" + (f" [{notice.memory.id}]" if notice.memory else "")
        properties = ",".join(
            f"{name}={str(value).translate(_PROPERTY_ESCAPES)}"
            for name, value in ((place if notice.path else {}) | {"title": title}).items()
        )
        yield f"::{notice.severity} {properties}::{notice.message.translate(_MESSAGE_ESCAPES)}"
