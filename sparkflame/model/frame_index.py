"""Stacks as arrays of frames' numbers, so that a question about frames is asked once for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count
from typing import Callable

import numpy as np

from sparkflame.model.terms import Column, Stack


class FrameIndex:
    """`flat` has all the stacks, root first. Each begins at its place in `starts`."""

    def __init__(self, frames: list[str], flat: Column, starts: Column) -> None:
        self.frames = frames
        self.flat = flat
        self.starts = starts

    @staticmethod
    def of(stacks: Sequence[Stack]) -> FrameIndex:
        if isinstance(stacks, Stacks):
            return stacks.frame_index
        numbers: dict[str, int] = defaultdict(count().__next__)
        starts = np.cumsum([0, *map(len, stacks)])
        flat = map(numbers.__getitem__, chain.from_iterable(stacks))
        numbered = np.fromiter(flat, np.int32, starts[-1])
        return FrameIndex(list(numbers), numbered, starts)

    def only(self, stacks: Column) -> FrameIndex:
        """Takes their numbers, in order and each once."""
        if len(stacks) == len(self.starts) - 1:
            return self
        depths = self.starts[stacks + 1] - self.starts[stacks]
        starts = np.append(0, np.cumsum(depths))
        places = np.repeat(self.starts[stacks] - starts[:-1], depths) + np.arange(starts[-1])
        return FrameIndex(self.frames, self.flat[places], starts)

    @cached_property
    def present(self) -> list[int]:
        is_present = np.zeros(len(self.frames), bool)
        is_present[self.flat] = True
        return list(np.flatnonzero(is_present).tolist())

    def flags(self, test: Callable[[str], object]) -> Column:
        """By frame."""
        flags = np.zeros(len(self.frames), bool)
        flags[[frame for frame in self.present if test(self.frames[frame])]] = True
        return flags

    def places(self, flags: Column) -> Column:
        return np.flatnonzero(flags.take(self.flat) if flags.any() else ())

    def stacks_at(self, places: Column) -> Column:
        return np.searchsorted(self.starts, places, "right") - 1

    def find(self, test: Callable[[str], object], innermost: bool = True) -> Column:
        """For each stack, the number of the frame that passes; -1 if none does."""
        places = self.places(self.flags(test))
        edges = np.searchsorted(places, self.starts)
        has_one = edges[1:] > edges[:-1]
        found = np.full(len(has_one), -1)
        found[has_one] = self.flat[places[(edges[1:] - 1 if innermost else edges[:-1])[has_one]]]
        return found

    @cached_property
    def _once_each(self) -> tuple[Column, Column]:
        """The frames without a stack's repeats, and how many each stack then has."""
        width = np.min_scalar_type(max(1 << 16, len(self.frames) * len(self.starts)))
        offsets = np.arange(len(self.starts), dtype=width) * width.type(len(self.frames))
        keys = np.repeat(offsets[:-1], np.diff(self.starts)) + self.flat.astype(width)
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]
        depths = np.diff(np.searchsorted(keys, offsets))
        return (keys - np.repeat(offsets[:-1], depths)).astype(np.intp), depths

    def sums(self, values: Column) -> tuple[Column, Column]:
        """Self and total by frame, from a value for each stack. Recursion counts once."""
        frames, depths = self._once_each
        own = np.bincount(self.flat[self.starts[1:] - 1], values, len(self.frames))
        return own, np.bincount(frames, np.repeat(values, depths), len(self.frames))


class Stacks(list[Stack]):
    """A profile's stacks. They never change, and all its parts share them and their index."""

    @cached_property
    def frame_index(self) -> FrameIndex:
        return FrameIndex.of(tuple(self))


def used_stacks(ids: Column) -> Column:
    """The distinct ones, in order, at a fraction of the cost of sorting."""
    return np.flatnonzero(np.bincount(ids))
