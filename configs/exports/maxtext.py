"""Runs the module of MaxText that is its first argument, once the devices and the folder are checked."""

import os
import runpy
import sys
from typing import Any

import jax

from .checks import claim_folder
from .jax_checks import check_devices


def main() -> None:
    module = sys.argv.pop(1)
    sys.path[:0] = [os.getcwd(), os.path.abspath("src")]
    from etils import epath
    from maxtext.utils import max_utils

    connect = max_utils.maybe_initialize_jax_distributed_system

    def checked(keys: dict[str, Any]) -> None:
        connect(keys)
        check_devices()
        folder = epath.Path(keys["base_output_directory"]) / keys["run_name"]
        claim_folder(folder, "checkpoints/[0-9]*", jax.process_index() == 0)

    max_utils.maybe_initialize_jax_distributed_system = checked
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
