"""A function for each command, with a keyword for each flag. docs/commands.md explains the flags."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, overload

from . import _answers, _core
from ._document import Answer
from ._errors import error_of, refusal
from ._input import CommandLine, Duration, Model, Path, Paths, Scenario, Settings, each_of
from ._results import Result

Objective: TypeAlias = Literal["value", "time", "cost"]
Runs: TypeAlias = "Path | Sequence[Path] | Sequence[Mapping[str, Any]]"
Kind = TypeVar("Kind", bound=Answer)


def _run(kind: type[Kind], line: CommandLine) -> Kind:
    text, answer = _core.run_command(line.words(), line.texts)
    outcome = json.loads(text)
    if error := error_of(outcome):
        raise error
    # A refused export writes no file, and one that does not fit looks like any other.
    if outcome["status"] == 1 and outcome["remarks"]:
        warnings.warn(outcome["remarks"].rstrip(), stacklevel=3)
    return kind(answer, outcome)


def _line(command: str, given: dict[str, Any], operand: str) -> CommandLine:
    """`given` are a function's arguments: one that is a file, and its flags."""
    line = CommandLine(command, given, operand)
    if given[operand] is not None:
        line.add_operands(line.file_for(given[operand], f"<{operand}>"))
    return line


def _line_with_runs(command: str, given: dict[str, Any]) -> CommandLine:
    line = CommandLine(command, given, "runs")
    for index, runs in enumerate(given["runs"], 1):
        items = each_of(runs)
        if not items:
            raise refusal("the list of runs is empty", "give at least one run, or one file")
        files = [items] if isinstance(items[0], Mapping) else items
        line.add_operands(*(line.file_for(file, f"<runs {index}-{place}>") for place, file in enumerate(files, 1)))
    return line


