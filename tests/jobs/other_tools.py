"""Records its two executors with other tools while they hash. Takes async-profiler's library."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.request import urlopen

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
context = spark.sparkContext
OUT = Path("recorded").resolve()
OUT.mkdir()
JCMD = str(Path(context._jvm.System.getProperty("java.home"), "bin", "jcmd"))


def executor_pid(_):
    time.sleep(0.5)
    daemon = os.getppid()
    return int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(daemon)]))


pids = set()
while len(pids) < 2:
    pids |= set(context.parallelize(range(2), 2).map(executor_pid).collect())
done, warm = threading.Event(), threading.Event()


def hash_until_done():
    while not done.is_set():
        spark.range(4_000_000, numPartitions=8).selectExpr("max(sha2(string(id), 256))").collect()
        warm.set()


def jcmd(pid, *command):
    return subprocess.check_output([JCMD, str(pid), *command])


def async_profiler(pid, command):
    jcmd(pid, "JVMTI.agent_load", sys.argv[1], f'"{command}"')


job = threading.Thread(target=hash_until_done)
job.start()
warm.wait()
try:
    for executor, pid in enumerate(pids):
        jcmd(pid, "JFR.start", "name=own", "settings=profile")
        async_profiler(
            pid, f"start,event=itimer,interval=10ms,wall=20ms,jfr,file={OUT}/async-{pid}"
        )
        perf = ["perf", "record", "-qg", "-e", "cpu-clock", "-F", "99", "-o", f"{pid}.data"]
        subprocess.run([*perf, "-p", str(pid), "--", "sleep", "3"], check=True)
        async_profiler(pid, "stop")
        jcmd(pid, "JFR.stop", "name=own", f"filename={OUT}/jdk-{pid}")
        jcmd(pid, "Compiler.perfmap")
        (OUT / f"perf-{pid}").write_bytes(
            subprocess.check_output(["perf", "script", "-i", f"{pid}.data"])
        )
        Path(f"/tmp/perf-{pid}.map").unlink()
        (OUT / f"dumps-{pid}").write_bytes(
            b"".join(jcmd(pid, "Thread.print", "-l") for _ in range(4))
        )
        route = f"api/v1/applications/{context.applicationId}/executors/{executor}/threads"
        (OUT / f"rest-{pid}").write_bytes(urlopen(f"{context.uiWebUrl}/{route}").read())
finally:
    done.set()
    job.join()
