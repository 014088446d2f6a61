"""Garbage with finalizers, made so that the next allocation on any thread starts a collection.

With no argument, each case runs in the driver's script and then in a Spark task. With the path of
the worker code, they run under the sampler alone, on any Python.
"""

import faulthandler
import gc
import json
import os
import signal
import sqlite3
import sys
import threading
import time
import weakref

SECONDS = float(os.environ.get("CASE_SECONDS", 1))


class Ring:
    def __init__(self, held=None):
        self.itself, self.held = self, held


def sleep_on_the_brink(round_number):
    def in_a_new_frame():
        time.sleep(0.004)

    brink = gc.get_threshold()[0] - round_number % 3
    ballast = []
    for _ in range(brink):
        if gc.get_count()[0] >= brink:
            break
        ballast.append([])
    in_a_new_frame()
    gc.collect(0)


def repeat(make_garbage):
    """A hang ends the process."""
    faulthandler.dump_traceback_later(SECONDS + 30, exit=True, file=sys.__stderr__)
    end, rounds = time.monotonic() + SECONDS, 0
    while time.monotonic() < end:
        rounds += 1
        make_garbage()
        sleep_on_the_brink(rounds)
    gc.collect()
    faulthandler.cancel_dump_traceback_later()
    return rounds


def rows_lost():
    """SQLite refuses a connection's use from another thread."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE rows (x)")

    class Row(Ring):
        def __del__(self):
            database.execute("INSERT INTO rows VALUES (1)")

    return repeat(Row) - database.execute("SELECT count(*) FROM rows").fetchone()[0]


def callbacks_on_other_threads():
    threads, references = set(), []

    def note(*_):
        threads.add(threading.get_ident())

    def make_garbage():
        code = compile("time.sleep(0.002); sum(range(20_000))", "<made>", "exec")
        references.extend(weakref.ref(each, note) for each in (Ring(), code))
        exec(code, {"time": time})

    gc.callbacks.append(note)
    repeat(make_garbage)
    gc.callbacks.remove(note)
    return len(threads) - 1


def code_kept_alive():
    kept = []

    def run_code():
        code = compile("time.sleep(0.002); sum(range(100_000))", "<made>", "exec")
        reference = weakref.ref(code)
        exec(code, {"time": time})
        del code
        if reference():
            gc.collect()  # Without a GIL, only the collector frees code.
        kept.append(reference() is not None)

    repeat(run_code)
    return sum(kept)


def thread_locals_hang():
    return int(not repeat(lambda: Ring(threading.local())))


def slow_finalizers_hang():
    class Slow:
        def __del__(self):
            time.sleep(0.005)

    def make_garbage():
        thread = threading.Thread(target=int)
        thread.start()
        thread.join()
        Ring(Slow())

    return int(not repeat(make_garbage))


def collector_changes():
    changes, threshold = [], gc.get_threshold()
    for wanted in (False, True):
        gc.enable() if wanted else gc.disable()
        end = time.monotonic() + SECONDS / 2
        while time.monotonic() < end:
            time.sleep(0)
            changes += [1] * ((gc.isenabled(), gc.get_threshold()) != (wanted, threshold))
    return len(changes)


def signals_to_the_jobs_handler():
    received = []
    for _ in range(20):
        sum(range(300_000))
        previous = signal.signal(signal.SIGURG, lambda *_: received.append(1))
        sum(range(1_000_000))
        signal.signal(signal.SIGURG, previous)
    return len(received) + (previous != signal.SIG_DFL)


CASES = [
    rows_lost,
    callbacks_on_other_threads,
    code_kept_alive,
    thread_locals_hang,
    slow_finalizers_hang,
    collector_changes,
    signals_to_the_jobs_handler,
]


def other_threads():
    return set(os.listdir("/proc/self/task")) - {str(os.getpid())}


def traces(samplers_threads):
    handlers = signal.getsignal(signal.SIGURG) != signal.SIG_DFL
    patches = [signal.set_wakeup_fd, sys.modules["_signal"].signal, sys.addaudithook]
    hooks = [each for each in sys.meta_path if "sparkflame" in repr(each)]
    time.sleep(0.2)
    threads = len(samplers_threads & other_threads())
    return handlers + sum(hasattr(each, "__wrapped__") for each in patches) + len(hooks) + threads


def under_the_sampler_alone():
    sys.path.insert(0, sys.argv[1])
    from _sparkflame import driver

    reports = []
    stop = driver.listen(reports.append, 0.001, 1)
    threads = other_threads()
    faults = {case.__name__: case() for case in CASES}
    stop()
    asleep = [e for report in reports for e in report.entries if e.state == "waiting"]
    seconds = sum(each.wall for each in asleep if "in_a_new_frame" in each.stack[-1])
    notes = sorted({report.note for report in reports})
    print(
        json.dumps(
            {"faults": {**faults, "traces": traces(threads)}, "asleep": seconds, "notes": notes}
        )
    )


def under_spark():
    threads = other_threads()
    assert threads
    from pyspark import SparkContext

    # Before py4j starts a thread of its own, which would run some of the finalizers.
    print(json.dumps({"driver": {case.__name__: case() for case in CASES}}))
    with SparkContext() as context:
        results = context.parallelize(CASES, 2).map(lambda case: (case.__name__, case())).collect()
        print(json.dumps({"worker": dict(results)}))
    print(json.dumps({"traces": traces(threads)}))


if __name__ == "__main__":
    under_the_sampler_alone() if sys.argv[1:] else under_spark()
