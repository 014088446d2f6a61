"""An S3 server on loopback."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from support import require
from support.cluster import free_port

KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_s3(folder):
    """Gives the URL of a SeaweedFS. It takes its keys from the variables that clients use."""
    command = [require(shutil.which("weed"), "SeaweedFS"), "server", "-s3", f"-dir={folder}"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.peers=none", "-master.volumeSizeLimitMB=10", "-s3.port.iceberg=0"]
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    for part, port in ports.items():
        command += [f"-{part}.port={port}", f"-{part}.port.grpc={free_port()}"]
    with (
        (folder / "weed.log").open("w") as log,
        subprocess.Popen(command, env=os.environ | KEYS, stdout=log, stderr=log) as server,
    ):
        try:
            while server.poll() is None and not is_listening(ports["s3"]):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{ports['s3']}"
        finally:
            server.kill()
