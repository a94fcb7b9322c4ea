"""The commands that the program itself answers. The package holds a copy of it."""

from __future__ import annotations

import atexit
import os
import subprocess
from typing import Literal

from ._errors import Error, refusal
from ._input import CommandLine

PROGRAM = os.path.join(os.path.dirname(__file__), "bin", "rehearse")


def _error_in(stderr: str) -> Error:
    cause, _, fix = stderr.strip().removeprefix("error: ").partition("\nhelp: ")
    return refusal(cause, fix)


class Playground:
    """A running playground. It ends with `stop`, or with Python."""

    def __init__(self, line: CommandLine) -> None:
        self._process = subprocess.Popen(
            [PROGRAM, *line.words()], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.url: str = self._process.stdout.readline().strip() if self._process.stdout else ""
        if not self.url:
            raise _error_in(self._process.communicate()[1])
        atexit.register(self.stop)

    def stop(self) -> None:
        if self._process.poll() is None:
            self._process.terminate()
            self._process.communicate()

    def __repr__(self) -> str:
        return f"The playground at {self.url}"


def playground(*, port: int | None = None, no_open: bool = False, threads: int | None = None) -> Playground:
    """Serves the playground on 127.0.0.1, opens the browser, and returns at once."""
    return Playground(CommandLine("playground", locals()))


def _printed(*words: str) -> str:
    done = subprocess.run([PROGRAM, *words], capture_output=True, text=True)
    if done.returncode != 0:
        raise _error_in(done.stderr)
    return done.stdout


def completion(shell: Literal["bash", "zsh", "fish"]) -> str:
    """The completion script for a shell."""
    return _printed("completion", shell)


def man() -> str:
    """The manual page, in roff."""
    return _printed("man")
