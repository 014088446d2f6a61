"""async-profiler's signals neither end a native wait early nor keep it from ending."""

import json
import os
import subprocess

import pytest
from support.java import JAVA, classpath, compile_jar

pytestmark = pytest.mark.slow


def test_nio_netty_rocksdb_and_hadoop(tmp_path):
    """Hadoop's part needs its native library, in the folder that HADOOP_NATIVE names."""
    native = os.environ.get("HADOOP_NATIVE")
    command = [JAVA, *([f"-Djava.library.path={native}"] if native else [])]
    command += ["-cp", classpath(compile_jar("blocking", tmp_path)), "blocking.Calls", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout.splitlines()[-1])
    assert results.pop("samples") > 300
    assert results == {
        "sleep": "done",
        "selector": "0",
        "socket": "timed out",
        "netty": "done",
        "rocksdb": "300",
        **({"hadoop": "timed out"} if native else {}),
    }
