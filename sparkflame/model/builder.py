"""Collects rows from many sources, holding each stack and each set of labels once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model.coverage import Coverage
from sparkflame.model.terms import BARE, KEY_COLUMNS, METRICS, TIME, Column, Labels, Stack
from sparkflame.model.workload import Workload

if TYPE_CHECKING:
    from sparkflame.model.profile import Profile

_ROWS_BEFORE_ADDING_UP = 2_000_000


class ProfileBuilder:
    def __init__(self) -> None:
        self.coverage = Coverage()
        self.workload = Workload()
        self.metrics_of_inputs: Counter[frozenset[str]] = Counter()
        """How many of the absorbed inputs have each set of metrics."""
        self._stacks: dict[Stack, int] = {}
        self._labels: dict[tuple[tuple[str, str | int], ...], int] = {}
        self._batches: list[dict[str, Column]] = []
        self._untimed_rows = 0

    def stack_id(self, stack: Stack) -> int:
        return self._stacks.setdefault(stack, len(self._stacks))

    def stack_ids(self, stacks: Iterable[Stack]) -> Column:
        return np.array(list(map(self.stack_id, stacks)), np.int64)

    def label_ids(self, label_sets: Iterable[Labels]) -> Column:
        known = self._labels
        keys = (tuple(sorted(labels.items())) for labels in label_sets)
        return np.array([known.setdefault(key, len(known)) for key in keys], np.int64)

    def add_rows(self, columns: Mapping[str, Column]) -> None:
        """Takes ids from this builder in `stack` and `labels`; missing columns are zero."""
        self._batches.append(dict(columns))

    def add_profile(self, profile: Profile) -> None:
        columns = dict(profile.columns)
        used, columns["stack"] = np.unique(columns["stack"], return_inverse=True)
        stacks = self.stack_ids(profile.stacks[index] for index in used.tolist())
        columns["stack"] = stacks[columns["stack"]]
        columns["labels"] = self.label_ids(profile.label_sets)[columns["labels"]]
        if len(used):
            self.add_rows(columns)
        self.coverage.add(profile.coverage)
        self.workload.add(profile.workload)

    def metrics_held(self) -> frozenset[str]:
        return frozenset(self._metrics() if self._batches else ())

    def absorb(self, other: ProfileBuilder, is_whole_input: bool = True) -> None:
        """Takes over one input's builder, or one that has absorbed some; it is used up."""
        own = Counter([other.metrics_held()] if is_whole_input and other._batches else [])
        self.metrics_of_inputs += other.metrics_of_inputs or own
        self.coverage.add(other.coverage)
        self.workload.add(other.workload)
        if not (self._stacks or self._labels or self._batches):
            self._stacks, self._labels, self._batches = other._stacks, other._labels, other._batches
            return
        stacks, labels = self.stack_ids(other._stacks), self.label_ids(map(dict, other._labels))
        for batch in other._batches:
            self.add_rows(
                {**batch, "stack": stacks[batch["stack"]], "labels": labels[batch["labels"]]}
            )
            self._untimed_rows += int((batch["end"] == 0).sum())
        # Many folded files repeat the same rows; windows of time never do.
        if self._untimed_rows > _ROWS_BEFORE_ADDING_UP:
            self.add_up()

    def keep_only(self, kept: frozenset[str] | None) -> None:
        """Drops the other labels, and the windows unless "time" is kept. None keeps all."""
        if kept is None:
            return
        old, self._labels = self._labels, {}
        ids = self.label_ids({name: value for name, value in key if name in kept} for key in old)
        for batch in self._batches:
            batch["labels"] = ids[batch["labels"]]
            if "time" not in kept:
                batch["start"] = batch["end"] = np.zeros(len(batch["stack"]), np.int64)

    def add_up(self) -> None:
        """Makes one row of all the rows with the same key."""
        columns = self._columns(self._metrics())
        if len(columns["stack"]):
            order = np.lexsort([columns[name] for name in KEY_COLUMNS])
            keys = np.stack([columns[name][order] for name in KEY_COLUMNS])
            firsts = np.flatnonzero(np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
            values = (name for name in columns if name not in KEY_COLUMNS)
            sums = {name: np.add.reduceat(columns[name][order], firsts) for name in values}
            self._batches = [{**dict(zip(KEY_COLUMNS, keys[:, firsts])), **sums}]
        self._untimed_rows = 0

    def build(self) -> Profile:
        from sparkflame.model.profile import Profile

        metrics = self._metrics()
        if BARE in metrics and len(metrics) > 1:
            raise SparkflameError(
                "some inputs hold bare counts and others hold time, and these cannot be added."
                " Say what a count stands for (--interval 10ms), declare folded files' unit"
                " (--unit ms), or count samples everywhere (--metric samples)"
            )
        label_sets = [dict(key) for key in self._labels]
        columns = self._columns(metrics or ["wall"])
        return Profile(
            list(self._stacks), label_sets, columns, self.coverage, workload=self.workload
        )

    def finish(self, metric: str | None) -> Profile:
        """Builds from absorbed inputs, settling what their unnamed time is a measure of."""
        present = self._metrics()
        if metric == BARE:
            for batch in self._batches:
                counts = batch["count"]
                for name in present:
                    batch.pop(name, None)
                batch[BARE] = counts
            return self.build()
        only_cpu = "cpu" in present and "wall" not in present
        meant = metric if metric in ("wall", "cpu", "lock") else "cpu" if only_cpu else "wall"
        for batch in self._batches:
            if TIME in batch:
                batch[meant] = batch.pop(TIME) + batch.get(meant, 0)
        profile = self.build().filter(metric=metric)
        lacking = sum(
            count
            for metrics, count in self.metrics_of_inputs.items()
            if profile.metric not in {meant if name == TIME else name for name in metrics}
        )
        if lacking:
            self.coverage.notes.append(
                f"{lacking} of {sum(self.metrics_of_inputs.values())} inputs have no"
                f" {profile.metric} and add nothing to it;"
                f" the metrics are {', '.join(profile.metrics)}"
            )
        return replace(profile, chosen_metric=metric)

    def _metrics(self) -> list[str]:
        return [name for name in (*METRICS, TIME) if any(name in batch for batch in self._batches)]

    def _columns(self, metrics: list[str]) -> dict[str, Column]:
        return {name: self._join(name) for name in (*KEY_COLUMNS, "count", *metrics)}

    def _join(self, name: str) -> Column:
        """Zeros are not written, so that a column of them takes no memory."""
        ends = np.cumsum([len(batch["stack"]) for batch in self._batches], dtype=int).tolist()
        joined = np.zeros(ends[-1] if ends else 0, np.int64 if name in KEY_COLUMNS else np.float64)
        for batch, end in zip(self._batches, ends):
            if name in batch and batch[name].any():
                joined[end - len(batch["stack"]) : end] = batch[name]
        return joined
