version: str

def run_command(words: list[bytes], texts: dict[bytes, bytes], /) -> tuple[str, str]:
    """The outcome (status, errors, warnings, text and pictures) and the answer, both as JSON."""

def simulate_each(
    words: list[bytes], texts: dict[bytes, bytes], jobs: list[tuple[bytes, list[bytes]]], /
) -> tuple[str, list[tuple[str, str]]]:
    """The outcome of reading the flags, then for each job its outcome, if it failed, and its answer."""

def report_html(view: str, text: str, /) -> str: ...
