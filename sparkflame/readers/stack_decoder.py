"""Decodes segments' stack tables, which mostly repeat one another."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparkflame.model import ProfileBuilder, Stack
from sparkflame.model.terms import Column
from sparkflame.readers.limits import MAX_FRAMES

SEPARATOR = 9_999_999
"""Above any frame's number."""

_ODD = np.uint64(0x9E3779B97F4A7C15)


class StackDecoder:
    """Knows a stack by a 64-bit fingerprint, so that only a new one is ever spelt out."""

    def __init__(self, builder: ProfileBuilder) -> None:
        self._builder = builder
        self._ids: dict[int, int] = {}

    def ids(self, record: Mapping[str, Any], used: Column | None = None) -> Column:
        """The builder's id for each stack of a `stacks` record; maybe -1 if no row uses it."""
        if not len(record["stacks"]):
            return np.zeros(0, np.int64)
        table = _Table(record)
        fingerprints = table.fingerprints()
        ids = np.array([self._ids.get(each, -1) for each in fingerprints], np.int64)
        is_wanted = np.zeros(len(ids), bool)
        is_wanted[slice(None) if used is None else used] = True
        if table.depths[is_wanted].sum() > MAX_FRAMES:
            raise ValueError(f"its stacks have more than {MAX_FRAMES:,} frames, which is the limit")
        new = np.flatnonzero(is_wanted & (ids < 0)).tolist()
        for index, stack in zip(new, table.stacks(new) if new else ()):
            ids[index] = self._ids[fingerprints[index]] = self._builder.stack_id(stack)
        return ids


class _Table:
    """Each entry has the number of frames that it shares with the one before, and then its own."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self._frames = list(map(str, record["frames"]))
        self._flat = flat = _flatten(record["stacks"])
        self._ends = np.append(np.flatnonzero(flat == SEPARATOR), len(flat))
        self._starts = np.append(0, self._ends[:-1] + 1)
        self._shared = shared = flat[self._starts]
        self.depths = shared + self._ends - self._starts - 1
        if shared[0] or (shared[1:] > self.depths[:-1]).any():
            raise ValueError("a stack shares frames that the one before it lacks")
        if self.depths.min() < 1 or (self._ends == self._starts).any():
            raise ValueError("a stack is empty")
        flat[self._starts] = flat[self._ends[:-1]] = 0
        self._parents = _parents(shared.tolist())

    def fingerprints(self) -> list[int]:
        """A sum over a stack's frames and their depths, so shared frames need no second look."""
        starts, shared, parents = self._starts, self._shared, np.array(self._parents)
        lengths = np.diff(starts, append=len(self._flat))
        depths = np.arange(len(self._flat)) - np.repeat(starts - shared, lengths)
        mixed = np.fromiter(map(hash, self._frames), np.int64).view(np.uint64)[self._flat]
        mixed += depths.view(np.uint64) * _ODD
        for _ in range(2):
            mixed ^= mixed >> np.uint64(32)
            mixed *= _ODD
        sums = np.cumsum(mixed)
        inherited = sums[starts[parents] + shared - shared[parents]] - sums[starts[parents]]
        # Each round doubles the number of ancestors that are included.
        while parents.any():
            inherited, parents = inherited + inherited[parents], parents[parents]
        return list((inherited + sums[self._ends - 1] - sums[starts]).tolist())

    def stacks(self, indexes: list[int]) -> list[Stack]:
        """Each starts from the one before, as far as they are alike."""
        names = list(map(sys.intern, self._frames))
        starts, shared = (self._starts + 1).tolist(), self._shared.tolist()
        stacks: list[Stack] = []
        for before, index in zip([-1, *indexes], indexes):
            pieces = []
            depth = int(self.depths[index])
            while depth and index > before:
                pieces.append(self._flat[starts[index] : starts[index] + depth - shared[index]])
                depth, index = shared[index], self._parents[index]
            own = map(names.__getitem__, np.concatenate(pieces[::-1]).tolist()) if pieces else ()
            stacks.append((*(stacks[-1][:depth] if depth else ()), *own))
        return stacks


def _parents(shared: list[int]) -> list[int]:
    """For each entry, the one that spelt its last shared frame; the first, if it shares none."""
    parents: list[int] = []
    for index, depth in enumerate(shared):
        parent = index - 1 if depth else 0
        while parent and shared[parent] >= depth:
            parent = parents[parent]
        parents.append(parent)
    return parents


def _flatten(entries: list[list[int]] | Column) -> Column:
    """A copy of the entries in one array, with separators between them."""
    if isinstance(entries, np.ndarray):
        return entries.astype(np.int64)
    flat = np.array([number for entry in entries for number in (SEPARATOR, *entry)][1:], np.int64)
    if flat.min(initial=0) < 0:
        raise ValueError("a number is negative")
    return flat
