"""A real History Server, with event logs and folders as anybody could have written them."""

import gzip
import json
import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support import TESTS
from support.browser import top_of
from support.profiles import EPOCH, SECOND, cli, sample, write_segment
from support.web import get, history_server, wait_until

import sparkflame
from sparkflame.jar import PLUGIN_CLASS

pytestmark = pytest.mark.slow

WRITER, OTHER = "driver-0000000a", "driver-0000000b"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("history")
    (home / "events").mkdir()
    with history_server(home, home / "events") as url:
        yield SimpleNamespace(url=url, events=home / "events")


@pytest.fixture
def tab_of(server, tmp_path):
    """Logs an application that names that folder, and gives its tab's address."""

    def log(folder, writer=WRITER, attempt=None, plugins=PLUGIN_CLASS):
        name = tmp_path.name
        place = f"file://{folder}" if isinstance(folder, os.PathLike) else folder
        named = {"folder": place, "writer": writer} if folder else {}
        settings = {f"spark.sparkflame.internal.{key}": value for key, value in named.items()}
        others = ("JVM Information", "Hadoop Properties", "System Properties", "Classpath Entries")
        start = {"App Name": name, "App ID": name, "Timestamp": 1000, "User": "owner"}
        events = {
            "LogStart": {"Spark Version": "3.5.0"},
            "EnvironmentUpdate": {
                "Spark Properties": {"spark.plugins": plugins, **settings},
                **{key: {} for key in others},
            },
            "ApplicationStart": start | ({"App Attempt ID": attempt} if attempt else {}),
            "ApplicationEnd": {"Timestamp": 2000},
        }
        # Spark picks lines out by how they start.
        lines = [
            json.dumps({"Event": f"SparkListener{kind}", **fields}, separators=(",", ":"))
            for kind, fields in events.items()
        ]
        (tmp_path / "log").write_text("\n".join([*lines, ""]))
        shutil.move(tmp_path / "log", server.events / "_".join(filter(None, [name, attempt])))
        base = "/".join(filter(None, [server.url, "history", name, attempt]))
        wait_until(lambda: get(f"{base}/jobs/")[0] == 200)
        return f"{base}/sparkflame/"

    return log


def folded_of(tab):
    status, body = get(f"{tab}api/folded")
    return status, body.decode()


def test_each_attempt_shows_its_own_part_of_the_folder(tab_of, tmp_path):
    write_segment(tmp_path, [sample("first", 10)], writer=WRITER)
    write_segment(tmp_path, [sample("second", 20)], writer=OTHER)
    (tmp_path / "manifest.json").write_text(json.dumps({"writer": OTHER, "finished": True}))
    (tmp_path / "findings.json").write_text('{"findings": [], "notes": ["of the second"]}')
    first, second = tab_of(tmp_path, WRITER, "1"), tab_of(tmp_path, OTHER, "2")
    assert (folded_of(first), folded_of(second)) == ((200, "first 10\n"), (200, "second 20\n"))
    assert b"of the second" in get(f"{second}api/findings")[1]
    assert json.loads(get(f"{first}api/findings")[1])["categories"][0]["time"] == 10


def test_it_follows_new_and_compacted_segments(tab_of, tmp_path):
    def write(stack, millis, sequence):
        rows = [sample(stack, millis)]
        return write_segment(tmp_path, rows, writer=WRITER, sequence=sequence, final=False)

    old = [write("a", 10, (1, 1))]
    tab = tab_of(tmp_path)
    assert folded_of(tab)[1] == "a 10\n"
    old.append(write("a", 5, (2, 2)))
    assert folded_of(tab)[1] == "a 15\n"
    write("a", 15, (1, 2))
    assert folded_of(tab)[1] == "a 15\n"
    write("b", 1, (4, 4))
    for path in old:
        path.unlink()
    assert folded_of(tab)[1] == "a 15\nb 1\n"
    assert any("windows are missing" in gap for gap in top_of(tab)["gaps"])


