"""A real NameNode and DataNode on loopback."""

import subprocess
from contextlib import contextmanager

from support.cluster import QUICK_JVM
from support.java import JAVA, classpath, compile_jar, resolve, version_in_spark


def minicluster_libraries():
    version = version_in_spark("hadoop-client-api")
    folder = resolve(f"org.apache.hadoop:hadoop-client-minicluster:{version}")
    # Hadoop's mini clusters call JUnit's assertions, and do not declare it.
    junit = resolve("junit:junit:4.13.2"), resolve("org.junit.jupiter:junit-jupiter-api:5.10.2")
    return [*folder.glob("hadoop-client-minicluster*.jar"), *(each / "*" for each in junit)]


class Hdfs:
    def __init__(self, process):
        self._process = process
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
    command = [JAVA, *QUICK_JVM.split(), "--add-opens=java.base/java.lang=ALL-UNNAMED"]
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
