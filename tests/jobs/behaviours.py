"""Does things in workers that a profiler could disturb, and prints what came of each."""

import asyncio
import cProfile
import ctypes
import json
import multiprocessing
import os
import pstats
import random
import signal
import subprocess
import sys
import threading
import time
import weakref

from pyspark import SparkContext


def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def alarm():
    def ring(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGALRM, ring)
    rings = 0
    for _ in range(200):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            burn(2)
        except TimeoutError:
            rings += 1
    signal.signal(signal.SIGALRM, previous)
    return rings


def own_timers():
    found = []
    for timer, number in (
        (signal.ITIMER_PROF, signal.SIGPROF),
        (signal.ITIMER_VIRTUAL, signal.SIGVTALRM),
    ):
        calls = []
        was_free = signal.signal(number, lambda *_, calls=calls: calls.append(1)) == signal.SIG_DFL
        signal.setitimer(timer, 0.05)
        while not calls:
            sum(range(1000))
        burn(0.2)
        signal.signal(number, signal.SIG_DFL)
        found.append([was_free, len(calls)])
    return found


def signals_reach_the_main_thread():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    os.kill(os.getpid(), signal.SIGUSR1)
    burn(0.1)
    return signal.sigwait([signal.SIGUSR1]) == signal.SIGUSR1


def sleeps_in_c():
    def sleep_often():
        results = set()
        for _ in range(100):
            burn(0.003)
            results.add(ctypes.CDLL(None).usleep(5000))
        return results | {ctypes.CDLL(None).poll(None, 0, 300)}

    alone = sleep_often()
    busy = threading.Thread(target=burn, args=[1])
    busy.start()
    beside_a_busy_thread = sleep_often()
    busy.join()
    return sorted(alone | beside_a_busy_thread)


def subprocesses():
    script = (
        "import os, signal, sys; sum(range(10**7));"
        "print(signal.getitimer(signal.ITIMER_PROF),"
        " signal.SIGINT in signal.pthread_sigmask(0, []),"
        " 'sparkflame.jar' in os.environ['PYTHONPATH'] + str(sys.path),"
        " [key for key in os.environ if 'SPARKFLAME' in key])"
    )
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout


def forks():
    codes = []
    for number in range(20):
        burn(0.01)
        child = os.fork()
        if child == 0:
            burn(0.02)
            os._exit(number)
        codes.append(os.WEXITSTATUS(os.waitpid(child, 0)[1]))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return codes + pool.map(abs, [-1, -2])


def own_profiler():
    profiler = cProfile.Profile()
    profiler.runcall(burn, 0.5)
    return sorted({name for _, _, name in pstats.Stats(profiler).stats if "disable" not in name})


def own_debugger():
    called = set()
    sys.settrace(lambda frame, *_: called.add(frame.f_code.co_name))
    burn(0.5)
    sys.settrace(None)
    return sorted(called)


def deep_recursion():
    def deepest(depth):
        try:
            return deepest(depth + 1)
        except RecursionError:
            return depth

    def burn_at(depth):
        return burn(0.5) if depth == 0 else burn_at(depth - 1)

    # As deep as a worker can go with Python's usual limit.
    room = deepest(0) - (sys.getrecursionlimit() - 1000) + ("_sparkflame" in sys.modules)
    burn_at(room - 2)
    return room


def threads_and_randomness():
    random.seed(1)
    burn(0.2)
    time.sleep(0.2)
    return [[thread.name for thread in threading.enumerate()], random.random()]


def objects_die_on_time():
    class Held:
        pass

    def hold():
        held = Held()
        burn(0.002)
        time.sleep(0.002)
        return weakref.ref(held)

    return sum(hold()() is not None for _ in range(300))


def event_loop():
    async def work():
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, print)
        # Long enough for a profiler's signals to fill the loop's wakeup socket.
        burn(2)
        handled = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, handled.set)
        os.kill(os.getpid(), signal.SIGUSR2)
        await asyncio.wait_for(handled.wait(), 10)
        for _ in range(50):
            burn(0.005)
            await asyncio.sleep(0.001)
        return "done"

    return asyncio.run(work())


def own_sitecustomize():
    return os.path.basename(os.path.dirname(sys.modules["sitecustomize"].__file__))


def takes_the_profilers_signal():
    calls = []
    signal.signal(signal.SIGURG, lambda *_: calls.append(1))
    burn(0.5)
    signal.signal(signal.SIGURG, signal.SIG_DFL)
    burn(0.2)
    return len(calls)


def raises():
    burn(0.1)
    raise KeyError("the job's own")


CASES = [
    alarm,
    own_timers,
    signals_reach_the_main_thread,
    sleeps_in_c,
    subprocesses,
    forks,
    own_profiler,
    own_debugger,
    deep_recursion,
    threads_and_randomness,
    objects_die_on_time,
    event_loop,
    own_sitecustomize,
    takes_the_profilers_signal,
]

with SparkContext() as context:
    for case in CASES:
        context.setJobDescription(case.__name__)
        (result,) = context.parallelize([case], 1).map(lambda run: run()).collect()
        print(json.dumps({case.__name__: result}))
    try:
        context.parallelize([1], 1).foreach(lambda _: raises())
    except Exception as error:
        traceback = str(error).split("Traceback", 1)[1].split("\n\tat ", 1)[0]
        print(json.dumps({"raises": [line.rsplit("/")[-1] for line in traceback.splitlines()]}))