@pytest.mark.parametrize(("ahead", "kept"), [(0, [1]), (1, [1, 2]), (2, [1, 2, 3]), (3, [2, 3, 4])])
def test_last_does_not_count_the_windows_that_the_driver_is_ahead(tab_of, tmp_path, ahead, kept):
    driver = [sample("plan", 1, window=window, role="driver") for window in range(ahead + 2)]
    write_segment(tmp_path, [sample("old", 5), sample("new", 7, window=1), *driver], writer=WRITER)
    tab = tab_of(tmp_path)

    def windows_of(parameters):
        (tmp_path / "last.gz").write_bytes(get(f"{tab}api/segment?{parameters}")[1])
        starts = set(sparkflame.load(tmp_path / "last.gz").columns["start"])
        return sorted((start - EPOCH) // (10 * SECOND) for start in starts)

    assert windows_of("last=1") == kept
    assert windows_of("last=1&role=driver") == [ahead + 1]


def test_a_profile_of_format_1_opens_whole(tab_of):
    folder = TESTS / "stored" / "format-1"
    assert top_of(tab_of(folder, "driver-a90f3c0b")) == top_of(folder)


def test_it_reads_from_hdfs(tab_of, tmp_path, hdfs):
    write_segment(tmp_path / "own", [sample("a", 10)], writer=WRITER)
    (tmp_path / "own" / "manifest.json").write_text(
        json.dumps({"writer": WRITER, "finished": True})
    )
    (tmp_path / "own" / "findings.json").write_text('{"findings": []}')
    hdfs.tell("put", tmp_path / "own", "/for-history")
    tab = tab_of(f"{hdfs.url}/for-history")
    assert (folded_of(tab), get(f"{tab}api/findings")) == (
        (200, "a 10\n"),
        (200, b'{"findings":[]}'),
    )


def test_times_are_in_the_servers_zone(tab_of, tmp_path, viewer):
    write_segment(tmp_path, [sample("a", 10)], writer=WRITER)
    assert EPOCH % (86_400 * 10**6) == 8 * 3600 * 10**6
    assert "13:30:00" in viewer.open(tab_of(tmp_path)).text("#times")


def test_a_missing_folder_gets_a_message(tab_of, tmp_path, viewer):
    tab = tab_of(tmp_path / "gone")
    viewer.page.goto(tab)
    expect(viewer.page.locator("#failure")).to_contain_text(f"{tmp_path}/gone has no profile")
    assert "has no profile" in cli("top", tab, expect=2).stderr
    viewer.errors = [error for error in viewer.errors if "404" not in error]


def test_an_application_without_the_plugin_has_no_tab(tab_of):
    jobs = tab_of(None, plugins="").replace("/sparkflame/", "/jobs/")
    assert b"/sparkflame/" not in get(jobs)[1]


@pytest.mark.parametrize(
    ("folder", "writer"), [(None, ""), ("ftp://127.0.0.1:9/x", WRITER), ("x", WRITER), ("", ".*")]
)
def test_a_log_that_names_no_profile_gets_a_message(tab_of, tmp_path, folder, writer):
    write_segment(tmp_path, [sample("private", 10)], writer=WRITER)
    status, body = folded_of(tab_of(tmp_path if folder == "" else folder, writer))
    assert (status, "names no profile" in body) == (404, True)


def test_another_users_profile_needs_its_writers_id(tab_of, tmp_path):
    write_segment(tmp_path, [sample("private", 10)], writer=OTHER)
    assert folded_of(tab_of(tmp_path, WRITER))[0] == 404


def test_links_to_other_files_are_not_followed(tab_of, tmp_path):
    write_segment(tmp_path / "own", [sample("own", 10)], writer=WRITER)
    (tmp_path / "own" / "manifest.json").write_text(
        json.dumps({"writer": WRITER, "finished": True})
    )
    (tmp_path / "private.json").write_text('{"findings": ["private"]}')
    (tmp_path / "own" / "findings.json").symlink_to(tmp_path / "private.json")
    tab = tab_of(tmp_path / "own")
    status, body = get(f"{tab}api/findings")
    assert (status, b"private" in body) == (200, False)
    os.mkfifo(tmp_path / "own" / "segments" / f"{WRITER}-00000002-00000002.jsonl.gz")
    assert folded_of(tab)[0] == 404


def _stacks_that_share_much(good):
    stacks = [[0, *[0] * 1000], *[[1000, 0]] * 200_000]
    return good + json.dumps({"kind": "stacks", "frames": ["a"], "stacks": stacks}).encode()


@pytest.mark.parametrize(
    "content",
    [
        lambda _: b"private text",
        lambda good: good[:-40],
        lambda good: good.replace(b'"format": 1', b'"format": 2'),
        lambda good: good.replace(b'"size": 1', b'"size": 2000000000'),
        lambda good: good + b" " * 50_000_000 + b"{}",
        lambda good: good + b'{"a": [' + b"{}," * 5_000_000 + b"{}]}",
        lambda good: good + b'{"a": ' + b"[" * 100_000,
        lambda good: good.replace(b'["a"]', b'["%s"]' % (b"a" * 5_000_000)),
        _stacks_that_share_much,
    ],
)
def test_a_bad_segment_is_skipped_and_named(tab_of, tmp_path, content):
    write_segment(tmp_path, [sample("good", 10)], writer=WRITER)
    bad = write_segment(tmp_path, [sample("a", 5)], writer=WRITER, sequence=(2, 2))
    bad.write_bytes(gzip.compress(content(gzip.decompress(bad.read_bytes())), 1))
    shown = top_of(tab_of(tmp_path))
    assert shown["total"] == 10
    assert shown["gaps"] == [f"skipped {bad.name}, which is damaged or too large"]


def test_storage_that_hangs_holds_up_no_other_application(tab_of, tmp_path):
    write_segment(tmp_path, [sample("good", 10)], writer=WRITER)
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        hung = tab_of(f"hdfs://127.0.0.1:{silent.getsockname()[1]}/x", attempt="1")
        healthy = tab_of(tmp_path, attempt="2")
        waiting = pool.submit(folded_of, hung)
        with silent.accept()[0]:
            assert folded_of(healthy) == (200, "good 10\n")
            assert waiting.result()[0] == 503
