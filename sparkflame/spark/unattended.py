"""Stops what nobody waits for any more."""

import threading
from contextlib import suppress
from typing import Callable


def stop_unattended(*stops: Callable[[], object]) -> None:
    """On a thread, since the caller may be the garbage collector in the middle of a py4j call."""

    def run() -> None:
        for stop in stops:
            with suppress(Exception):
                stop()

    threading.Thread(target=run, name="sparkflame-stop", daemon=True).start()
