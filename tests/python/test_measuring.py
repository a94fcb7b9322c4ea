import json

import pytest

import rehearse

JOB = {
    "workload": {"model": "gpt-2", "seq_len": 1024, "global_batch": 64, "precision": "bf16"},
    "cluster": {"machine": "dgx-a100"},
}


def test_a_trial_is_written_and_its_results_are_taken_as_dicts(tmp_path):
    trial = rehearse.trial(JOB, output=tmp_path / "trial", plans=2)
    scenarios = [json.loads(it) for it in (tmp_path / "trial/plans.jsonl").read_text().splitlines()]
    assert scenarios == [it.scenario for it in trial.plans] and len(scenarios) == 2
    result = rehearse.simulate(scenarios[1], measured=[{**scenarios[1], "measured": {"step_time": 0.25}}])
    assert result.measured and result.step_time == pytest.approx(0.25)


def test_a_step_time_is_diagnosed():
    found = rehearse.diagnose({**JOB, "strategy": {"micro_batch": 8}}, step_time=1.0)
    assert found.suspects[0].cause == "unknown" and "torch.profiler" in found.suspects[0].try_
    assert found.suspects[0].time == pytest.approx(1 - found.predicted.step_time)
