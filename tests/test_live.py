"""The tab and the routes on the UI of a running two-executor job, with ACLs on."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from support.browser import check_against_top
from support.cluster import free_port, job, start_job
from support.profiles import cli, folded
from support.web import get, login_filter

import sparkflame

pytestmark = pytest.mark.slow

ROUTES = ["", "viewer.js", "api/windows", "api/folded", "api/segment", "api/findings"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("live")


@pytest.fixture(scope="module")
def ui(home):
    port = free_port()
    conf = {
        "spark.ui.enabled": "true",
        "spark.ui.port": port,
        "spark.acls.enable": "true",
        "spark.ui.filters": "filter.NamedUser",
        "spark.sparkflame.window": "1s",
        "spark.sparkflame.budget": "5%",
    }
    arguments = ["--jars", login_filter(home), job("live.py")]
    with (
        (home / "driver.log").open("w") as log,
        start_job(home, *arguments, conf=conf, stderr=log) as process,
    ):
        try:
            while not (home / "idle").exists():
                assert process.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            (home / "release").touch()
    assert process.returncode == 0


def test_the_tab_agrees_with_top(ui, viewer):
    assert b'href="/sparkflame/"' in get(f"{ui}/jobs/")[1]
    in_range, whole = check_against_top(viewer.open(f"{ui}/sparkflame"), ui, "slow_lookup")
    assert in_range < whole
    assert "2 of 2 executors reported" in viewer.text("#coverage")
    assert "</script><b>\"bold\" 'query'" in "".join(viewer.choices("query"))
    assert all(url.startswith(f"{ui}/sparkflame") for url in viewer.requests)


def test_the_tab_works_under_a_proxys_prefix(ui, viewer):
    prefix = f"{ui}/proxy/application_1"

    def forward(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace(prefix, ui)))

    viewer.page.route(f"{prefix}/**", forward)
    assert viewer.open(f"{prefix}/sparkflame/").total > 6
    assert all(url.startswith(prefix) for url in viewer.requests)


@pytest.mark.parametrize("route", ROUTES)
def test_a_user_who_may_not_view_gets_nothing(ui, route):
    status, body = get(f"{ui}/sparkflame/{route}", user="stranger")
    assert (status, b"slow_lookup" in body) == (403, False)
    assert get(f"{ui}/sparkflame/{route}")[0] == 200


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ("", ""),
        ("metric=cpu&stage=0", "--metric cpu --stage 0"),
        ("executor=0&thread=python+w", "--executor 0 --thread python"),
        ("since=2001-01-01T00:00:00Z&task=0,1", "--task 0,1"),
    ],
)
def test_folded_takes_the_command_lines_filters(ui, parameters, options):
    _, body = get(f"{ui}/sparkflame/api/folded?{parameters}")
    assert body
    assert body.decode() == cli("merge", f"{ui}/jobs/", *options.split()).stdout


def test_the_last_windows(ui, home):
    windows = json.loads(get(f"{ui}/sparkflame/api/windows?last=3")[1])["windows"]
    assert [window["end"] - window["start"] for window in windows] == [1_000_000] * 3
    assert windows[0]["start"] < windows[1]["start"] < windows[2]["start"]
    assert "samples" in [record["kind"] for record in windows[0]["records"]]
    cli("merge", ui, "--last", "2", "--role", "driver,executor", "-o", home / "recent.parquet")
    assert pd.read_parquet(home / "recent.parquet").start.nunique() == 2
    cli("merge", ui, "--last", "300", "-o", home / "incident.folded")
    stored = sparkflame.load(home / "sparkflame-profiles").total
    assert sum(folded((home / "incident.folded").read_text()).values()) == round(stored)


def test_saved_windows_keep_their_coverage(ui, home):
    (home / "windows.json").write_bytes(get(f"{ui}/sparkflame/api/windows")[1])
    saved, live = sparkflame.load(home / "windows.json"), sparkflame.load(ui)
    assert saved.coverage.counters["task_us"] == live.coverage.counters["task_us"] > 0
    assert saved.coverage.samplers == live.coverage.samplers


@pytest.mark.parametrize(
    "parameter",
    [
        "last=0",
        "last=many",
        "metric=alloc",
        "stage=x",
        "since=noon",
        "role=boss",
        "colour=red",
        "task=",
    ],
)
def test_a_bad_parameter_is_named(ui, parameter):
    for route in ("windows", "folded"):
        status, body = get(f"{ui}/sparkflame/api/{route}?{parameter}")
        assert status == 400
        assert body.decode().startswith(f"bad parameter {parameter.split('=')[0]}: expected")


def test_concurrent_requests_do_not_disturb_each_other(ui):
    urls = [f"{ui}/sparkflame/api/folded?executor={executor}" for executor in "01"]
    alone = [get(url) for url in urls]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(get, urls * 20)) == alone * 20


def test_watch_refreshes_until_interrupted(ui):
    command = [sys.executable, "-m", "sparkflame", "top", ui, "--watch", "-n", "1"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=restore) as watch:
        lines = [watch.stdout.readline() for _ in range(6)]
        watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0
    assert [line.startswith("wall: ") for line in lines] == [True, False, False] * 2


def test_the_derived_files_are_refreshed_while_the_job_runs(ui, home):
    (folder,) = (home / "sparkflame-profiles").iterdir()
    deadline = time.monotonic() + 60
    while not (folder / "report.html").exists() and time.monotonic() < deadline:
        time.sleep(0.5)
    assert "TaskRunner" in (folder / "profile.folded").read_text()
    assert json.loads((folder / "manifest.json").read_text())["finished"] is False


def test_a_url_that_is_no_live_profile_gets_a_message(ui):
    assert "has no sparkflame tab" in cli("top", f"{ui}/static", expect=2).stderr
    assert "cannot reach" in cli("top", f"http://127.0.0.1:{free_port()}", expect=2).stderr
