version: str

def run_command(words: list[bytes], texts: dict[bytes, bytes], /) -> tuple[str, str]:
    """The outcome (status, errors, warnings, text and pictures) and the answer, both as JSON."""

def simulate_each(
    words: list[bytes], texts: dict[bytes, bytes], jobs: list[tuple[bytes, list[bytes]]], /
) -> tuple[str, list[tuple[int, str]]]:
    """The outcome of reading the flags, then for each job its status and its answer or, from 2 on, its outcome."""

def report_html(view: str, text: str, /) -> str: ...
