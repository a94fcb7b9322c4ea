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
from ._results import SweepResult


class Config(Protocol):
    """A config object of Transformers."""

    def to_diff_dict(self) -> dict[str, Any]: ...


Path: TypeAlias = str | os.PathLike[str]
Scenario: TypeAlias = Path | Mapping[str, Any] | Document
"""A dict, YAML text, a path, or an earlier answer, which stands for its plan."""
Model: TypeAlias = Path | Mapping[str, Any] | Config
Settings: TypeAlias = "Mapping[str, Any] | Iterable[str]"
Paths: TypeAlias = "Path | Iterable[Path]"
Duration: TypeAlias = "str | datetime.timedelta"


_SWITCHES = {"as_given", "exhaustive", "five_runs", "nearest", "no_flips", "no_fold", "no_open", "search", "verbose"}
_PATHS = {"batch", "catalog", "html", "output", "plot", "profile", "trace"}


def _path_of(value: object, name: str) -> str:
    if not isinstance(value, (str, os.PathLike)):
        raise refusal(f"`{name}` takes a path, not a value of type `{type(value).__name__}`", "give a str or a Path")
    # A shell would have done it.
    return os.path.expanduser(os.fsdecode(value))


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
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)) else [value]


class CommandLine:
    def __init__(self, command: str, flags: Mapping[str, Any], *operands: str) -> None:
        """`flags` are a function's arguments, of which those named in `operands` are left to the caller."""
        self.texts: dict[bytes, bytes] = {}
        self._words = [command]
        for name, value in flags.items():
            if name not in operands and value is not None and value is not False:
                self._add_flag(name, value)

    def _add_flag(self, name: str, value: Any) -> None:
        flag = "--" + name.replace("_", "-")
        if name in _SWITCHES:
            self._words += [flag] if value else []
            return
        if value is True:
            raise refusal(f"`{name}` takes a value, not True", "give it a path" if name in _PATHS else "see `help`")
        if name in ("set", "why_not") and isinstance(value, Mapping):
            values = [f"{key}={text_of(its)}" for key, its in value.items()]
        elif name == "vary" and isinstance(value, Mapping):
            values = [f"{key}={','.join(map(text_of, each_of(its)))}" for key, its in value.items()]
        elif name == "workload" and self._words[0] == "compare":
            weighted = [its if isinstance(its, tuple) else (its, 1) for its in each_of(value)]
            values = [f"{self.file_for(it, f'workload {n}')}:{weight}" for n, (it, weight) in enumerate(weighted, 1)]
        elif name in ("workload", "scenario"):
            values = [self.file_for(value, f"<{name}>")]
        elif name == "measured":
            runs = each_of(value)
            files = [runs] if runs and isinstance(runs[0], Mapping) else runs
            values = [self.file_for(file, f"<measured {place}>") for place, file in enumerate(files, 1)]
        elif name == "model":
            value = os.path.expanduser(value) if isinstance(value, (str, os.PathLike)) else value
            # A path may hold what YAML gives a meaning.
            values = [value if isinstance(value, str) and re.fullmatch(r"[\w./+-]+", value) else json_of(value)]
        elif name in _PATHS:
            values = [_path_of(its, name) for its in each_of(value)]
        else:
            values = [
                str(_plain(its)) if isinstance(its, datetime.timedelta) else text_of(its) for its in each_of(value)
            ]
        for its in values:
            self._words += [f"{flag}={its}"] if its else [flag, ""]

    def file_for(self, given: object, name: str = "<scenario>") -> str:
        """The path of a file as it is; anything else becomes a text under `name`."""
        if isinstance(given, os.PathLike) or (
            isinstance(given, str) and (os.path.exists(given) or not re.search(r"\n|: |^\s*[{\[]|\s--", given))
        ):
            return _path_of(given, name)
        if isinstance(given, SweepResult) and given.error:
            raise given.error
        text = given if isinstance(given, str) else json_of(given, indent=1)
        self.texts[encoded(name)] = text.encode(errors="replace")
        return name

    def add_operands(self, *operands: str) -> None:
        for operand in operands:
            self._words.append(f"./{operand}" if operand.startswith("-") else operand)

    def words(self) -> list[bytes]:
        return [encoded(word) for word in self._words]
