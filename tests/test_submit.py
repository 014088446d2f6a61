"""What `sparkflame submit` passes on. A script that prints its arguments stands in for Spark."""

import os
import subprocess
import sys

import pytest
from support.profiles import cli

from sparkflame.jar import PLUGIN_CLASS, jar_path


@pytest.fixture
def submit(tmp_path):
    for part in ("bin", "conf", "jars"):
        (tmp_path / part).mkdir()
    script = tmp_path / "bin" / "spark-submit"
    script.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\nexit 7\n')
    script.chmod(0o755)

    def run(*arguments):
        environment = os.environ | {"SPARK_HOME": str(tmp_path), "SPARK_CONF_DIR": ""}
        command = [sys.executable, "-m", "sparkflame", "submit", *map(str, arguments)]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == 7, result.stderr
        return result.stdout.splitlines()

    return run


def in_force(arguments):
    options = arguments[: arguments.index("job.py")]
    jars = [value for name, value in zip(options, options[1:]) if name == "--jars"][-1]
    return jars, [option for option in options if option.startswith("spark.plugins=")][-1]


@pytest.mark.parametrize(
    "options",
    [
        ["--jars", "a.jar", "--conf", "spark.plugins=my.Plugin"],
        ["--verbose", "--jars=a.jar", "--conf=spark.plugins=my.Plugin"],
        ["-c", "spark.jars=a.jar", "-c", f"spark.plugins=my.Plugin,{PLUGIN_CLASS}"],
    ],
)
def test_the_users_jars_and_plugins_are_kept(submit, options):
    expected = (f"a.jar,{jar_path()}", f"spark.plugins=my.Plugin,{PLUGIN_CLASS}")
    assert in_force(submit(*options, "job.py")) == expected


@pytest.mark.parametrize("name", ["conf/spark-defaults.conf", "own.conf"])
def test_settings_files_are_kept(submit, tmp_path, name):
    text = "# mine\r\nspark.jars  a.jar,\\\r\n  b.jar\r\nspark.plugins = my.Plugin \r\n"
    (tmp_path / name).write_bytes(text.encode())
    options = ["--properties-file", tmp_path / name] if name == "own.conf" else []
    expected = (f"a.jar,b.jar,{jar_path()}", f"spark.plugins=my.Plugin,{PLUGIN_CLASS}")
    assert in_force(submit(*options, "job.py")) == expected


def test_the_jobs_own_arguments_pass_untouched(submit):
    own = ["job.py", "--jars", "x", "--help", "--", "two words", "$(date)"]
    arguments = submit("--name", "n", *own)
    assert arguments[-len(own) :] == own
    assert in_force(arguments)[0] == str(jar_path())


def test_jar_prints_the_path_alone():
    assert cli("jar").output == f"{jar_path()}\n"


def test_a_remote_driver_is_never_told_to_load_a_jar_that_it_lacks(submit):
    remote = ["--master", "spark://127.0.0.1:7077", "--deploy-mode", "cluster"]
    assert submit(*remote, "job.py") == [*remote, "job.py"]
    shared = submit(*remote, "--jars", "hdfs:///lib/sparkflame.jar", "job.py")
    assert in_force(shared) == ("hdfs:///lib/sparkflame.jar", f"spark.plugins={PLUGIN_CLASS}")


def test_async_needs_no_further_jar(submit):
    options = ["--jars", "local:///opt/sparkflame.jar", "-c", "spark.sparkflame.sampler=async"]
    assert in_force(submit(*options, "job.py"))[0] == "local:///opt/sparkflame.jar"
