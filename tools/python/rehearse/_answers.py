"""The answers of the commands. docs/commands.md explains every key."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from ._document import Answer, Document, Table
from ._results import Option, Plan, Remedy, Result

if TYPE_CHECKING:
    import pandas


class Alternative(Document):
    merit: str
    plan: Plan

    def _row(self) -> dict[str, Any]:
        return {"merit": self.merit} | self.plan._row()

    def _brief_row(self) -> dict[str, Any]:
        return {"merit": self.merit} | self.plan._brief_row()


class Suggestion(Document):
    what: str
    change: str
    saves: Literal["time", "cost"]
    gain: float
    result: Result


class Rejection(Document):
    option: str
    reason: str
    asked: bool
    plan: Result | None


class Search(Document):
    objective: str
    max_devices: int | None
    candidates: int
    simulated: int
    complete: bool
    gap: float | None


class Advice(Answer):
    recommended: Plan | None
    alternatives: Table[Alternative]
    safe_if: Table[Remedy]
    also_try: Table[Suggestion]
    plans: Table[Plan]
    best_value: Plan | None
    cheapest: Plan | None
    without_porting: Plan | None
    frontier: Table[Plan]
    scaling: dict[str, Any] | None
    rejected: Table[Rejection]
    no_plan: dict[str, str] | None
    near_misses: Table[Plan]
    remedies: Table[Remedy]
    search: Search
    trial: dict[str, float | None] | None

    def to_pandas(self) -> pandas.DataFrame:
        """The ranked `plans`. The column `recommended` marks the first."""
        chosen = self.recommended and self.recommended.scenario
        return self.plans.to_pandas().assign(recommended=[plan.scenario == chosen for plan in self.plans])

    def _table(self) -> str:
        first = [Alternative({"merit": "recommended", "plan": self._data["recommended"]})] if self.recommended else []
        return Table(first + self.alternatives)._repr_html_()


class Bottleneck(Document):
    limit: str
    cause: str
    time: float
    reason: str


class Flip(Document):
    key: str
    holds: str
    flips: str
    to: str | None
    changed: list[str]
    text: str


class Comparison(Answer):
    options: Table[Option]
    winner: str | None
    runner_up: str | None
    winner_as_given: str | None
    tie: bool
    same_work: bool
    compared_by: Literal["sample", "token"]
    because: dict[str, float]
    bottleneck: Bottleneck | None
    flips: Table[Flip]
    tried: list[dict[str, str]]
    buying: dict[str, Any] | None

    def to_pandas(self) -> pandas.DataFrame:
        """The `options`."""
        return self.options.to_pandas()

    def _table(self) -> str:
        return self.options._repr_html_()


class Trial(Document):
    change: str
    resource: str | None
    second_resource: str | None
    gain: float
    fits: bool
    changes_training: bool
    supported: bool


class Suspect(Document):
    cause: Literal["host", "input", "straggler", "network", "kernels", "memory", "strategy", "unknown"]
    time: float
    evidence: str
    rank: int | None

    @property
    def try_(self) -> str:
        return str(self._data["try"])


class Diagnosis(Answer):
    step_time: float
    steps: int | None
    ranks: Table[Document]
    parts: Table[Document]
    predicted: Result | None
    suspects: Table[Suspect]

    def to_pandas(self) -> pandas.DataFrame:
        """The `suspects`."""
        return self.suspects.to_pandas()


class TrialRun(Answer):
    plans: Table[Result]
    files: list[str]
    needs: list[str]
    caveats: list[str]
    refusal: str | None
    time: float
    cost: float | None


class Explanation(Result):
    suspects: Table[Suspect]
    bottleneck: Bottleneck
    estimates: Table[Document]
    would_help: Table[Trial]
    would_not_help: Table[Trial]
    takeaway: str


class Lesson(Answer):
    name: str
    title: str
    question: str
    options: Table[Option]
    winner: str | None
    usual_winner: str
    takeaway: str
    assumption: str
    flip: str
    flipped: bool


class Lessons(Answer):
    lessons: Table[Document]


class Finding(Document):
    severity: str | None
    rule: str | None
    line: int
    message: str
    fix: str


class SpecCheck(Answer):
    verdict: str
    findings: Table[Finding]
    notes: list[str]
    training_devices: int
    reducers: int
    result: Result | None
    corrected: Result | None
    corrected_spec: Any
    saves: dict[str, float | None] | None


class Export(Answer):
    software: str
    file_name: str
    text: str | None
    notes: list[str]
    result: Result | None
    missed_limits: list[str]
    refusals: Table[Finding]
    nearest: Result | None


class Drawing(Answer):
    svg: str
    result: Result | None

    def _repr_html_(self) -> str:
        return self.svg


class ImportedJob(Answer):
    format: str
    scenario: dict[str, Any]
    assumptions: list[str]
    unmapped: Table[Document]
    ignored: Table[Document]


class ModelSummary(Answer):
    name: str
    parameters: int
    active_parameters: int
    trainable_parameters: int
    forward_flops_per_sample: float
    flops_per_sample: float
    seq_len: int | None
    flops_per_token: float | None
    flops_per_token_unmasked: float | None
    memory: dict[str, Any]
    assumptions: list[str]
    model: dict[str, Any]


class Catalog(Answer):
    accelerators: Table[Document]
    machines: Table[Document]
    tpu_slices: Table[Document]
    models: Table[Document]
    families: list[str]


class Accuracy(Answer):
    overall: dict[str, Any]
    kinds: Table[Document]
    families: Table[Document]
    logs: Table[Document]
    held_at_prior: list[str]
    worst: Table[Document]
    runs: Table[Document]


class Calibration(Answer):
    runs: int
    error_before: float | None
    error_left_out: float | None
    error_fitted: float | None
    architectures: list[str]
    logs: Table[Document]
    moved: Table[Document]
