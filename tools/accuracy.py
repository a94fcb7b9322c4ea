"""Fits the shipped coefficients, and writes the figures of the README and of docs/accuracy.md.

With --check, only says whether the pages still belong to the coefficients.
"""

import argparse
import hashlib
import itertools
import json
import re
import statistics
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIGURES = ROOT / "docs/accuracy.json"
PAGES = [ROOT / "README.md", ROOT / "docs/accuracy.md"]
BLOCK = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.S)
# Software of 2024 or later, with the job's own published configuration.
CURRENT = """alps-small aws-efa-moe bridge-cards daint-megatron deepspeed-mi300x fsdp-vision llm-c maxtext-v6e
    oumi-hsdp pith-hsdp swift-packed torchao torchtitan-prs trl-long""".split()

Figures = dict[str, Any]


def checksum() -> str:
    files = [ROOT / "configs" / name for name in ("coefficients.yaml", "fitted.yaml")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def percent(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{100 * value:{sign}.0f}%"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |\n" for row in [header, *rows]]
    return lines[0] + "|---|" + "--:|" * (len(header) - 1) + "\n" + "".join(lines[1:])


def summary(studies: list[Figures]) -> dict[str, str]:
    """Errors are those of the median study, and shares are means over studies."""

    def over(key: str, average: Any, sign: str = "") -> str:
        values = [study[key] for study in studies if study[key] is not None]
        return percent(average(values) if values else None, sign)

    return {
        "studies": str(len(studies)),
        "runs": f"{sum(study['runs'] for study in studies):,}",
        "step-time error": over("median_error", statistics.median),
        "step-time error, worst study": over("median_error", max),
        "bias": over("bias", statistics.median, "+"),
        "runs inside the 80% range": over("in_range", statistics.mean),
        "regret": over("regret", statistics.mean),
        "peak-memory error": over("memory_error", statistics.median),
        "ran out of memory, but called `safe`": over("called_safe", statistics.mean),
        "ran out of memory, but called `safe` or `tight`": over("called_fitting", statistics.mean),
        "finished, but not called `safe`": over("not_called_safe", statistics.mean),
        "finished, but called `too_big`": over("called_too_large", statistics.mean),
        "step-time error after five measured runs": over("error_after_five_runs", statistics.median),
    }


def rows_of(groups: list[Figures], name: str) -> str:
    keys = ("median_error", "bias", "in_range", "regret", "memory_error", "called_too_large")
    return table(
        [name, "runs", "step-time error", "bias", "inside the range", "regret", "memory error", "called too big"],
        (
            [its["family"], f"{its['runs']:,}", *(percent(its[key], "+" if key == "bias" else "") for key in keys)]
            for its in groups
        ),
    )


def measuring(overall: Figures) -> str:
    rows = (
        [
            str(its["runs"]),
            str(its["studies"]),
            *(f"{its[key]:.1%}" for key in ("error_before", "error")),
            percent(its["in_range"]),
            f"{100 * its['most_worsened']:+.1f} (`{its['most_worsened_study']}`)",
        ]
        for its in overall["after_runs"]
    )
    header = ["measured runs", "studies", "error before", "after", "inside the range", "worst change, in points"]
    trials = overall["trials"]
    return table(header, rows) + (
        f"\nOn {trials['sweeps']} sweeps of five runs or more, the best of the three plans of a trial is "
        f"{trials['regret']:.1%} slower\nthan the best of all, or {trials['regret_by_study']:.1%} with their "
        f"{trials['studies']} studies weighed alike.\n"
    )


def generation_figures(rows: list[Figures], runs: dict[str, Figures]) -> Figures:
    """What `fit` does not sum up: the phases that a run measured, and the order of the set-ups of one job."""
    errors: dict[str, dict[str, list[float]]] = {}
    jobs: dict[str, list[Figures]] = {}
    for row in (its for its in rows if its["id"] in runs and its["measured"]):
        run = runs[row["id"]]
        for phase in row["phases"].keys() & run.get("x-phases", {}).keys():
            error = abs(row["phases"][phase] / run["x-phases"][phase] - 1)
            errors.setdefault(phase, {}).setdefault(row["family"], []).append(error)
        workload, asked = run["workload"], run["workload"]["generation"]
        lengths = asked["prompt_len"], asked.get("max_response_len", asked["response_len"])
        job = row["family"], workload["model"], workload["task"], workload["global_batch"], lengths
        jobs.setdefault(json.dumps(job), []).append(row)
    pairs: dict[str, list[bool]] = {"generation": [], "reinforcement learning": []}
    for slow, fast in (pair for job in jobs.values() for pair in itertools.permutations(job, 2)):
        if slow["measured"] > 1.2 * fast["measured"]:
            kind = "reinforcement learning" if slow["phases"]["update"] else "generation"
            pairs[kind].append(slow["predicted"] > fast["predicted"])
    return {
        "studies": sorted({run["suite"] for run in runs.values()}),
        "phases": {
            phase: statistics.median(map(statistics.median, its.values())) for phase, its in sorted(errors.items())
        },
        "pairs": {kind: [sum(its), len(its)] for kind, its in pairs.items()},
    }


def generation(figures: Figures) -> str:
    own = figures["generation"]
    phases = ", ".join(f"`{phase}` {percent(error)}" for phase, error in own["phases"].items())
    pairs = " and ".join(f"{right:,} of {every:,} in {kind}" for kind, (right, every) in own["pairs"].items())
    return rows_of([its for its in figures["families"] if its["family"] in own["studies"]], "study") + (
        f"\n- Measured phases are off by: {phases}.\n"
        f"- Of the pairs of set-ups for one job that differ by over 20%, these are ranked rightly:\n  {pairs}.\n"
    )


def blocks(figures: Figures) -> dict[str, str]:
    studies = [
        its
        for its in figures["families"]
        if its["large_collective_error"] is None and its["family"] not in figures["generation"]["studies"]
    ]
    current = [its for its in studies if its["family"] in CURRENT]
    now, every = summary(current), summary(studies)
    large, small = (percent(figures["overall"][f"{size}_collective_error"]) for size in ("large", "small"))
    return {
        "headline": (
            f"- **Step time** of ordinary jobs on current software is {now['step-time error']} off in the median of "
            f"{now['studies']} published studies,\n  and {now['step-time error, worst study']} in the worst. "
            f"{now['runs inside the 80% range']} of their runs fall inside our 80% range. "
            f"Over all {every['studies']} studies, the median is {every['step-time error']} off.\n"
            f"- **The plan ranked first** is on average {every['regret']} slower than the best that a study measured.\n"
            f"- **Memory:** {every['ran out of memory, but called `safe`']} of the runs that ran out of memory are "
            f"called safe, and {every['finished, but called `too_big`']} of those that finished are called too big.\n"
        ),
        "summary": table(["", "current software", "all studies"], ([key, now[key], every[key]] for key in now)),
        "measuring": measuring(figures["overall"]),
        "current": rows_of(current, "study"),
        "kinds": rows_of(figures["kinds"], "work"),
        "generation": generation(figures),
        "earlier": rows_of([its for its in studies if its not in current], "study"),
        "collectives": f"Measured collectives are {large} off from 16 MiB, and {small} below that.\n",
        "held": ", ".join(f"`{name}`" for name in figures["held_at_prior"]) + ".\n",
    }


def fit(studies: Path) -> None:
    generating = sorted((studies.parent / "generation").glob("*/*.jsonl"))
    command = [
        f"{ROOT}/tools/run.sh",
        "fit",
        *map(str, [studies, *generating]),
        "-o",
        f"{ROOT}/configs/fitted.yaml",
        "--five-runs",
        "--json",
    ]
    answer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)
    kept = {key: answer[key] for key in ("overall", "kinds", "families", "held_at_prior")}
    runs = [json.loads(line) for path in generating for line in path.read_text().splitlines()]
    kept["generation"] = generation_figures(answer["runs"], {run["id"]: run for run in runs})
    FIGURES.write_text(json.dumps({"coefficients": checksum(), **kept}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="?", type=Path, help="the folder of studies, beside `generation`; else no fit")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    if arguments.studies:
        fit(arguments.studies)
    figures = json.loads(FIGURES.read_text())
    if figures["coefficients"] != checksum():
        sys.exit("The coefficients have changed since the fit: run tools/accuracy.py with the folder of studies.")
    made = blocks(figures)
    for page in PAGES:
        text = BLOCK.sub(lambda found: found[1] + made[found[2]] + found[3], page.read_text())
        if not arguments.check:
            page.write_text(text)
        elif text != page.read_text():
            sys.exit(f"{page.name} has other figures than {FIGURES.name}: run tools/accuracy.py.")


if __name__ == "__main__":
    main()
