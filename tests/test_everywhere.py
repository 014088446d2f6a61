"""One job, with plain spark-submit and the jar, seen in every place where users look.

The tests follow the job in order: while it runs, and then after its end.
"""

import getpass
import json
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.browser import shown, times_in, top_of
from support.cluster import SPARK_4, Run, free_port, job, start_job
from support.profiles import cli
from support.web import get, history_server, login_filter, proxy_to, wait_until

from sparkflame.jar import PLUGIN_CLASS, jar_path

pytestmark = pytest.mark.slow

PATIENT = {"timeout": 60_000}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("everywhere"), free_port()
    conf = {
        "spark.plugins": PLUGIN_CLASS,
        "spark.ui.enabled": "true",
        "spark.ui.port": port,
        "spark.acls.enable": "true",
        "spark.ui.filters": "filter.NamedUser",
        "spark.sparkflame.window": "2s",
    }
    arguments = ["--jars", f"{jar_path()},{login_filter(home)}", job("watched.py")]
    with (
        (home / "driver.log").open("w") as log,
        start_job(home, *arguments, conf=conf, profiled=False, stderr=log) as process,
    ):
        try:
            wait_until(lambda: (home / "wants-more").exists() or process.poll() is not None, 300)
            (folder,) = (home / "sparkflame-profiles").iterdir()
            with history_server(home / "history", home / "events") as history:
                yield SimpleNamespace(
                    home=home,
                    process=process,
                    folder=folder,
                    ui=f"http://127.0.0.1:{port}",
                    history=f"{history}/history/{folder.name}",
                    seen={},
                )
        finally:
            (home / "more").touch()
            (home / "release").touch()


@pytest.fixture(scope="module")
def ended(app):
    (app.home / "more").touch()
    (app.home / "release").touch()
    assert app.process.wait() == 0
    # Spark's own pages fail too until the server has seen the log's new name.
    listed = app.history.split("/history/")[0] + "/api/v1/applications?status=completed"
    wait_until(lambda: json.loads(get(listed)[1]) and get(f"{app.history}/jobs/")[0] == 200)
    return Run(app.home, 0, "", (app.home / "driver.log").read_text())


def explained(source):
    return json.loads(cli("explain", source, "--json").stdout)


