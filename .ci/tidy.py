"""Runs clang-tidy on each file of a build folder, unless it has passed with the same inputs.

Usage: tidy.py BUILD CACHE [PART_OF_A_PATH]
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"


def inputs_of(entry: dict[str, str]) -> bytes:
    """All that the verdict depends on. Comments are kept, since NOLINT is one."""
    words = shlex.split(entry["command"])
    del words[words.index("-o") : words.index("-o") + 2]
    source = subprocess.check_output([*words, "-E", "-C", "-dD"], cwd=entry["directory"])
    tool = subprocess.check_output(["clang-tidy", "--version"]).split(b"Host CPU")[0]
    settings = tool + CONFIG.read_bytes() + Path(__file__).read_bytes() + entry["command"].encode()
    return (settings + source).replace(bytes(ROOT), b"")


def passes(entry: dict[str, str], build: Path, cache: Path) -> bool:
    mark = cache / hashlib.sha256(inputs_of(entry)).hexdigest()
    if mark.exists():
        return True
    own_headers = f"--header-filter=^{ROOT}/(sim|models|tools|tests|include)/"
    command = ["clang-tidy", "-p", str(build), f"--config-file={CONFIG}", "--quiet", own_headers, entry["file"]]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        mark.touch()
    else:
        print(done.stdout, done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, cache: str, part: str = "") -> int:
    Path(cache).mkdir(parents=True, exist_ok=True)
    entries = json.loads((Path(build) / "compile_commands.json").read_text())
    entries = [its for its in entries if part in its["file"] and "embedded_files" not in its["file"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda entry: passes(entry, Path(build), Path(cache)), entries))
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
