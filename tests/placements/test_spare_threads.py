"""When a crowd's spare thread leaves, with the threads' turns played in a fixed order."""

import contextvars
import threading

import pytest

from tfue.runtime import scheduling


@pytest.mark.parametrize(
    ("slow_job", "has_company", "left"),
    [(1000, True, 3), (1000, False, 0), (-1, True, 0)],
    ids=["quick jobs that another thread serves too", "quick jobs that only it serves", "slow jobs"],
)
def test_a_spare_thread_stays_only_while_it_is_needed(monkeypatch, slow_job, has_company, left):
    monkeypatch.setattr(scheduling, "_SLOW_JOB", slow_job)
    worker = scheduling.Worker(threading.Lock())
    queues = [scheduling.JobQueue() for _ in range(5)]

    def job(is_first):
        if is_first and has_company:
            worker.run_waiting_jobs(1)

    for jobs in queues:
        jobs.add((contextvars.Context(), job, jobs is queues[0]))
        worker.adopt(jobs)
    worker.run_waiting_jobs(is_spare=True)
    assert sum(len(jobs.jobs) for jobs in queues) == left
