"""Seeded rounds of all that could upset a sampler. Prints a digest of their results.

Arguments: the seconds to run for, or else `0` and the number of rounds for each task.
"""

import asyncio
import ctypes
import hashlib
import json
import os
import random
import signal
import sys
import threading
import time
import zlib

from pyspark import SparkContext


def garbage(dice):
    import gc

    finalized = []

    class Ring:
        def __init__(self, number):
            self.itself, self.number, self.local = self, number, threading.local()

        def __del__(self):
            finalized.append((self.number, threading.current_thread().name))

    for number in range(dice.randrange(2000)):
        Ring(number)
        if number % 200 == 0:
            time.sleep(0.001)
    gc.collect()
    return sorted(finalized)


def threads(dice):
    results = [None] * dice.randrange(1, 6)

    def work(index, steps):
        time.sleep(0.002 * index)
        results[index] = sum(step * step for step in range(steps))

    started = [
        threading.Thread(target=work, args=(index, dice.randrange(50_000)))
        for index in range(len(results))
    ]
    for thread in started:
        thread.start()
    for thread in started:
        thread.join()
    return results


def forks(dice):
    steps = dice.randrange(300_000)
    child = os.fork()
    if child == 0:
        os._exit(sum(range(steps)) % 200)
    return os.waitpid(child, 0)[1]


def signals(dice):
    def ring(*_):
        raise TimeoutError

    urgent = []
    taken = signal.SIGURG if dice.random() < 0.3 else signal.SIGUSR1
    previous = signal.signal(taken, lambda *_: urgent.append(1))
    signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, dice.uniform(0.001, 0.03))
        while True:
            sum(range(100))
    except TimeoutError:
        signal.signal(taken, previous)
    return urgent


def event_loop(dice):
    async def work(steps):
        await asyncio.sleep(0.001)
        return sum(range(steps))

    async def main():
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, print)
        return await asyncio.gather(*(work(dice.randrange(100_000)) for _ in range(5)))

    return asyncio.run(main())


def c_calls(dice):
    numbers = [dice.random() for _ in range(dice.randrange(30_000))]
    # Now and then, long enough for the watcher to report by itself.
    micros = 3_500_000 if dice.random() < 0.003 else dice.randrange(10_000)
    return ctypes.CDLL(None).usleep(micros), zlib.crc32(
        zlib.compress(repr(sorted(numbers)).encode())
    )


def run(seed, seconds, rounds):
    dice, digest, done = random.Random(seed), hashlib.sha256(), 0
    end = time.monotonic() + seconds
    while done < rounds or time.monotonic() < end:
        case = dice.choice([garbage, threads, forks, signals, event_loop, c_calls])
        digest.update(repr(case(dice)).encode())
        done += 1
    return [done, digest.hexdigest()]


seconds, rounds = float(sys.argv[1]), [*map(int, sys.argv[2:]), 0, 0]
with SparkContext() as context:
    tasks = context.parallelize([0, 1], 2).map(lambda seed: run(seed, seconds, rounds[seed]))
    print(json.dumps({"tasks": tasks.collect()}))
