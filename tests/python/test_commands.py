import datetime
import inspect
import json
import pickle
import re
import typing
import urllib.request
from pathlib import Path

import pytest

import rehearse

FROZEN = "tests/frozen/other/"
SERVERS = "tests/frozen/servers.yaml"

CALLS = [
    (
        lambda: rehearse.advise(
            model="gpt-2", tokens=1e9, max_devices=8, top=2, objective="cost", why_not={"kind": "cpu"}
        ),
        "advise --model gpt-2 --tokens 1B --max-devices 8 --top 2 --objective cost --why-not kind=cpu",
    ),
    (
        lambda: rehearse.advise(
            model="gpt-2", tokens="1B", max_devices=8, deadline=datetime.timedelta(hours=2), budget=50
        ),
        "advise --model gpt-2 --tokens 1B --max-devices 8 --deadline 2h --budget 50",
    ),
    (
        lambda: rehearse.simulate(SERVERS, set={"workload.optimizer": "sgd"}),
        f"simulate {SERVERS} --set workload.optimizer=sgd",
    ),
    (lambda: rehearse.simulate(FROZEN + "collective.yaml"), f"simulate {FROZEN}collective.yaml"),
    (
        lambda: rehearse.simulate("configs/examples/too-big-for-one-gpu.yaml", as_given=True),
        "simulate configs/examples/too-big-for-one-gpu.yaml --as-given",
    ),
    (lambda: rehearse.explain(Path(SERVERS)), f"explain {SERVERS}"),
    (
        lambda: rehearse.compare("configs/examples/reduction-server.yaml", vary={"nodes": [2, 4]}, as_given=True),
        "compare configs/examples/reduction-server.yaml --vary nodes=2,4 --as-given",
    ),
    (lambda: rehearse.learn(), "learn"),
    (lambda: rehearse.learn("pipeline-bubble"), "learn pipeline-bubble"),
    (
        lambda: rehearse.check(FROZEN + "spec.yaml", workload=FROZEN + "reducers.yaml"),
        f"check {FROZEN}spec.yaml --workload {FROZEN}reducers.yaml",
    ),
    (
        lambda: rehearse.export("configs/examples/qlora.yaml", to="transformers"),
        "export configs/examples/qlora.yaml --to transformers",
    ),
    (
        lambda: rehearse.import_(FROZEN + "megatron-command.txt", machine="dgx-h100"),
        f"import {FROZEN}megatron-command.txt --machine dgx-h100",
    ),
    (lambda: rehearse.model("gpt-2"), "model gpt-2"),
    (lambda: rehearse.catalog(catalog=[FROZEN + "catalog.yaml"]), f"catalog --catalog {FROZEN}catalog.yaml"),
    (
        lambda: rehearse.validate(FROZEN + "runs.csv", profile=FROZEN + "profile.yaml"),
        f"validate {FROZEN}runs.csv --profile {FROZEN}profile.yaml",
    ),
    (lambda: rehearse.calibrate(FROZEN + "runs.csv", output="/dev/null"), f"calibrate {FROZEN}runs.csv -o /dev/null"),
    (lambda: rehearse.fit(FROZEN + "runs.csv"), f"fit {FROZEN}runs.csv"),
]


def undeclared_keys(document):
    declared = typing.get_type_hints(type(document))
    found = set(document.to_dict()) - {*declared, "schema_version"} if declared else set()
    for name in declared:
        value = getattr(document, name)
        for item in value if isinstance(value, rehearse.Table) else [value]:
            found |= undeclared_keys(item) if isinstance(item, rehearse.Document) else set()
    return found


@pytest.mark.parametrize(("call", "command"), CALLS, ids=[command.split()[0] for _, command in CALLS])
def test_an_answer_is_that_of_the_command(call, command, program):
    answer = call()
    printed = program(*command.split(), "--json")
    assert answer.to_dict() == json.loads(printed.stdout)
    assert answer.exit_status == printed.returncode
    assert undeclared_keys(answer) == set()
    copy = pickle.loads(pickle.dumps(answer))
    assert copy == answer and repr(copy) == repr(answer) and copy._repr_html_() == answer._repr_html_()
    # Advice repeats the flags as they were spelled.
    if not command.startswith("advise"):
        assert repr(answer) == program(*command.split()).stdout.rstrip()


def test_every_command_is_a_function_and_every_flag_a_keyword(program):
    for command in re.findall(r"^\.SS (\w+)", rehearse.man(), re.M):
        function = getattr(rehearse, "import_" if command == "import" else command)
        flags = set(re.findall(r"^  (?:-\w,)?--([\w-]+)", program(command, "--help").stdout, re.M))
        # Every answer has its JSON, and `simulate_batch` is a function of its own.
        assert {flag.replace("-", "_") for flag in flags - {"help", "json", "batch"}} <= set(
            inspect.signature(function).parameters
        )


