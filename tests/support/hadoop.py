"""A real NameNode and DataNode on loopback."""

import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.cluster import QUICK_JVM
from support.java import JAVA, SPARK_JARS, classpath, compile_jar, resolve, version_in_spark

OPEN_LANG = "--add-opens=java.base/java.lang=ALL-UNNAMED"


def minicluster_libraries():
    version = version_in_spark("hadoop-client-api")
    folder = resolve(f"org.apache.hadoop:hadoop-client-minicluster:{version}")
    # Hadoop's mini clusters call JUnit's assertions, and do not declare it.
    junit = resolve("junit:junit:4.13.2"), resolve("org.junit.jupiter:junit-jupiter-api:5.10.2")
    return [*folder.glob("hadoop-client-minicluster*.jar"), *(each / "*" for each in junit)]


class Hdfs:
    def __init__(self, process):
        self._process = process
        self.pid = process.pid
        self.url = self._answer()

    def _answer(self):
        answer = self._process.stdout.readline().strip()
        assert answer, "HDFS ended; see hdfs.log in the test's folder"
        return answer

    def tell(self, *words):
        """Runs one of MiniHdfs.java's commands."""
        print(*words, file=self._process.stdin, flush=True)
        return self._answer()


@contextmanager
def running_hdfs(folder):
    libraries = minicluster_libraries()
    jar = compile_jar("hdfs", folder, *libraries)
    command = [JAVA, *QUICK_JVM.split(), OPEN_LANG]
    command += ["-cp", classpath(jar, *libraries), "hdfs.MiniHdfs", folder / "data"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (folder / "hdfs.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log, **pipes) as process,
    ):
        try:
            yield Hdfs(process)
        finally:
            process.kill()


@dataclass
class Yarn:
    pid: int
    conf: Path
    """A client's configuration folder."""
    jar: Path
    """Holds tests/java/yarn."""


@contextmanager
def running_yarn(folder, hdfs):
    crypto = (
        resolve(f"org.bouncycastle:bc{part}-jdk18on:1.78.1") / "*"
        for part in ("pkix", "prov", "util")
    )
    libraries = [*minicluster_libraries(), *crypto]
    jar = compile_jar("yarn", folder, *libraries)
    conf = folder / "conf"
    conf.mkdir()
    class_path = os.pathsep.join(map(str, [conf, jar, *libraries, SPARK_JARS / "*"]))
    # The mini cluster binds to whatever this machine's name resolves to.
    (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    options = f"{QUICK_JVM} -Djdk.net.hosts.file={folder}/hosts {OPEN_LANG}"
    environment = os.environ | {"JAVA_TOOL_OPTIONS": options, "SPARK_LOCAL_IP": "127.0.0.1"}
    environment["JAVA_HOME"] = str(Path(JAVA).resolve().parent.parent)
    command = [JAVA, "-cp", class_path, "yarn.MiniYarn", hdfs.url, conf]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (folder / "yarn.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stderr=log, **pipes) as process,
    ):
        try:
            assert process.stdout.readline() == "ready\n", "see yarn.log in the test's folder"
            yield Yarn(process.pid, conf, jar)
        finally:
            process.kill()
