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
    path.write_text("".join(json.dumps(job | {"strategy": {"tensor": tensor}}) + "\n" for tensor in (1, 2)))
    with path.open() as lines:
        assert [its.to_dict() for its in rehearse.simulate_batch(lines)] == [
            json.loads(line) for line in program("simulate", "--batch", path).stdout.splitlines()
        ]
