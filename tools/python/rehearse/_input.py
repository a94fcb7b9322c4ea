"""Turns Python's values into a command line, and the texts of its files."""

from __future__ import annotations

import datetime
import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from ._document import Document
from ._errors import refusal


class Config(Protocol):
    """A config object of Transformers."""

    def to_diff_dict(self) -> dict[str, Any]: ...


Path: TypeAlias = "str | os.PathLike[str]"
Scenario: TypeAlias = "Path | Mapping[str, Any] | Document"
"""A dict, YAML text, a path, or an earlier answer, which stands for its plan."""
Model: TypeAlias = "Path | Mapping[str, Any] | Config"
Settings: TypeAlias = "Mapping[str, Any] | Iterable[str]"
Paths: TypeAlias = "Path | Iterable[Path]"
Duration: TypeAlias = "str | datetime.timedelta"


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds()} s"
    # The first is what Transformers saves as config.json, and the last is NumPy's.
    for method in ("to_diff_dict", "to_dict", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (range, set, frozenset)):
        return sorted(value)
    raise TypeError(f"a scenario cannot hold a value of type `{type(value).__name__}`")


def json_of(value: object, indent: int | None = None) -> str:
    try:
        return json.dumps(value, default=_plain, indent=indent, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as fault:
        raise refusal(str(fault), "use dicts, lists, strings and numbers") from None


def text_of(value: object) -> str:
    """A string is YAML, as on the command line."""
    return value if isinstance(value, str) else json_of(value)


def encoded(text: str) -> bytes:
    if "\0" in text:
        raise refusal("a flag or a path holds a NUL character", "remove it")
    try:
        return os.fsencode(text)
    except UnicodeError as fault:
        raise refusal(str(fault), "use text that UTF-8 can hold") from None


def each_of(value: Any) -> list[Any]:
    """One item stands for a list of it."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)) else [value]


class CommandLine:
    def __init__(self, command: str, flags: Mapping[str, Any]) -> None:
        self.texts: dict[bytes, bytes] = {}
        self._words = [command]
        for name, value in flags.items():
            if value is not None and value is not False:
                self._add_flag(name, value)

    def _add_flag(self, name: str, value: Any) -> None:
        flag = "--" + name.replace("_", "-")
        if value is True:
            self._words.append(flag)
            return
        if name in ("set", "why_not") and isinstance(value, Mapping):
            values = [f"{key}={text_of(its)}" for key, its in value.items()]
        elif name == "vary" and isinstance(value, Mapping):
            values = [f"{key}={','.join(map(text_of, each_of(its)))}" for key, its in value.items()]
        elif name in ("workload", "scenario"):
            values = [self.file_for(value, f"<{name}>")]
        elif name == "model":
            # A path may hold what YAML gives a meaning.
            values = [value if isinstance(value, str) and re.fullmatch(r"[\w./+-]+", value) else json_of(value)]
        else:
            values = [
                str(_plain(its)) if isinstance(its, (os.PathLike, datetime.timedelta)) else text_of(its)
                for its in each_of(value)
            ]
        for its in values:
            self._words += [f"{flag}={its}"] if its else [flag, ""]

    def file_for(self, given: object, name: str = "<scenario>") -> str:
        """The path of a file as it is; anything else becomes a text under `name`."""
        if isinstance(given, os.PathLike):
            return os.fsdecode(given)
        if isinstance(given, str) and (os.path.exists(given) or not re.search(r"\n|: |^\s*[{\[]|\s--", given)):
            return given
        text = given if isinstance(given, str) else json_of(given, indent=1)
        self.texts[encoded(name)] = text.encode(errors="replace")
        return name

    def add_operands(self, *operands: str) -> None:
        for operand in operands:
            self._words.append(f"./{operand}" if operand.startswith("-") else operand)

    def words(self) -> list[bytes]:
        return [encoded(word) for word in self._words]
