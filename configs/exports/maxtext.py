"""Runs the module of MaxText that is its first argument, once the devices and the folder are checked."""

import os
import runpy
import sys
from typing import Any

import jax

from .checks import STEPS, check_finished, claim_folder
from .jax_checks import check_devices


def main() -> None:
    module = sys.argv.pop(1)
    sys.path[:0] = [os.getcwd(), os.path.abspath("src")]
    from etils import epath
    from maxtext.utils import max_utils

    connect = max_utils.maybe_initialize_jax_distributed_system

    saved = []

    def checked(keys: dict[str, Any]) -> None:
        connect(keys)
        check_devices()
        folder = epath.Path(keys["base_output_directory"]) / keys["run_name"]
        claim_folder(folder, ["checkpoints/[0-9]*"], jax.process_index() == 0)
        if keys["enable_checkpointing"] and keys["steps"] == STEPS:
            saved.append(folder / "checkpoints")

    max_utils.maybe_initialize_jax_distributed_system = checked
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as end:
        if end.code:
            raise
    # It takes the end of the data for a success. Its steps count from zero.
    for folder in saved:
        check_finished(max((int(it.name) + 1 for it in folder.iterdir() if it.name.isdigit()), default=0))


if __name__ == "__main__":
    main()
