"""Decides whether a starting Python is one to sample."""

from __future__ import annotations

import os

from .channel import Channel


def start(configuration: str) -> None:
    """Takes `folder/role,interval,budget,memory`, as the plugin or `sparkflame submit` wrote it."""
    folder, _, settings = configuration.rpartition("/")
    role, interval, budget, memory = settings.split(",")
    options = float(interval), float(budget), memory == "true"
    channel = Channel(folder)
    if role == "driver" and "PYSPARK_GATEWAY_PORT" in os.environ:
        from .script import ScriptSampling

        ScriptSampling(channel, *options).start()
    elif role == "executor" and any(key.startswith("PYTHON_WORKER_FACTORY") for key in os.environ):
        from . import daemon

        daemon.wrap_workers(channel, *options)
