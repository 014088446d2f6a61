"""One job on each deployment, Spark version and JDK. `.ci/matrix` runs it with each pyspark."""

import gzip

import pytest
from support.cluster import SPARK_4, check_deployed, job, run_job
from support.java import jdk
from support.standalone import running_standalone

pytestmark = pytest.mark.matrix

SECRETS = ("hunter2", "4111-1111", "in-the-environment", "shared-by-the-cluster")


def run_and_check(home, conf=(), env=(), **options):
    conf = {"spark.redaction.string.regex": r"\d{4}-\d{4}", **dict(conf)}
    env = {"API_KEY": "in-the-environment", **dict(env)}
    run = run_job(home, job("deployed.py"), conf=conf, env=env, **options)
    assert run.results == {"groups": 5}
    check_deployed(run.profile, run.events)

    files = [path.read_bytes() for path in run.folder.glob("*.*") if path.suffix != ".html"]
    segments = [gzip.decompress(path.read_bytes()) for path in run.folder.glob("segments/*")]
    stored = b"".join(files + segments).decode()
    assert "load with password=*********(redacted) for card *********(redacted)" in stored
    assert [secret for secret in SECRETS if secret in stored] == []


@pytest.mark.parametrize("version", [17, 21] if SPARK_4 else [8, 17])
def test_local_cluster(tmp_path, version):
    run_and_check(tmp_path, env={"JAVA_HOME": str(jdk(version))})


def test_standalone_with_authentication_and_encryption(tmp_path):
    secure = {
        "spark.authenticate": "true",
        "spark.authenticate.secret": "shared-by-the-cluster",
        "spark.network.crypto.enabled": "true",
        "spark.network.crypto.saslFallback": "false",
    }
    with running_standalone(tmp_path / "daemons", secure) as url:
        run_and_check(tmp_path / "job", secure, master=url)
