"""Hosts as a container platform makes them: a network and a file tree each, and no shared folder.

Only Spark, Python and the JDK are shared, read-only. It needs root.
"""

import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from sparkflame.spark.installation import pyspark_home
from support import require

DRIVER, EXECUTOR = "10.213.0.1", "10.213.0.2"
NAMELESS_USER = 185_185


def _ip(words):
    subprocess.run(["ip", *words.split()], check=True)


@contextmanager
def two_networks():
    """Gives the names of two network namespaces, which are joined only to each other."""
    require(os.geteuid() == 0 and shutil.which("ip"), "iproute2, run by root,")
    names = {address: f"sparkflame-{os.getpid()}-{address[-1]}" for address in (DRIVER, EXECUTOR)}
    try:
        for name in names.values():
            _ip(f"netns add {name}")
        _ip(f"link add eth0 netns {names[DRIVER]} type veth peer name eth0 netns {names[EXECUTOR]}")
        for address, name in names.items():
            _ip(f"-n {name} address add {address}/24 dev eth0")
            _ip(f"-n {name} link set eth0 up")
            _ip(f"-n {name} link set lo up")
        yield names
    finally:
        for name in names.values():
            subprocess.run(["ip", "netns", "delete", name])


def _opening_of(path):
    """Commands that let any user reach the path, in this mount namespace alone."""
    closed = [each for each in Path(path).resolve().parents if not each.stat().st_mode & 1]
    if not closed:
        return []
    real, top = shlex.quote(str(Path(path).resolve())), shlex.quote(str(closed[-1]))
    return [
        f"mkdir /tmp/held; mount --bind {real} /tmp/held; mount -t tmpfs none {top}",
        f"mkdir -p {real}; mount --bind /tmp/held {real}",
    ]


@contextmanager
def executor_host(network, drivers, master_url, log, temp_options="exec"):
    """A standalone worker whose user has no passwd entry, with a /tmp of its own."""
    start = [f"{pyspark_home()}/bin/spark-class", "org.apache.spark.deploy.worker.Worker"]
    start += ["--host", EXECUTOR, "--webui-port", "0", "-c", "2", "-m", "2g", "-d", "/mnt/work"]
    # Hadoop's login needs a name, which Spark's images make up with nss_wrapper.
    become = f"setpriv --reuid {NAMELESS_USER} --regid 0 --clear-groups env"
    become += (
        " LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/mnt/passwd NSS_WRAPPER_GROUP=/mnt/group"
    )
    script = [
        f"mount -t tmpfs -o {temp_options} none /tmp; mount -t tmpfs none /mnt; cd /",
        *_opening_of(sys.base_prefix),
        f"echo spark:x:{NAMELESS_USER}:0::/:/bin/false >/mnt/passwd; echo root:x:0: >/mnt/group",
        f"exec {become} {shlex.join([*start, master_url])}",
    ]
    environment = {
        key: drivers[key] for key in ("PATH", "JAVA_TOOL_OPTIONS", "SPARK_SCALA_VERSION")
    }
    environment |= {"SPARK_HOME": str(pyspark_home()), "SPARK_LOCAL_IP": EXECUTOR, "HOME": "/"}
    environment |= {"SPARK_LOCAL_DIRS": "/tmp", "PYSPARK_PYTHON": sys.executable}
    command = ["ip", "netns", "exec", network, "unshare", "--mount", "sh", "-ec", "\n".join(script)]
    with running(command, environment, log, "Successfully registered with master") as worker:
        yield worker


@contextmanager
def running(command, environment, log, ready):
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stderr=output) as process,
    ):
        try:
            while ready not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.2)
            yield process
        finally:
            process.terminate()
