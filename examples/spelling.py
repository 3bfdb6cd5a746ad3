#!/usr/bin/env python3
"""A `command` rule that reports misspelt words in a commit's message and in the Markdown that it changes."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MISTAKES = {"recieve": "receive", "seperate": "separate"}


def mistakes(text: str) -> Iterator[dict[str, object]]:
    for number, line in enumerate(text.splitlines(), start=1):
        for word in re.findall(r"\w+", line.lower()):
            if word in MISTAKES:
                yield {"message": f"`{word}` is misspelt", "help": f"write `{MISTAKES[word]}`", "line": number}


def main() -> None:
    commit = json.load(sys.stdin)
    findings = list(mistakes(commit["message"]))
    for change in commit["changes"] or []:
        if change["path"].endswith(".md") and change["mode"] == "file":
            text = Path(change["path"]).read_text(encoding="utf-8", errors="replace")
            findings += [{**finding, "path": change["path"]} for finding in mistakes(text)]
    json.dump(findings, sys.stdout)


if __name__ == "__main__":
    main()
