"""Tasks that fail, crash, are cancelled and lose their executor. Each step prints its result."""

import json
import os
import signal
import subprocess
import threading
import time

from pyspark import SparkContext, TaskContext

context = SparkContext()


def work(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        sum(range(1000))


def step(name, mishap, tasks=2):
    """The mishap befalls the first attempt of the first task."""

    def task(number):
        if number == 0 and TaskContext.get().attemptNumber() == 0:
            mishap()
        work(0.5)
        return number + 1

    context.setJobGroup(name, name)
    try:
        result = context.parallelize(range(tasks), tasks).map(task).sum()
    except Exception as error:
        result = "cancelled" if "cancelled" in str(error) else str(error)
    print(json.dumps({name: result}), flush=True)


def fail():
    work(1)
    raise ValueError("planted")


def crash():
    work(4)
    os.kill(os.getpid(), signal.SIGSEGV)


def kill_executor():
    work(12)
    executor = subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())])
    os.kill(int(executor), signal.SIGABRT)
    os._exit(1)


step("warm", lambda: None, tasks=4)
step("failed", fail)
step("crashed", crash)
threading.Timer(3, context.cancelJobGroup, ["cancelled"]).start()
step("cancelled", lambda: work(60))
step("killed", kill_executor)
context.setJobGroup("probe", "probe")
daemons = context.parallelize(range(2), 2).map(lambda _: time.sleep(0.3) or os.getppid())
while len(set(daemons.collect())) < 2:
    pass
step("late", lambda: None, tasks=6)