def advise(
    scenario: Scenario | None = None,
    *,
    model: Model | None = None,
    finetune: Literal["full", "lora", "qlora"] | None = None,
    tokens: str | float | None = None,
    max_devices: int | None = None,
    budget: str | float | None = None,
    deadline: Duration | None = None,
    objective: Objective | None = None,
    top: int | None = None,
    why_not: Settings | None = None,
    exhaustive: bool = False,
    time_limit: Duration | None = None,
    verbose: bool = False,
    html: Path | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Advice:
    """The hardware and the strategy to launch. With a `cluster` in the scenario, the strategy on it."""
    return _run(_answers.Advice, _line("advise", locals(), "scenario"))


def simulate(
    scenario: Scenario | None = None,
    *,
    model: Model | None = None,
    finetune: Literal["full", "lora", "qlora"] | None = None,
    tokens: str | float | None = None,
    search: bool = False,
    as_given: bool = False,
    nearest: bool = False,
    no_fold: bool = False,
    trace: Path | None = None,
    html: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> Result:
    """Step time, memory and cost of one scenario. For many, see `sweep` and `simulate_batch`."""
    return _run(Result, _line("simulate", locals(), "scenario"))


def explain(
    scenario: Scenario | None = None,
    *,
    model: Model | None = None,
    finetune: Literal["full", "lora", "qlora"] | None = None,
    tokens: str | float | None = None,
    max_devices: int | None = None,
    budget: str | float | None = None,
    deadline: Duration | None = None,
    objective: Objective | None = None,
    search: bool = False,
    as_given: bool = False,
    html: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Explanation:
    """What limits a step, and what would make it faster."""
    return _run(_answers.Explanation, _line("explain", locals(), "scenario"))


def compare(
    *scenarios: Scenario | Sequence[Scenario],
    vary: Settings | None = None,
    as_given: bool = False,
    no_flips: bool = False,
    workload: Scenario | Sequence[Scenario | tuple[Scenario, float]] | None = None,
    budget: str | float | None = None,
    owned: str | None = None,
    html: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Comparison:
    """Options side by side, and why the winner wins. A file is named by its stem, and any other by its place."""
    line = CommandLine("compare", locals(), "scenarios")
    options = [option for given in scenarios for option in each_of(given)]
    line.add_operands(*(line.file_for(option, f"option {place}") for place, option in enumerate(options, 1)))
    return _run(_answers.Comparison, line)


@overload
def learn() -> _answers.Lessons: ...
@overload
def learn(
    lesson: Scenario,
    *,
    html: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Lesson: ...
def learn(
    lesson: Scenario | None = None,
    *,
    html: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> Answer:
    """A lesson by its name, or your own. Without one, the list of lessons."""
    return _run(_answers.Lessons if lesson is None else _answers.Lesson, _line("learn", locals(), "lesson"))


def check(
    spec: Scenario | Sequence[Mapping[str, Any]],
    *,
    workload: Scenario | None = None,
    output: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.SpecCheck:
    """Faults in a Vertex AI job spec, which may be the SDK's list of worker pools."""
    return _run(_answers.SpecCheck, _line("check", locals(), "spec"))


def export(
    scenario: Scenario | None = None,
    *,
    to: str,
    model: Model | None = None,
    finetune: Literal["full", "lora", "qlora"] | None = None,
    tokens: str | float | None = None,
    max_devices: int | None = None,
    budget: str | float | None = None,
    deadline: Duration | None = None,
    objective: Objective | None = None,
    search: bool = False,
    as_given: bool = False,
    output: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Export:
    """A plan as a launch script or configuration, in `text`. That is None if the target refuses the plan."""
    return _run(_answers.Export, _line("export", locals(), "scenario"))


def trial(
    scenario: Scenario | None = None,
    *,
    output: Path,
    plans: int | None = None,
    nodes: int | None = None,
    model: Model | None = None,
    finetune: Literal["full", "lora", "qlora"] | None = None,
    tokens: str | float | None = None,
    max_devices: int | None = None,
    budget: str | float | None = None,
    deadline: Duration | None = None,
    objective: Objective | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.TrialRun:
    """Writes a script into the folder `output` that measures the best plans, for `measured` of other commands."""
    return _run(_answers.TrialRun, _line("trial", locals(), "scenario"))


def diagnose(
    *files: Scenario | Sequence[Path],
    scenario: Scenario | None = None,
    step_time: Duration | float | None = None,
    html: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Diagnosis:
    """Why a job is slow, from its log, its profiler traces or their folder, or its scenario and a step time."""
    line = CommandLine("diagnose", locals(), "files")
    given = [file for its in files for file in each_of(its)]
    line.add_operands(*(line.file_for(file, f"<file {place}>.yaml") for place, file in enumerate(given, 1)))
    return _run(_answers.Diagnosis, line)


def draw(
    scenario: Scenario | None = None,
    *,
    model: Model | None = None,
    search: bool = False,
    as_given: bool = False,
    output: Path | None = None,
    time_limit: Duration | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Drawing:
    """A picture of the cluster in `svg`, which a notebook shows. With a workload, it has the links' loads."""
    return _run(_answers.Drawing, _line("draw", locals(), "scenario"))


def import_(
    file: Scenario,
    *,
    model: Model | None = None,
    machine: str | None = None,
    scenario: Scenario | None = None,
    output: Path | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.ImportedJob:
    """The command, configuration or log of a job, or the topology of a cluster, as a scenario."""
    return _run(_answers.ImportedJob, _line("import", locals(), "file"))


def model(
    model: Model,
    *,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.ModelSummary:
    """Parameters, FLOPs and memory of a model: a name in the catalog, a config.json or a config object."""
    return _run(_answers.ModelSummary, _line("model", locals(), "model"))


def catalog(
    section: Literal["accelerators", "machines", "models", "families"] | None = None,
    *,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Catalog:
    """The hardware and the models that are known."""
    return _run(_answers.Catalog, _line("catalog", locals(), "section"))


def validate(
    *runs: Runs,
    scenario: Scenario | None = None,
    plot: Path | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    profile: Path | None = None,
    measured: Runs | None = None,
    threads: int | None = None,
) -> _answers.Accuracy:
    """Predictions against measured runs: files, training logs or a list of dicts. Without any, the shipped runs."""
    return _run(_answers.Accuracy, _line_with_runs("validate", locals()))


def calibrate(
    *runs: Runs,
    output: Path,
    scenario: Scenario | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    threads: int | None = None,
) -> _answers.Calibration:
    """Fits the simulator to your runs. It writes a profile to `output`, which other commands take as `profile`."""
    return _run(_answers.Calibration, _line_with_runs("calibrate", locals()))


def fit(
    *runs: Runs,
    five_runs: bool = False,
    plot: Path | None = None,
    output: Path | None = None,
    set: Settings | None = None,
    catalog: Paths | None = None,
    threads: int | None = None,
) -> _answers.Accuracy:
    """Fits the shipped coefficients anew, and checks them on each study left out."""
    return _run(_answers.Accuracy, _line_with_runs("fit", locals()))


def init(output: Path | None = None) -> str:
    """A commented scenario to start from."""
    return repr(_run(Answer, CommandLine("init", locals()))) + "\n"


def schema(*, catalog: Paths | None = None) -> dict[str, Any]:
    """The JSON Schema of a scenario."""
    return _run(Answer, CommandLine("schema", locals())).to_dict()
