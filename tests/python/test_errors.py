import os
import pickle
import subprocess
import sys

import pytest

import rehearse


def test_an_error_has_its_place_cause_and_fix(tmp_path, program):
    path = tmp_path / "job.yaml"
    path.write_text("workload: {model: gpt-2}\nstrategy: {shardng: full, tensor: x}\n")
    with pytest.raises(rehearse.Error) as caught:
        rehearse.simulate(path)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        (typo,) = [its for its in (error, *error.others) if "shardng" in its.cause]
        assert (typo.file, typo.line, typo.column, typo.place) == (str(path), 2, 12, f"{path}:2:12")
        assert (typo.cause, typo.fix) == ("unknown key `shardng` in `strategy`", "did you mean `sharding`?")
        assert len(error.others) == 1
        assert str(error) == program("simulate", path).stderr.rstrip()


CYCLE = {}
CYCLE["workload"] = CYCLE


@pytest.mark.parametrize(
    "scenario",
    [
        None,
        "",
        "-",
        "missing.yaml",
        "a\0b",
        "a: \0",
        "\ud800",
        "a: \ud800",
        3,
        b"bytes",
        [],
        {},
        CYCLE,
        object(),
        {"workload": {"model": object()}},
        {("a", "b"): 1},
        {"workload": {"model": "gpt-2", "global_batch": float("nan")}},
        {"workload": {"model": "gpt-2", "global_batch": 10**400}},
        "[" * 100_000,
    ],
    ids=lambda its: type(its).__name__,
)
def test_a_bad_scenario_is_an_error(scenario):
    for function in (
        rehearse.simulate,
        rehearse.advise,
        rehearse.compare,
        lambda its: rehearse.sweep(its, {"cluster.nodes": [1]}),
    ):
        with pytest.raises(rehearse.Error) as caught:
            function(scenario)
        assert caught.value.cause


@pytest.mark.parametrize(
    "flags",
    [
        {"top": 0},
        {"html": True, "top": 2},
        {"profile": 3},
        {"top": "two"},
        {"objective": "speed"},
        {"threads": -1},
        {"set": ["nodes"]},
        {"profile": "missing.yaml"},
        {"time_limit": "soon"},
        {"html": "missing/a.html"},
    ],
)
def test_a_bad_flag_is_an_error(job, flags):
    with pytest.raises(rehearse.Error):
        rehearse.advise(job, **flags)


def test_an_input_is_not_overwritten(job_file):
    before = job_file.read_text()
    with pytest.raises(rehearse.Error, match="would be overwritten"):
        rehearse.export(job_file, to="pytorch", output=job_file)
    assert job_file.read_text() == before


def test_a_file_of_another_kind_is_not_overwritten(job, tmp_path):
    script = tmp_path / "train.py"
    script.write_text("print('mine')\n")
    with pytest.raises(rehearse.Error, match="not an export that rehearse wrote"):
        rehearse.export(job, to="pytorch", output=script)
    assert script.read_text() == "print('mine')\n"


def test_input_that_is_passed_over_is_a_warning():
    with pytest.warns(UserWarning, match="the column `Remarks`"):
        rehearse.validate("model,machine,Remarks,step_time\ngpt-2,dgx-a100,checked,1.5\n")


def test_a_refused_export_says_why(job):
    with pytest.warns(UserWarning, match="error: "):
        refused = rehearse.export(job, to="maxtext")
    assert refused.text is None and refused.refusals[0].message in repr(refused)


def test_a_locale_with_decimal_commas_changes_nothing(tmp_path):
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"], capture_output=True).returncode > 1:
        pytest.skip("this machine has no sources of locales")
    code = "import locale, rehearse; locale.setlocale(locale.LC_ALL, 'de'); print(rehearse.catalog().to_dict())"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"LOCPATH": str(tmp_path)}, capture_output=True
    )
    assert done.stdout.decode().strip() == str(rehearse.catalog().to_dict())
