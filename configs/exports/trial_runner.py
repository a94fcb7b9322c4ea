"""Runs the plans of a trial one after the other, on one node. The first node writes the results."""

import contextlib
import datetime
import fcntl
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

PLANS: list[dict[str, Any]] = []
SCENARIOS: list[dict[str, Any]] = []
NODES: int = 1
DEVICES_PER_NODE: int = 1
STEPS: int = 10
WARM_UP_STEPS: int = 3
ON_GPUS: bool = False
TAKES_MODEL: bool = False
NEEDS_WEIGHTS: bool = False
CONFIG: str = ""
NEEDED_ARGUMENT: str = ""
START_UP_SECONDS = 900
OUT_OF_MEMORY = re.compile("out of memory|OutOfMemoryError|ALLOC_FAILED" if ON_GPUS else "can't allocate memory", re.I)
ENDINGS = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT}
WORK = Path(__file__).parent
FOLDER = WORK.parent
NODE = int(os.environ["NODE_RANK"])
PORT = int(os.environ.get("MASTER_PORT", 29500))
Report = dict[str, Any]


class Nodes:
    """Keeps the nodes in step. They need share no folder."""

    def __init__(self) -> None:
        self.store: Any = None
        if NODES > 1:
            from torch.distributed import TCPStore

            self.store = TCPStore(os.environ["MASTER_ADDR"], PORT, NODES, NODE == 0, datetime.timedelta(hours=1))

    def gather(self, subject: str, own: Report) -> list[Report]:
        if not self.store:
            return [own]
        self.store.set(f"{subject}/{NODE}", json.dumps(own))
        if "times" not in own:
            self.store.set(f"{subject}/failed", "")
        return [json.loads(self.store.get(f"{subject}/{node}")) for node in range(NODES)]

    def has_failed(self, subject: str) -> bool:
        return bool(self.store and self.store.check([f"{subject}/failed"]))

    def leave(self) -> None:
        if self.store:
            self.store.set(f"left/{NODE}", "")
            self.store.wait([f"left/{node}" for node in range(NODES)] if NODE == 0 else [])


def program_arguments() -> list[str]:
    """The user's, with a model that has random weights in place of theirs."""
    given = sys.argv[1:]
    has_first = bool(given) and not given[0].startswith("-")
    if NEEDED_ARGUMENT and not has_first:
        sys.exit(f"Give {NEEDED_ARGUMENT}")
    if not TAKES_MODEL or (has_first and given[0].endswith(".py")):
        return given
    model = given.pop(0) if has_first else str(WORK / "config")
    if not has_first:
        Path(model).mkdir()
        Path(model, "config.json").write_text(CONFIG)
    if not NEEDS_WEIGHTS:
        return [model, *given]
    print("Making random weights.", flush=True)
    command = [sys.executable, str(WORK / "measure.py"), "--weights", model, str(WORK / "model"), *given]
    if subprocess.run(command).returncode:
        sys.exit(f"The model could not be made from the configuration in {model}.")
    return [str(WORK / "model"), *given]