def alike(value):
    """Sums in another order differ in their last digits."""
    if isinstance(value, dict):
        return {key: alike(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(alike, value))
    return pytest.approx(value) if isinstance(value, float) else value


def causes(document):
    return [(each["kind"], each["evidence"]["source"]) for each in document["findings"]]


def causes_in_tasks(document):
    """The others are shares of the run, which grows while the job waits for the tests."""
    return causes({"findings": [x for x in document["findings"] if x["of"] == "task time"]})


def on_page(viewer, url):
    """The findings as it words them, and the total."""
    findings = viewer.open(url).page.locator("#findings li")
    expect(findings.first).to_be_visible(**PATIENT)
    return findings.all_inner_texts(), viewer.total


def log_in(viewer, proxy, user):
    viewer.page.context.add_cookies([{"name": "user", "value": user, "url": proxy}])


def test_the_live_tab_refreshes_itself_and_keeps_the_view(app, viewer):
    viewer.open(f"{app.ui}/sparkflame/#view=inverted&search=enrich")
    viewer.click_frame(1)
    address = viewer.page.url
    assert "one more" not in viewer.page.text_content("#workload")
    (app.home / "more").touch()
    expect(viewer.page.locator("#workload")).to_contain_text("one more", **PATIENT)
    assert (viewer.page.url, viewer.state("zoom") is None) == (address, False)
    assert re.fullmatch(r"· the newest data is \d+ s old", viewer.text("#age"))
    viewer.page.click("#last-minute")
    assert "Only since=1min" in viewer.text("#filters")


def test_the_live_tab_has_the_findings_of_the_command_line(app, viewer):
    wait_until(lambda: top_of(app.ui, "--focus", "java_method|Thread.sleep")["total"] > 2900)
    totals = []
    wait_until(
        lambda: (
            totals.append(top_of(app.ui)["total"])
            or len(set(totals[-20:])) == 1 < len(totals) // 10
        )
    )
    texts, total = on_page(viewer, f"{app.ui}/sparkflame/")
    served = json.loads(get(f"{app.ui}/sparkflame/api/findings")[1])
    assert causes(served) == causes(explained(app.ui))
    assert ("hot-spot", "watched.py:19") in causes(served)
    assert [text.partition(":")[0] for text in texts] == [kind for kind, _ in causes(served)]
    assert total == shown(totals[-1])
    assert "the last data never came from executors" in viewer.text("#gaps")
    app.seen.update(causes=causes_in_tasks(served), total=total)


def test_findings_take_the_routes_filters(app):
    served = json.loads(get(f"{app.ui}/sparkflame/api/findings?metric=cpu&stage=0")[1])
    local = json.loads(cli("explain", app.ui, "--json", "--metric=cpu", "--stage=0").stdout)
    assert (served["metric"], served["categories"]) == ("cpu", alike(local["categories"]))


@pytest.mark.parametrize(
    ("page", "state"),
    [
        ("stages/stage/?id=0&attempt=0", "stage"),
        ("jobs/job/?id=0", "job"),
        ("SQL/execution/?id=0", "query"),
    ],
)
def test_sparks_pages_and_their_graphs_are_a_click_apart(app, viewer, page, state):
    with proxy_to(app.ui) as proxy:
        log_in(viewer, proxy, getpass.getuser())
        with viewer.page.context.new_page() as sparks:
            sparks.goto(f"{proxy}/{page}")
            sparks.click("a[href$='/sparkflame/']")
            expect(sparks.locator("#filters")).to_contain_text(f"Only {state}=0")
            assert sparks.url == f"{proxy}/sparkflame/#{state}=0"
            sparks.click("#filters a")
            title = re.compile(f"Details for {state} 0", re.I)
            expect(sparks.get_by_role("heading", name=title)).to_be_visible(**PATIENT)


def test_it_says_when_a_refresh_fails_and_recovers(app, viewer):
    with proxy_to(app.ui) as proxy:
        log_in(viewer, proxy, getpass.getuser())
        total = viewer.open(f"{proxy}/sparkflame/").total
        viewer.page.context.clear_cookies()
        expect(viewer.page.locator("#failure")).to_contain_text("log in again", **PATIENT)
        assert viewer.total == total
        log_in(viewer, proxy, getpass.getuser())
        viewer.page.click("#refresh")
        expect(viewer.page.locator("#failure")).to_be_empty(**PATIENT)
        assert all(url.startswith(f"{proxy}/sparkflame/") for url in viewer.requests)


def test_the_tab_follows_sparks_theme(app, viewer):
    viewer.page.emulate_media(color_scheme="dark")
    has_themes = b"spark-theme" in get(f"{app.ui}/jobs/")[1]
    assert has_themes <= SPARK_4
    theme = viewer.open(f"{app.ui}/sparkflame/").page.locator("html")
    assert theme.get_attribute("data-theme") == ("dark" if has_themes else "light")
    viewer.page.evaluate("localStorage.setItem('spark-theme', 'light')")
    viewer.page.reload()
    viewer.ready()
    assert theme.get_attribute("data-theme") == "light"


def test_the_history_server_shows_an_unfinished_application(app, viewer):
    wait_until(lambda: get(f"{app.history}/sparkflame/api/segment")[0] == 200)
    texts, total = on_page(viewer, f"{app.history}/sparkflame/")
    assert "not finished" in viewer.text("#coverage")
    assert any(text.startswith("hot-spot") for text in texts)
    assert total == shown(top_of(app.folder)["total"])


def test_all_places_agree_at_the_end(app, ended, viewer):
    expected = explained(ended.folder)
    stored = json.loads((ended.folder / "findings.json").read_text())
    assert stored == alike(expected)
    assert json.loads(get(f"{app.history}/sparkflame/api/findings")[1]) == stored
    assert explained(app.history) == alike(expected)
    assert times_in(top_of(app.history)) == times_in(top_of(ended.folder))

    in_report = on_page(viewer, ended.folder / "report.html")
    assert on_page(viewer, f"{app.history}/sparkflame/") == in_report
    assert in_report[1] == shown(top_of(ended.folder)["total"])
    for text, finding in zip(in_report[0], expected["findings"]):
        assert finding["evidence"]["summary"] in text
    assert ("hot-spot", "watched.py:19") in causes(expected)
    if app.seen:
        assert (app.seen["causes"], app.seen["total"]) == (causes_in_tasks(expected), in_report[1])


def test_the_drivers_log_has_the_findings(ended):
    lines = [line for line in ended.log if re.match(r"\d\. ", line)]
    assert any(
        "hot-spot" in line and "at watched.py:19: " in line and "Try: " in line for line in lines
    )
    assert len(lines) <= 3


def test_the_history_server_keeps_strangers_out(app, ended):
    assert b"/sparkflame/" in get(f"{app.history}/jobs/")[1]
    for route in ("", "api/segment", "api/folded", "api/windows", "api/findings"):
        assert get(f"{app.history}/sparkflame/{route}", user="stranger")[0] == 403
        assert get(f"{app.history}/sparkflame/{route}", user=getpass.getuser())[0] == 200
