"""Collects rows from many sources, holding each stack and each set of labels once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from sparkflame.model.coverage import Coverage
from sparkflame.model.terms import KEY_COLUMNS, METRICS, Column, Labels, Stack

if TYPE_CHECKING:
    from sparkflame.model.profile import Profile


class ProfileBuilder:
    def __init__(self) -> None:
        self.coverage = Coverage()
        self._stacks: dict[Stack, int] = {}
        self._labels: dict[tuple[tuple[str, str | int], ...], int] = {}
        self._batches: list[dict[str, Column]] = []

    def stack_ids(self, stacks: Iterable[Stack]) -> Column:
        known = self._stacks
        return np.array([known.setdefault(stack, len(known)) for stack in stacks], np.int64)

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

    def absorb(self, other: ProfileBuilder) -> None:
        """Takes over another builder's rows; the other must not be used again."""
        if self._batches or self._stacks or self._labels:
            self.add_profile(other.build())
        else:
            self._stacks, self._labels, self._batches = other._stacks, other._labels, other._batches
            self.coverage.add(other.coverage)

    def build(self) -> Profile:
        from sparkflame.model.profile import Profile

        metrics = [name for name in METRICS if any(name in batch for batch in self._batches)]
        columns = {name: self._join(name, np.int64) for name in KEY_COLUMNS}
        for name in ("count", *(metrics or ["wall"])):
            columns[name] = self._join(name, np.float64)
        label_sets = [dict(key) for key in self._labels]
        return Profile(list(self._stacks), label_sets, columns, self.coverage)

    def _join(self, name: str, dtype: type) -> Column:
        parts = [
            batch[name] if name in batch else np.zeros(len(batch["stack"]), dtype)
            for batch in self._batches
        ]
        return np.concatenate(parts, dtype=dtype) if parts else np.zeros(0, dtype)
