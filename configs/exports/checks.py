"""What every exported program checks. An export holds this code in place of its import."""

import errno
import fcntl
import hashlib
import itertools
import os
import re
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

JOB: str = ""
DEVICE: str = "cpu"
DEVICE_NAME: str = ""
DEVICE_MEMORY: int = 0  # bytes
WORLD_SIZE: int = 1
NODES: int = 1
POOLS: list[dict[str, Any]] = []  # of unlike machines, in the order of their processes
USES_SOCKETS: bool = False
GLOBAL_BATCH: int = 1
SEQ_LEN: int | None = None
STEPS: int | None = None
SAVE_STEPS: int = 1
OUTPUT_DIR = os.environ.get("OUTPUT_DIR", "output")
MARKER = "rehearse-job.txt"
MOST_PASSES = 5  # over the data, unless epochs or steps are planned
is_claimed = False
if USES_SOCKETS:
    # NCCL needs one network for all nodes.
    os.environ.setdefault("NCCL_NET", "Socket")


def pools_by_rank() -> list[dict[str, Any]]:
    return [pool for pool in POOLS for _ in range(pool["processes"])]


def own_pool() -> dict[str, Any]:
    """Empty where all machines are alike."""
    return next(iter(pools_by_rank()[int(os.environ.get("RANK", 0)) :]), {})


def require(holds: object, subject: str, message: str) -> None:
    """Stops the job, unless REHEARSE_ALLOW lists the subject: devices, model, data or output."""
    if holds:
        return
    allowed = [it for it in os.environ.get("REHEARSE_ALLOW", "").split(",") if it]
    if subject not in allowed:
        sys.exit(f"Stopped: {message}\nTo go on all the same, set REHEARSE_ALLOW={','.join([*allowed, subject])}.")
    print(f"Warning: {message}", file=sys.stderr)


def check_count(found: int, what: str) -> None:
    require(
        found == WORLD_SIZE,
        "devices",
        f"the plan is for {WORLD_SIZE} {what} on {NODES} node(s), and this job has {found}. "
        "Start it as the top of the export says, or export again for this cluster.",
    )


def check_gpu(name: str, memory: float | None = None) -> None:
    words = set(re.split(r"[^a-z0-9]+", name.lower()))
    planned, planned_memory = own_pool().get("name", DEVICE_NAME), own_pool().get("memory", DEVICE_MEMORY)
    is_large_enough = memory is None or memory > 0.9 * planned_memory
    size = f" with {memory / 2**30:.0f} GiB" if memory else ""
    require(
        set(planned.lower().split()) <= words and is_large_enough,
        "devices",
        f"the plan is for {planned or 'a GPU'} with {planned_memory / 2**30:.0f} GiB, and this is {name}{size}. "
        + ("Number the nodes pool by pool." if POOLS else "Export again for this machine."),
    )


def check_passes(passes: float, data: str) -> None:
    require(
        passes <= MOST_PASSES,
        "data",
        f"the run would go over {data} {passes:.0f} times. Give it more data, or plan a shorter run.",
    )


def job_identity() -> str:
    """The arguments are hashed, since they may hold secrets. Those that change nothing of the training are left out."""
    arguments = re.sub(r" \S*(_token|logging_\w+|log-interval|report_to)[ =]\S+", "", " ".join(["", *sys.argv[1:]]))
    return f"{JOB}\nArguments: {hashlib.sha256(arguments.encode(errors='replace')).hexdigest()[:16]}\n"


def lock(marker: Path) -> bool:
    """Until this process ends. False if another holds the lock; a file system without locks cannot tell."""
    try:
        fcntl.lockf(os.open(marker, os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN)
    return True


def claim_folder(folder: Path, saved: list[str], is_first: bool) -> None:
    """Marks the folder as this job's, so that it neither writes over another's work nor resumes it.

    `saved` has patterns for what the job saves. A folder without any passes on from a job that has ended.
    """
    global is_claimed
    is_claimed = True
    marker = folder / MARKER
    own = job_identity()
    advice = "Set OUTPUT_DIR to another folder."
    is_empty = not folder.exists() or not any(folder.iterdir())
    owner = marker.read_text() if marker.exists() else None
    require(is_empty or owner is not None, "output", f"{folder} holds files of something else. {advice}")
    is_taken = owner not in (None, "", own) and any(any(folder.glob(it)) for it in saved)
    require(not is_taken, "output", f"{folder} holds the checkpoints of another job, or of other arguments. {advice}")
    if is_first:
        require(owner is None or lock(marker), "output", f"another job is running in {folder}. {advice}")
        if owner != own:
            folder.mkdir(parents=True, exist_ok=True)
            marker.write_text(own)
            # Closing the file has released the lock.
            lock(marker)
    deadline = time.monotonic() + float(os.environ.get("REHEARSE_WAIT", 120))
    while not (is_shared := marker.exists()) and time.monotonic() < deadline:
        time.sleep(0.2)
    require(is_shared, "output", f"the first node has not written to {folder}. Set OUTPUT_DIR to a shared folder.")


def warn_of_own_loop() -> None:
    if not is_claimed:
        warnings.warn("Nothing is saved or resumed unless `plan.train` runs the steps.", stacklevel=1)


def remaining_steps(batches: Iterable[Any], done: int) -> Iterator[tuple[int, Any]]:
    """Numbers the batches, and leaves out those that the job had used before its checkpoint."""
    if done:
        print(f"Resuming after step {done}.", flush=True)
    return enumerate(itertools.islice(batches, done, STEPS) if done != STEPS else (), done + 1)


def check_finished(done: int) -> None:
    """A loader may drop the odd batch, which the plan counts."""
    require(
        done >= (0.99 * STEPS - 1 if STEPS else 1),
        "data",
        f"the data ended after {done} of {STEPS or 'any number of'} steps. Give it all the epochs of the run.",
    )
