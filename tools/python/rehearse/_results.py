"""The prediction for one plan. docs/commands.md explains every key."""

from __future__ import annotations

from typing import Any, Literal

from ._document import Answer, Document, Table, brief_text, html_table
from ._errors import Error

_DEGREES = {"data": "DP", "tensor": "TP", "pipeline": "PP", "context": "CP", "expert": "EP"}
_BRIEF = (
    "name",
    "accelerator",
    "devices",
    "plan",
    "fit",
    "time",
    "step_time",
    "memory_range",
    "whole_run_time",
    "whole_run_cost",
    "error",
)


class WholeRun(Document):
    time: float
    time_range: tuple[float, float]
    cost: float | None
    startup: float
    checkpoints: float
    evaluation: float
    failures: float
    preemptions: float
    checkpoint_interval: float
    checkpoint_size: float
    interruptions: float


class Transfer(Document):
    group: str
    operation: str
    algorithm: str
    type: str
    calls: float
    bytes: float
    idle_time: float
    link: str
    link_bytes: float


class Remedy(Document):
    change: str
    in_library: list[str]
    result: Result


class Result(Answer):
    """One simulated plan. Times are seconds, memory is GiB, and money is US dollars."""

    schema_version: int
    kind: str
    accelerator: str
    devices: int
    fits: bool
    fit: Literal["safe", "tight", "too_big"]
    step_time: float
    measured: bool
    step_time_range: tuple[float, float]
    breakdown: dict[str, float]
    phases: dict[str, float]
    engine: dict[str, Any] | None
    memory_phase: str
    peak_memory: float
    memory_needed: float
    memory_shown: float
    memory_range: tuple[float, float]
    memory_capacity: float | None
    memory: dict[str, float]
    host_memory_needed: float
    mfu: float
    samples_per_second: float
    price_per_hour: float | None
    availability: Literal["on_demand", "spot", "reservation", "contract"] | None
    min_term: float | None
    cost_per_step: float | None
    purchase: dict[str, Any] | None
    steps: float | None
    total_time: float | None
    cost: float | None
    whole_run: WholeRun | None
    parameters: int
    parameters_per_device: float
    transfers: Table[Transfer]
    runs_with: list[str]
    assumptions: list[str]
    warnings: list[str]
    notes: list[dict[str, str]]
    platform_needs: list[str]
    scenario: dict[str, Any]
    remedies: Table[Remedy] | None
    changes: list[str] | None
    # Of a lone collective, which has none of the above but `devices` and `assumptions`.
    time: float | None
    algorithm: str | None
    bus_bandwidth: float | None

    def _row(self) -> dict[str, Any]:
        row = super()._row()
        row.pop("schema_version", None)
        if scenario := self._data.get("scenario"):
            strategy, cluster = scenario["strategy"], scenario["cluster"]
            degrees = [f"{short} {strategy[key]}" for key, short in _DEGREES.items() if strategy[key] > 1]
            sharding = [f"sharding {strategy['sharding']}"] * (strategy["sharding"] != "none")
            row["plan"] = ", ".join([*degrees, *sharding, f"micro-batch {strategy['micro_batch']}"])
            machine = cluster.get("machine") or cluster.get("tpu")
            row["machine"] = machine.get("name") if isinstance(machine, dict) else machine
            row |= {key: strategy[key] for key in (*_DEGREES, "micro_batch", "sharding", "recompute", "sync")}
            row |= {f"whole_run_{key}": (self._data["whole_run"] or {}).get(key) for key in ("time", "cost")}
        return row

    def _brief_row(self) -> dict[str, Any]:
        row = self._row() | {"memory_range": self.memory_range}
        return {key: row[key] for key in _BRIEF if row.get(key) is not None}

    def _table(self) -> str:
        return html_table([self._brief_row()])

    def __repr__(self) -> str:
        if "text" in self._outcome:
            return super().__repr__()
        shown = (f"{key}={brief_text(value)}" for key, value in self._brief_row().items())
        return f"{type(self).__name__}({', '.join(shown)})"


class Plan(Result):
    porting: str | None
    tied_with_best: bool | None
    deadline_at_risk: bool | None
    budget_at_risk: bool | None


class Option(Result):
    """One that cannot run has an `obstacle`, and None for its figures."""

    name: str
    obstacle: str | None
    label: str | None
    loses_by: str | None
    reason: str | None


class SweepResult(Result):
    """One that cannot run has an `error`, and None for its figures."""

    def __init__(self, status: int, data: str, settings: dict[str, Any], error: Error | None) -> None:
        super().__init__(
            {"fits": False, "step_time": None, "error": error.cause} if error else data, {"status": status}
        )
        self.settings = settings
        self.error = error

    def _row(self) -> dict[str, Any]:
        return self.settings | super()._row()

    def _brief_row(self) -> dict[str, Any]:
        return self.settings | super()._brief_row()
