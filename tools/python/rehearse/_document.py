"""What all answers share: JSON whose keys are typed attributes, and how a notebook shows it."""

from __future__ import annotations

import copy
import functools
import html
import json
import textwrap
import types
import typing
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, overload

from . import _core

if TYPE_CHECKING:
    import pandas

_hints = functools.cache(typing.get_type_hints)


def _typed(hint: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if value is None:
        return Table() if origin is Table else None
    if origin in (types.UnionType, typing.Union):
        return _typed(arguments[0], value)
    if origin is Table:
        return Table(arguments[0](item) for item in value)
    if origin is tuple:
        return tuple(value)
    return (
        hint(value)
        if origin is None and isinstance(hint, type) and issubclass(hint, Document)
        else copy.deepcopy(value)
    )


_HEADINGS = {
    "step_time": "step (s)",
    "memory_range": "memory (GiB)",
    "whole_run_time": "whole run (s)",
    "whole_run_cost": "cost ($)",
}


def brief_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
    if isinstance(value, tuple):
        return " to ".join(map(brief_text, value))
    return textwrap.shorten("" if value is None else str(value), 80, placeholder="...")


def html_table(rows: Sequence[Mapping[str, object]]) -> str:
    columns = list(dict.fromkeys(key for row in rows for key in row))

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(brief_text(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", [row.get(key) for key in columns]) for row in rows)
    return "<table>" + line("th", [_HEADINGS.get(key, key) for key in columns]) + body + "</table>"


class Document:
    """A JSON object of `--json`. Each key is an attribute, and a declared key that it lacks is None."""

    def __init__(self, data: dict[str, Any] | str) -> None:
        self._source = data

    @property
    def _data(self) -> dict[str, Any]:
        # A sweep is quicker for not parsing what nobody reads.
        source = self._source
        if isinstance(source, str):
            self._source = source = json.loads(source)
        return typing.cast("dict[str, Any]", source)

    # Hidden from type checkers, so that they still catch a misspelt attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or (name not in self._data and name not in _hints(type(self))):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}", name=name, obj=self)
            return _typed(_hints(type(self)).get(name), self._data.get(name))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._data})

    def __eq__(self, other: object) -> bool:
        return self._data == other._data if isinstance(other, Document) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self._row().items())})"

    def to_dict(self) -> dict[str, Any]:
        """Equal to what the command prints with `--json`."""
        return copy.deepcopy(self._data)

    def _row(self) -> dict[str, Any]:
        """Its line of a table."""
        return {key: value for key, value in self._data.items() if not isinstance(value, (dict, list))}

    def _brief_row(self) -> dict[str, Any]:
        return self._row()


Row = TypeVar("Row", bound=Document)


class Table(list[Row]):
    """A list that a notebook shows as a table."""

    @overload
    def __getitem__(self, place: SupportsIndex) -> Row: ...
    @overload
    def __getitem__(self, place: slice) -> Table[Row]: ...
    def __getitem__(self, place: SupportsIndex | slice) -> Row | Table[Row]:
        return Table(super().__getitem__(place)) if isinstance(place, slice) else super().__getitem__(place)

    def __add__(self, other: list[Row]) -> Table[Row]:  # type: ignore[override]
        return Table([*self, *other])

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each item. It needs pandas, as nothing else does."""
        import pandas

        return pandas.DataFrame([item._row() for item in self])

    def __repr__(self) -> str:
        shown = [*map(repr, self[:20]), *([f"... and {len(self) - 20} more"] if len(self) > 20 else [])]
        return "[" + ",\n ".join(shown) + "]"

    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - 100} more rows</p>" if len(self) > 100 else ""
        return html_table([item._brief_row() for item in self[:100]]) + more


class Answer(Document):
    """What a command answers. Its `repr` is the text that the command prints."""

    def __init__(self, data: dict[str, Any] | str, outcome: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self._outcome = outcome or {}

    @property
    def exit_status(self) -> int:
        """0, or 1 where the answer is no, as for a job that does not fit."""
        return int(self._outcome.get("status", 0))

    def to_html(self) -> str:
        """A page with its pictures. Give the command `html="page.html"` to get timelines too."""
        if self._outcome.get("view"):
            return _core.report_html(self._outcome["view"], self._outcome["text"])
        return self._outcome.get("svg") or f"<pre>{html.escape(repr(self))}</pre>"

    def __repr__(self) -> str:
        return str(self._outcome.get("text") or self._outcome.get("remarks", "")).rstrip() or super().__repr__()

    def _table(self) -> str:
        return ""

    def _repr_html_(self) -> str:
        if not self._outcome.get("view"):
            return self._table() or self.to_html()
        # The table stays where a viewer drops frames. The sandbox keeps the page out of the notebook.
        frame = 'sandbox="allow-scripts" title="Pictures" style="width:100%;height:720px;border:0"'
        return f'{self._table()}<iframe {frame} srcdoc="{html.escape(self.to_html())}"></iframe>'
