import json
import pickle

import pytest

import rehearse


def test_a_sweep_has_each_combination_as_simulate_gives_it(job):
    results = rehearse.sweep(job, {"cluster.nodes": range(1, 3), "strategy.sharding": ["none", "full"]})
    assert [tuple(its.settings.values()) for its in results] == [(1, "none"), (1, "full"), (2, "none"), (2, "full")]
    for result in pickle.loads(pickle.dumps(results)):
        assert result.error is None
        assert result.to_dict() == rehearse.simulate(job, set=result.settings).to_dict()


def test_a_combination_that_cannot_run_keeps_its_place(job):
    runs, fails = rehearse.sweep(job, {"strategy.tensor": [4, 8]})
    assert runs.fits and not fails.fits and fails.step_time is None
    assert [its.fits for its in rehearse.sweep(job, {"strategy.tensor": [8]})] == [False]
    assert fails.error.cause == "tensor 8 does not divide the 12 heads"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"cluster.nodse": [1, 2]}, "unknown key `nodse`"),
        ({"a": range(10**12)}, "combinations"),
        ([1], "must be a dict"),
    ],
)
def test_a_fault_of_the_whole_sweep_is_raised(job, values, cause):
    with pytest.raises(rehearse.Error, match=cause):
        rehearse.sweep(job, values)


def test_a_batch_is_that_of_the_command(job, tmp_path, program):
    path = tmp_path / "jobs.jsonl"
    jobs = [job | {"strategy": {"tensor": tensor}} for tensor in (1, 2)]
    path.write_text("# two jobs\n" + "\n\n".join(map(json.dumps, jobs)))
    printed = [json.loads(line) for line in program("simulate", "--batch", path).stdout.splitlines()]
    assert len(printed) == 2
    for given in (path, jobs):
        assert [its.to_dict() for its in rehearse.simulate_batch(given)] == printed


def test_each_result_has_its_status_and_a_slice_is_a_table(job):
    results = rehearse.sweep(job, {"workload.model": ["gpt-2", "llama-3-70b", "gpt-9"]})
    assert [its.exit_status for its in results] == [0, 1, 2]
    assert results[:2]._repr_html_().count("<tr>") == 3
