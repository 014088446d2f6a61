"""A user's own spark.python.daemon.module."""

import os

from pyspark import daemon

sparks_worker = daemon.worker


def worker(*arguments):
    os.environ["OWN_DAEMON"] = "ran"
    return sparks_worker(*arguments)


daemon.worker = worker
daemon.manager()
