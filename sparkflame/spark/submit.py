"""Runs spark-submit with the plugin added."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from typing import IO, Callable

from sparkflame.errors import warn
from sparkflame.jar import PLUGIN_CLASS, jar_path
from sparkflame.spark.arguments import SubmitArguments, appended, conf_folder, with_jar
from sparkflame.spark.installation import find_spark_submit
from sparkflame.spark.settings import PREFIX, pace, wants_memory


def submit(
    arguments: Sequence[str],
    environment: Mapping[str, str],
    log: IO[bytes] | None = None,
    on_profile: Callable[[str], None] = lambda _: None,
) -> int:
    """Returns the job's exit code. Its output goes to the log if there is one.

    `on_profile` is told of each folder that a driver on this machine has finished.
    """
    environment = dict(environment)
    spark_submit = find_spark_submit(environment)
    parsed = SubmitArguments(arguments, conf_folder(environment, spark_submit))
    # Of repeated options the last one counts, so the user's own can stay as they were typed.
    own_jars = parsed.setting("spark.jars", "--jars")
    jars = with_jar(own_jars, jar_path())
    added = [
        *("--jars", jars),
        *("--conf", f"spark.plugins={appended(parsed.setting('spark.plugins'), PLUGIN_CLASS)}"),
    ]
    if not _driver_takes_local_jars(parsed) and jars != own_jars:
        warn(
            "in this cluster mode the driver cannot reach a jar on this machine, so the job runs"
            " unprofiled; put sparkflame.jar where the cluster can read it, and name it in --jars"
        )
        return _run([str(spark_submit), *arguments], environment, log)
    with (
        tempfile.TemporaryDirectory(prefix="sparkflame-") as channel,
        tempfile.NamedTemporaryFile(prefix="sparkflame-") as locations,
    ):
        added += ["--conf", f"spark.sparkflame.internal.locations={locations.name}"]
        if _has_script_to_sample(parsed):
            added += ["--conf", f"spark.sparkflame.internal.script={channel}"]
            _hook_script(environment, parsed, channel)
        command = [str(spark_submit), *parsed.options, *(added if parsed.application else [])]
        code = _run([*command, *parsed.application], environment, log)
        for folder in locations.read().decode().splitlines():
            on_profile(folder)
        return code


def _driver_takes_local_jars(parsed: SubmitArguments) -> bool:
    """Only YARN, and Kubernetes with an upload path, take them to a remote driver."""
    return (
        parsed.setting("spark.submit.deployMode", "--deploy-mode") != "cluster"
        or not parsed.setting("spark.master", "--master").startswith(("spark:", "k8s:"))
        or bool(parsed.setting("spark.kubernetes.file.upload.path"))
    )


def _has_script_to_sample(parsed: SubmitArguments) -> bool:
    switches = [parsed.setting(PREFIX + key).lower() for key in ("enabled", "python")]
    runs_here = parsed.setting("spark.submit.deployMode", "--deploy-mode") != "cluster"
    return runs_here and "false" not in switches and "".join(parsed.application[:1]).endswith(".py")


def _hook_script(environment: dict[str, str], parsed: SubmitArguments, channel: str) -> None:
    """See worker/sitecustomize.py, which takes both entries away again."""
    interval, budget = pace(lambda key: parsed.setting(PREFIX + key))
    memory = str(wants_memory(parsed.setting(PREFIX + "metrics"))).lower()
    entries = [
        f"{jar_path()}/python",
        f"{channel}/driver,{interval},{budget},{memory}",
        environment.get("PYTHONPATH"),
    ]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, entries))


def _run(command: list[str], environment: dict[str, str], log: IO[bytes] | None) -> int:
    with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as job:
        passed_on = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        previous = {
            number: signal.signal(number, lambda number, _: job.send_signal(number))
            for number in passed_on
            if signal.getsignal(number) != signal.SIG_IGN
        }
        try:
            code = job.wait()
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
    return 128 - code if code < 0 else code
