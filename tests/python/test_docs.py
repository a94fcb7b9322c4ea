"""The manual's Python, and the example notebook."""

import re
import shutil
from pathlib import Path

import pytest

PAGES = [page for page in (Path("README.md"), *sorted(Path("docs").glob("*.md"))) if "```python" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_every_snippet_runs_and_prints_what_follows_it(page, tmp_path, monkeypatch, capsys):
    snippets = re.findall(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", page.read_text(), re.S)
    for module in ("pandas", "transformers", "dask"):
        if any(module in code for code, _ in snippets):
            pytest.importorskip(module)
    shutil.copytree("configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for code, shown in snippets:
        exec(code, names)
        assert capsys.readouterr().out == shown


def test_the_notebook_runs():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbclient.execute(nbformat.read("docs/tour.ipynb", as_version=4), timeout=120)
    pages = [
        output.data["text/html"]
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "text/html" in output.get("data", {})
    ]
    assert sum("<iframe" in page for page in pages) >= 2 and all("<table" in page for page in pages)
