import shutil

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright
from py4j.java_gateway import GatewayParameters, JavaGateway, launch_gateway
from support import ROOT, require
from support.browser import Viewer
from support.cluster import SPARK_4, job, run_job
from support.hadoop import running_hdfs
from support.java import BUILD, JAVA, classpath, compile_jar

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Tests never run against a jar that is older than its sources."""
    sources = [path for part in ("jars-build", "sparkflame") for path in (ROOT / part).rglob("*.*")]
    newest = max(path.stat().st_mtime for path in sources if path.suffix != ".pyc")
    if not BUILD["JAR"].exists() or BUILD["JAR"].stat().st_mtime < newest:
        if not SPARK_4:
            pytest.exit("the jar is stale: run jars-build/build.py with pyspark 4 installed")
        BUILD["build"](strict=True)


@pytest.fixture(scope="session")
def jvm(tmp_path_factory):
    """A JVM with the jar, and the helpers in tests/java/probes."""
    probes = compile_jar("probes", tmp_path_factory.mktemp("probes"))
    port, token = launch_gateway(
        classpath=classpath(probes), java_path=JAVA, die_on_exit=True, enable_auth=True
    )
    parameters = GatewayParameters(port=port, auth_token=token, auto_convert=True, auto_field=True)
    gateway = JavaGateway(gateway_parameters=parameters)
    yield gateway.jvm
    gateway.shutdown()


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with running_hdfs(tmp_path_factory.mktemp("hdfs")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = require(next(filter(None, map(shutil.which, names)), None), "Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def viewer(chromium):
    with chromium.new_context(viewport={"width": 1300, "height": 900}) as context:
        driven = Viewer(context.new_page())
        yield driven
    assert driven.errors == []


@pytest.fixture(scope="session")
def java_jobs(tmp_path_factory):
    return compile_jar("jobs", tmp_path_factory.mktemp("java-jobs"))


@pytest.fixture(scope="session")
def python_run(tmp_path_factory):
    conf = {
        "spark.sparkflame.window": "5s",
        "spark.sparkflame.budget": "5%",
        "spark.python.daemon.module": "own_daemon",
    }
    home = tmp_path_factory.mktemp("python")
    return run_job(home, job("python_kinds.py"), conf=conf, env={"PYTHONPATH": job("path")})


@pytest.fixture(scope="session")
def sql_run(tmp_path_factory):
    conf = {
        "spark.sparkflame.window": "2s",
        "spark.sparkflame.interval": "soon",
        "spark.sparkflame.budgett": "2%",
        "spark.redaction.string.regex": "hunter[0-9]",
    }
    return run_job(tmp_path_factory.mktemp("sql"), job("sql_shuffle.py"), conf=conf, expect=3)
