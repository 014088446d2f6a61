"""The time between samples follows what they cost, on made-up costs and no clock."""

import random

import pytest

from sparkflame.worker.budget import Budget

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


def test_a_short_job_gets_samples_on_credit_which_runs_out(jvm):
    found = intervals(jvm, [10 * MS] * 100)
    assert sum(found[:25]) < 10_000 * MS
    overdrawn = 100 * 10 * MS - SHARE * sum(found)
    assert 0 < overdrawn < 300 * MS


def test_cheap_ticks_keep_the_shortest_interval(jvm):
    assert set(intervals(jvm, [MS // 100] * 20)) == {20 * MS}


@pytest.mark.parametrize("stints", [1, 10])
def test_a_worker_earns_its_budget_only_in_tasks(stints):
    budget = Budget(interval=0.001, share=0.01)
    signals = looks = busy = 0
    for _ in range(60 * stints):
        seconds = 2 / stints
        signal_cost, look_cost = seconds / budget.tick * 2e-4, seconds / budget.pause * 5e-4
        budget.spend(seconds, signal_cost, look_cost)
        signals, looks, busy = signals + signal_cost, looks + look_cost, busy + seconds
    assert 0.002 < (signals + looks) / busy < 0.005


def test_idle_time_does_not_put_the_watcher_to_sleep():
    budget = Budget(interval=0.02, share=0.01)
    for _ in range(20):
        budget.spend(1, 0, on_looks=0.1)
    assert budget.pause < 0.5
