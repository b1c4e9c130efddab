"""A cluster's worker, without Ray."""

from contextlib import closing

from tests.policy.game import untrained
from tfue.training.cluster.worker import Setup, Worker
from tfue.training.collector import rollout_models


def test_each_worker_s_agents_have_their_own_rows():
    worker = Worker()
    mapping, _ = worker.launch(None, Setup("cartpole", 2, {}, "per-group", [], 1, 0.99, 0.99, False))
    with closing(worker._collector.tracker.game):
        models = rollout_models(mapping, {spec.name: untrained(spec.layout) for spec in mapping.specs})
        rows = [{each.row for each in worker.collect(number, models, 600, {}, 0, None).episodes} for number in (0, 3)]
    assert rows == [{0, 1}, {6, 7}]
