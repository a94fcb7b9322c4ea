from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

_INTERNAL_ERROR = 3


class Error(Exception):
    """Bad input. Its text is what the command would print, and its fields are those of the first fault."""

    def __init__(
        self,
        text: str,
        cause: str = "",
        fix: str = "",
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        others: Sequence[Error] = (),
    ) -> None:
        super().__init__(text)
        self.cause = cause or text
        self.fix = fix
        self.file = file
        self.line = line
        self.column = column
        self.others = list(others)

    @property
    def place(self) -> str | None:
        """`file:line:column`, where the fault has a place."""
        return f"{self.file}:{self.line}:{self.column}" if self.file else None


Error.__module__ = "rehearse"


def refusal(cause: str, fix: str) -> Error:
    return Error(f"error: {cause}\nhelp: {fix}", cause, fix)


def error_in(faults: Sequence[Mapping[str, Any]]) -> Error:
    first = faults[0]
    text = "\n".join(fault["text"] for fault in faults[:20]).rstrip()
    place = (first[key] or None for key in ("file", "line", "column"))
    return Error(
        text,
        first["cause"],
        first["fix"],
        next(place),
        next(place),
        next(place),
        [error_in([fault]) for fault in faults[1:]],
    )


def error_of(outcome: Mapping[str, Any]) -> Error | None:
    """Passes on its warnings. A bug of the simulator is no bad input, and is raised at once."""
    for warning in outcome["warnings"]:
        warnings.warn(warning["text"].rstrip().replace("warning: ", "", 1), stacklevel=4)
    if outcome["status"] == _INTERNAL_ERROR:
        raise RuntimeError(outcome["errors"][0]["cause"])
    return error_in(outcome["errors"]) if outcome["errors"] else None
