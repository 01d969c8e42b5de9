"""`check` as a SARIF 2.1.0 log, for code scanning. A memory is a rule."""

import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from superclawd_ls import __version__
from superclawd_ls.cli.output.check_notices import CheckNotice
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation.wording import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def sarif_log(notices: Sequence[CheckNotice]) -> dict[str, Any]:
    rules, results, gaps = {}, [], []
    for notice in notices:
        if notice.memory and notice.topic != "unchecked":
            rule_id = f"{notice.topic}/{notice.memory.id}"
            rules[rule_id] = _rule(rule_id, notice.memory)
            results.append({"ruleId": rule_id, **_report(notice)})
        else:
            gaps.append(_report(notice))
    is_complete = all(gap["level"] != "error" for gap in gaps)
    driver = {"name": "superclawd", "version": __version__, "rules": list(rules.values())}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": gaps}],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule_id: str, memory: Memory) -> dict[str, Any]:
    return {
        "id": rule_id,
        "shortDescription": _message(memory.title),
        "help": _message(memory.text),
    }


def _report(notice: CheckNotice) -> dict[str, Any]:
    report: dict[str, Any] = {"level": notice.severity, "message": _message(notice.message)}
    if notice.path:
        file = {"uri": quote(os.fsencode(notice.path)), "uriBaseId": "%SRCROOT%"}
        region = {"startLine": notice.start_line, "endLine": notice.end_line}
        report["locations"] = [{"physicalLocation": {"artifactLocation": file, "region": region}}]
    return report


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": printable(text).replace("{", "{{").replace("}", "}}")}