def test_the_frozen_names_are_all_there():
    lists = [path.read_text() for path in Path("tests/frozen").glob("*/python-names.txt")]
    assert len(lists) >= 2
    for line in "".join(lists).splitlines():
        name, *members = line.split()
        its = getattr(rehearse, name)
        known = (
            {*dir(its), *typing.get_type_hints(its)} if inspect.isclass(its) else set(inspect.signature(its).parameters)
        )
        # A name may go only with an upgrade step.
        assert all(f"`{member}` is gone" in Path("CHANGELOG.md").read_text() for member in set(members) - known), name


def test_a_scenario_is_a_dict_a_text_a_path_or_an_answer(job, job_file):
    result = rehearse.simulate(job)
    text = "workload: {model: gpt-2, global_batch: 64, tokens: 1B}\r\n"
    text += "cluster: {machine: a2-highgpu-8g, nodes: 2}\r\nstrategy: {micro_batch: 1}"
    for scenario in (text, "\ufeff" + text, json.dumps(job), job_file, str(job_file)):
        assert rehearse.simulate(scenario) == result
    assert rehearse.simulate(result).step_time == result.step_time
    advice = rehearse.advise(job)
    assert rehearse.simulate(advice).step_time == advice.recommended.step_time
    assert result.devices == 16 and result.step_time_range[0] < result.step_time
    assert rehearse.compare(job, text.replace("nodes: 2", "nodes: 1"), as_given=True).options[1].devices == 8


def test_a_model_may_be_a_config_of_transformers(job):
    transformers = pytest.importorskip("transformers")
    # The counts that their makers publish.
    assert rehearse.model(transformers.GPT2Config()).parameters == 124_439_808
    assert rehearse.simulate(job, model=transformers.LlamaConfig()).parameters == 6_738_415_616
    job["workload"]["model"] = transformers.MixtralConfig()
    assert rehearse.simulate(job).parameters == 46_702_792_704
    assert rehearse.model(transformers.ViTConfig()).model["layers"] == 12


def test_flags_write_their_files(job, tmp_path):
    rehearse.simulate(job, html=tmp_path / "a.html", trace=tmp_path / "a.json")
    assert '"kind":"step"' in (tmp_path / "a.html").read_text()
    assert json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    assert rehearse.export(job, to="pytorch", output=tmp_path / "a.py").text == (tmp_path / "a.py").read_text()
    assert rehearse.init(tmp_path / "a.yaml") == (tmp_path / "a.yaml").read_text()
    assert "workload" in rehearse.schema()["properties"]


def test_a_path_may_start_at_home(job, job_file, monkeypatch):
    monkeypatch.setenv("HOME", str(job_file.parent))
    assert rehearse.simulate("~/job.yaml", html="~/a.html") == rehearse.simulate(job)
    assert (job_file.parent / "a.html").exists()


def test_runs_may_be_dicts(job):
    step = rehearse.simulate(job).step_time
    assert rehearse.validate([job | {"measured": {"step_time": 2 * step}}]).runs[0].error == pytest.approx(-0.5)


def test_a_notebook_gets_tables_and_pictures_in_which_names_stay_text(job):
    job["cluster"]["machine"] = {
        "base": "a2-highgpu-8g",
        "name": '"><img src=x>',
        "accelerator": {"base": "a100-40gb", "name": "<img>"},
    }
    for answer in (rehearse.simulate(job), rehearse.advise(job)):
        assert re.fullmatch(
            '<table>.*</table><iframe sandbox="allow-scripts"[^<>]*></iframe>', answer._repr_html_(), re.S
        )
        assert "<img" not in answer._repr_html_()
        assert '"kind":"bars"' in answer.to_html()


def test_plans_become_a_data_frame(job):
    pytest.importorskip("pandas")
    advice = rehearse.advise(job, top=3)
    assert list(advice.to_pandas()["step_time"]) == [plan["step_time"] for plan in advice.to_dict()["plans"]]
    assert list(rehearse.sweep(job, {"cluster.nodes": [1, 2]}).to_pandas()["cluster.nodes"]) == [1, 2]


def test_the_playground_starts_and_stops():
    server = rehearse.playground(no_open=True)
    try:
        assert (
            b"rehearse playground"
            in urllib.request.build_opener(urllib.request.ProxyHandler({})).open(server.url).read()
        )
        with pytest.raises(rehearse.Error, match="is in use"):
            rehearse.playground(no_open=True, port=int(server.url.split(":")[-1].strip("/")))
    finally:
        server.stop()


def test_a_cluster_is_drawn_and_designs_are_compared_on_a_mix():
    cluster = {"machine": {"base": "dgx-h100", "purchase_price": 300_000}, "nodes": 2}
    assert rehearse.draw({"cluster": cluster}).svg.count("<svg") == 1
    small, large = ({"workload": {"model": "gpt-2", "global_batch": it}} for it in (64, 1024))
    buying = rehearse.compare(
        {**small, "cluster": cluster}, vary={"cluster.nodes": [1, 2]}, workload=[(small, 3), large], budget=400_000
    ).buying
    assert buying["best"] == "cluster.nodes=1"