def stop(launcher: subprocess.Popen[bytes], folder: Path) -> None:
    """A worker has a process group of its own. It holds a lock for as long as it holds its GPU."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(launcher.pid, signal.SIGKILL)
    launcher.wait()
    deadline = time.monotonic() + 120
    for path in folder.glob("*.group"):
        with path.open() as file:
            while time.monotonic() < deadline:
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(int(path.stem.split("-")[0]), signal.SIGKILL)
                time.sleep(0.1)


def watch(launcher: subprocess.Popen[bytes], folder: Path, predicted: float, nodes: Nodes) -> Report:
    steps, since, longest = 0, time.monotonic(), predicted
    while True:
        has_ended = launcher.poll() is not None
        ranks = [json.loads(it.read_text()) for it in folder.glob("*.steps")]
        done = min(len(it["ends"]) for it in ranks) if len(ranks) == DEVICES_PER_NODE else 0
        if done == STEPS:
            times = [max(it["ends"][n] - it["ends"][n - 1] for it in ranks) for n in range(WARM_UP_STEPS, STEPS)]
            return {"times": times, "peak": max(it["peak"] for it in ranks)}
        if done > steps:
            longest = max(longest, time.monotonic() - since) if steps else longest
            steps, since = done, time.monotonic()
        # The first steps may compile.
        usual = (START_UP_SECONDS if steps < WARM_UP_STEPS else 60) + 10 * longest
        patience = float(os.environ.get("REHEARSE_TIMEOUT", usual))
        if has_ended:
            return {"failure": f"it ended with status {launcher.returncode} after {steps} steps"}
        if time.monotonic() - since > patience:
            return {"failure": f"it hung for {patience:.0f} s after {steps} steps"}
        if nodes.has_failed(folder.name):
            return {}
        time.sleep(0.1)


def run_plan(number: int, arguments: list[str], nodes: Nodes) -> Report:
    """Returns what goes under `measured`."""
    folder, log = WORK / f"plan-{number}", FOLDER / "logs" / f"plan-{number}.node-{NODE}.log"
    folder.mkdir()
    allowed = ",".join(filter(None, [os.environ.get("REHEARSE_ALLOW"), "output"]))
    own = {"JOB_FOLDER": str(folder), "OUTPUT_DIR": str(folder / "output"), "MASTER_PORT": str(PORT + number)}
    variables = {**os.environ, **own, "REHEARSE_ALLOW": allowed, "REHEARSE_WAIT": "0", "PYTHONUNBUFFERED": "1"}
    with log.open("wb") as output:
        command = ["bash", f"{folder}.sh", *arguments]
        launcher = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=variables, start_new_session=True
        )
    try:
        report = watch(launcher, folder, PLANS[number - 1]["predicted"], nodes)
        text = log.read_text(errors="replace")
        if "times" not in report and OUT_OF_MEMORY.search(text):
            report = {"fits": False}
        elif "failure" in report:
            causes = re.findall(r"(?m)^(?:\[rank\d+\]: )?((?:Stopped|\w+Error): .*|.*command not found)", text)
            report["failure"] += f"{': ' + causes[0][:300] if causes else ''}; see {log}"
        reports = nodes.gather(folder.name, report)
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)
        stop(launcher, folder)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDINGS)
    for key in ("fits", "failure"):
        if failed := [it for it in reports if key in it]:
            return failed[0]
    return {
        "step_time": round(statistics.median(map(max, zip(*(it["times"] for it in reports), strict=True))), 6),
        "peak_memory": round(max(it["peak"] for it in reports) / 2**30, 4),
        "memory_kind": "allocated" if ON_GPUS else "device",
    }


def outcome(measured: Report, predicted: float) -> str:
    if "step_time" not in measured:
        return str(measured.get("failure", "it ran out of memory"))
    return f"{measured['step_time']:.3g} s a step ({predicted:.3g} predicted), and {measured['peak_memory']:.1f} GiB"


def end(*_: object) -> None:
    """A second signal must not cut short the stopping of the workers."""
    for ending in ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    sys.exit("The trial was stopped.")


def main() -> None:
    for ending in ENDINGS:
        signal.signal(ending, end)
    (FOLDER / "logs").mkdir(exist_ok=True)
    nodes = Nodes()
    arguments = program_arguments()
    failures = 0
    for number, (plan, scenario) in enumerate(zip(PLANS, SCENARIOS, strict=True), 1):
        if NODE == 0:
            print(f"Plan {number} of {len(PLANS)}: {plan['name']}", flush=True)
        measured = run_plan(number, arguments, nodes)
        failures += "failure" in measured
        if NODE == 0:
            with (FOLDER / "results.jsonl").open("a") as results:
                print(json.dumps({"id": f"plan {number}", **scenario, "measured": measured}), file=results)
            print(f"  {outcome(measured, plan['predicted'])}", flush=True)
    nodes.leave()
    if failures == len(PLANS):
        sys.exit("No plan was measured.")
    if NODE == 0:
        print(f"Now ask again with --measured {FOLDER / 'results.jsonl'}")


if __name__ == "__main__":
    main()
