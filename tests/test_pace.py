"""The time between samples follows what they cost, on made-up costs and no clock."""

import random

import pytest

from sparkflame.worker.reporter import Reporter
from sparkflame.worker.schedule import Schedule

MS = 1_000_000
SHARE = 0.005


def intervals(jvm, costs):
    pace = jvm.io.sparkflame.sampling.Pace(20 * MS, SHARE)
    found = []
    for cost in costs:
        pace.record(cost, 1)
        found.append(pace.intervalNanos())
    return found


def test_rare_slow_ticks_are_paid_for(jvm):
    dice = random.Random(1)
    costs = [20 * MS if dice.random() < 0.02 else MS // 2 for _ in range(1500)]
    assert sum(costs) / sum(intervals(jvm, costs)) == pytest.approx(SHARE, rel=0.05)


def test_a_frozen_jvm_neither_silences_the_sampler_nor_slows_it_for_good(jvm):
    found = intervals(jvm, [MS] * 100 + [60_000 * MS] + [MS] * 200)
    usual = found[99]
    assert max(found) <= 4.1 * usual
    assert found[-1] == pytest.approx(usual, rel=0.01)


def test_repeated_long_stalls_are_paid_for(jvm):
    costs = [2000 * MS if tick % 20 == 0 else MS for tick in range(1000)]
    assert sum(costs) / sum(intervals(jvm, costs)) == pytest.approx(SHARE, rel=0.05)


def test_a_short_job_gets_samples_on_credit_which_runs_out(jvm):
    found = intervals(jvm, [10 * MS] * 100)
    assert sum(found[:25]) < 10_000 * MS
    overdrawn = 100 * 10 * MS - SHARE * sum(found)
    assert 0 < overdrawn < 300 * MS


def test_cheap_ticks_keep_the_shortest_interval(jvm):
    assert set(intervals(jvm, [MS // 100] * 20)) == {20 * MS}


class Worker(Reporter):
    """Its clocks move only as the test says."""

    now = 0.0
    number = 0

    def task(self):
        return self.number

    def _read_clocks(self):
        return super()._read_clocks()._replace(time=self.now)

    def run_task(self, idle, seconds):
        self.number += 1
        self.now += idle + seconds
        self.signal_samples.append((self.now - seconds, self.number, (), 0, ""))
        self.signal_cost += seconds / self.budget.tick * 2e-4
        self.watcher.cost += seconds / self.budget.pause * 5e-3 + idle * 1e-3
        self.watcher.idle_cost += idle * 1e-3
        self.report(last=False)


@pytest.mark.parametrize("idle", [0, 60])
def test_a_worker_keeps_to_the_budget_of_its_time_in_tasks(idle):
    worker = Worker(interval=0.001, budget=0.01, send=lambda report: None)
    for _ in range(40):
        worker.run_task(idle, seconds=2)
    worker.probe.close()
    assert 2e-4 / worker.budget.tick == pytest.approx(0.004, rel=0.05)
    assert 5e-3 / worker.budget.pause == pytest.approx(0.0016, rel=0.05)


def test_a_loop_as_long_as_the_tick_is_sampled_all_round():
    schedule, tick = Schedule(0), 0.01
    first_third = whole = 0
    for _ in range(6000):
        due = schedule.due
        seconds = schedule.take(due, tick)
        first_third += seconds * (due % tick < tick / 3)
        whole += seconds
    assert whole == pytest.approx(60, abs=0.02)
    assert first_third / whole == pytest.approx(1 / 3, abs=0.035)
