"""Turns a Python worker's sampler off or on, as the worker unpickles a task's function."""

from __future__ import annotations

import os
import sys
import traceback
from pathlib import Path
from typing import Any, Callable

from pyspark import cloudpickle

cloudpickle.register_pickle_by_value(sys.modules[__name__])


class WorkerSwitch:
    def __init__(self, folder: str) -> None:
        """Each worker leaves in the folder what its signals cost before its latest task."""
        os.makedirs(folder)
        self.folder = folder
        self.is_on = True

    def carried_by(self, function: Callable[..., Any]) -> Callable[..., Any]:
        vars(function)["switch"] = self
        return function

    def __reduce__(self) -> tuple[Any, ...]:
        return _turn, (self.is_on, self.folder)


def _turn(on: bool, folder: str) -> None:
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(sys._getframe()))
    sampler: Any = next((each for each in owners if type(each).__name__ == "_Worker"), None)
    if sampler is None:
        return
    Path(folder, str(os.getpid())).write_text(str(sampler.signal_cost))
    is_off = sampler.watcher.is_paused
    if on and is_off:
        del sampler.signal.arm
        sampler._schedule.take(sampler.probe.cpu(), sampler.budget.tick)
        sampler.watcher.is_paused = False
        sampler.signal.arm()
    elif not on and not is_off:
        sampler.watcher.is_paused = True
        sampler.signal.arm = lambda: None
        sampler.signal.disarm()
