"""Many simulations at once, on all cores."""

from __future__ import annotations

import itertools
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any

from . import _core
from ._document import Table
from ._errors import error_of, refusal
from ._input import CommandLine, Path, Paths, Scenario, Settings, each_of, encoded, text_of
from ._results import SweepResult

_MOST_COMBINATIONS = 1_000_000


def _simulate_each(
    line: CommandLine, jobs: list[tuple[bytes, list[bytes]]], settings: Iterator[dict[str, Any]]
) -> Table[SweepResult]:
    outcome, answers = _core.simulate_each(line.words(), line.texts, jobs)
    if error := error_of(json.loads(outcome)):
        raise error
    return Table(
        SweepResult(status, text, next(settings), error_of(json.loads(text)) if status > 1 else None)
        for status, text in answers
    )


def _refuse_past_limit(count: int) -> None:
    if count > _MOST_COMBINATIONS:
        raise refusal(f"the sweep has {count:,} combinations", f"split it into parts of {_MOST_COMBINATIONS:,} at most")


def sweep(
    scenario: Scenario,
    values: Mapping[str, Iterable[Any]],
    *,
    search: bool = False,
    as_given: bool = False,
    nearest: bool = False,
    no_fold: bool = False,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Path | Sequence[Path] | Sequence[Mapping[str, Any]] | None = None,
    threads: int | None = None,
) -> Table[SweepResult]:
    """Simulates every combination of the values of some dotted keys. The last key varies fastest.

    Each result has its `settings`. A combination that cannot run has an `error`.
    A scenario that cannot even be read raises it.
    """
    line = CommandLine("simulate", locals(), "scenario", "values")
    if not isinstance(values, Mapping):
        raise refusal("the values of a sweep must be a dict", 'write it like `{"cluster.nodes": [1, 2, 4]}`')
    _refuse_past_limit(max((len(its) for its in values.values() if isinstance(its, Sized)), default=0))
    columns = {key: each_of(its) for key, its in values.items()}
    _refuse_past_limit(math.prod(map(len, columns.values())))
    file = encoded(line.file_for(scenario))
    words = [[encoded(f"{key}={text_of(value)}") for value in its] for key, its in columns.items()]
    jobs = [(file, list(settings)) for settings in itertools.product(*words)]
    return _simulate_each(
        line, jobs, (dict(zip(columns, row, strict=True)) for row in itertools.product(*columns.values()))
    )


def simulate_batch(
    scenarios: Path | Iterable[Scenario],
    *,
    search: bool = False,
    as_given: bool = False,
    nearest: bool = False,
    no_fold: bool = False,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Path | Sequence[Path] | Sequence[Mapping[str, Any]] | None = None,
    threads: int | None = None,
) -> Table[SweepResult]:
    """As `simulate --batch`: a result for each scenario of a list or line of a file, with errors as in `sweep`."""
    flags = dict(locals())
    is_file = isinstance(scenarios, (str, os.PathLike))
    line = CommandLine("simulate", flags | {"batch": scenarios if is_file else None}, "scenarios")
    given = [] if is_file else each_of(scenarios)
    files = [line.file_for(its, f"<scenario {place}>") for place, its in enumerate(given, 1)]
    return _simulate_each(line, [(encoded(file), []) for file in files], ({} for _ in itertools.count()))
