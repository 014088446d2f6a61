"""A standalone master and two workers, each on a loopback address of its own."""

import subprocess
import time
from contextlib import ExitStack, contextmanager

from support.cluster import cluster_environment, free_port


@contextmanager
def running_standalone(folder, settings=()):
    """Gives the master's URL. Spark takes the workers for two hosts, as speculation needs."""
    environment = cluster_environment(folder)
    settings = {"spark.master.rest.enabled": "false", **dict(settings)}
    environment["SPARK_DAEMON_JAVA_OPTS"] = " ".join(f"-D{k}={v}" for k, v in settings.items())
    port = free_port()
    url = f"spark://127.0.0.1:{port}"
    daemons = [("master.Master", "127.0.0.1", ["--port", str(port)])]
    for host in ("127.0.0.1", "127.0.0.2"):
        daemons.append(("worker.Worker", host, ["-c", "1", "-m", "2g", "-d", folder / host, url]))
    with ExitStack() as stack:
        for name, host, arguments in daemons:
            log = folder / f"{name}-{host}.log"
            command = [f"{environment['SPARK_HOME']}/bin/spark-class"]
            command += [f"org.apache.spark.deploy.{name}", "--host", host, "--webui-port", "0"]
            output = stack.enter_context(log.open("w"))
            daemon = subprocess.Popen([*command, *arguments], env=environment, stderr=output)
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)
            while "Successfully started service 'spark" not in log.read_text():
                assert daemon.poll() is None, log.read_text()
                time.sleep(0.2)
        yield url
