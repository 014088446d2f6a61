"""The offline report in Chromium."""

import pytest
from playwright.sync_api import expect
from support.browser import check_against_top, report_of
from support.profiles import cli, sample, write_segment

import sparkflame

TASK = "java.lang.Thread.run;org.apache.spark.scheduler.Task.run;org.apache.spark.Sorter.sort"
HOSTILE = "</script><img src=x onerror=alert(1)>\"'&\x07"


@pytest.fixture
def folder(tmp_path):
    samples = [
        sample(
            f"{TASK};app.Job.parse;scala.Option.map;app.Job.decode", 6000, 500, 0, stage=1, task=1
        ),
        sample(f"{TASK};app.Job.write;app.Job.decode", 1000, 250, 1, stage=2, task=2),
        sample(f"{TASK};score (job.py:3)", 2000, 0, 2, line=7, stage=2, task=3),
        sample(f"{TASK};score (job.py:3)", 1000, 0, 3, line=9, stage=2, task=3),
        sample("main.Main.plan", 4000, 0, 0, role="driver", thread="main"),
    ]
    coverage = {
        "executors": {"1": "complete", "2": "seen"},
        "samplers": {"1": "jmx"},
        "counters": {"task_us": 10**7, "cost_us": 50_000, "dropped_us": 2_500_000, "stacks_cut": 4},
    }
    write_segment(tmp_path / "profile", samples, coverage=coverage)
    return tmp_path / "profile"


def test_the_drivers_report_agrees_with_top_and_makes_no_request(viewer, python_run):
    report = python_run.folder / "report.html"
    in_range, whole = check_against_top(viewer.open(report), python_run.folder, "in_pandas")
    assert 0 < in_range < whole
    assert viewer.requests == [report.as_uri()]


def test_framework_frames_are_folded_until_one_click(viewer, folder):
    viewer.open(report_of(folder))
    assert [viewer.frame_at(row)[0] for row in (1, 2, 3)] == [
        "org.apache.spark.Sorter.sort",
        "app.Job.parse",
        "app.Job.decode",
    ]
    viewer.page.check("#all")
    assert viewer.frame_at(1) == ["java.lang.Thread.run", "10.00 s (100.0%)"]
    assert viewer.frame_at(5) == ["scala.Option.map", "6.00 s (60.0%)"]


def test_inverted_then_callers_and_callees(viewer, folder):
    viewer.open(report_of(folder)).page.keyboard.press("2")
    assert viewer.frame_at(1) == ["app.Job.decode", "7.00 s (70.0%)"]
    viewer.click_frame(2, button="right")
    assert viewer.text("#upper-title") == "Callers of app.Job.parse"
    assert viewer.frame_at(1) == ["org.apache.spark.Sorter.sort", "6.00 s (60.0%)"]
    assert viewer.frame_at(1, canvas="#lower") == ["app.Job.decode", "6.00 s (60.0%)"]


def test_the_table_sorts_and_names_the_hottest_lines(viewer, folder):
    viewer.open(f"{report_of(folder).as_uri()}#view=functions")
    assert "line 7 (66.7%), line 9 (33.3%)" in viewer.text("tbody tr:nth-child(2)")
    viewer.page.get_by_role("button", name="total").click()
    assert "100.0%" in viewer.text("tbody tr:first-child")


def test_keys_move_and_zoom_and_a_link_restores_it_all(viewer, folder):
    viewer.open(report_of(folder))
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter", "t"):
        viewer.page.keyboard.press(key)
    viewer.page.reload()
    assert viewer.ready().text("#detail") == "3.00 s (30.0%) score (job.py:3)"
    assert (
        viewer.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
    )
    viewer.page.keyboard.press("Escape")
    assert viewer.text("#detail") == "10.00 s (100.0%) all"


def test_the_switches_the_shares_and_the_coverage(viewer, folder):
    viewer.open(report_of(folder))
    assert viewer.text("#coverage") == (
        "1 of 2 executors reported · 2.50 s dropped · 4 stacks cut · sampler jmx"
        " · cost 0.5% of task time"
    )
    assert viewer.text("#gaps") == "nothing came from executors 2"
    assert viewer.choices("stage")[1].startswith("stage 2 · 4.00 s (40.0%)")
    viewer.page.get_by_role("button", name="driver", exact=True).click()
    assert viewer.total == 4
    viewer.back()
    viewer.page.get_by_role("button", name="cpu").click()
    assert viewer.total == 0.75
    assert viewer.open(report_of(folder, "--role", "driver")).total == 4


def test_the_download_is_the_selection(viewer, folder):
    viewer.open(f"{report_of(folder).as_uri()}#stage=2")
    with viewer.page.expect_download() as download:
        viewer.page.click("#download")
    assert download.value.path().read_text() == cli("merge", folder, "--stage", "2").stdout


def test_users_text_stays_text(viewer, tmp_path):
    samples = [sample(HOSTILE, 1000, stage=1, query=1, description=HOSTILE)]
    write_segment(tmp_path / "profile", samples, coverage={"notes": [HOSTILE]})
    viewer.open(report_of(tmp_path / "profile"))
    assert viewer.frame_at(1)[0].strip() == HOSTILE[:-1]
    viewer.page.keyboard.press("4")
    assert HOSTILE[:-1] in viewer.choices("query")[0]
    for selector in ("#gaps", "tbody"):
        assert HOSTILE[:-1] in viewer.text(selector)
    assert viewer.page.locator("img").count() == 0


def test_an_empty_profile_says_why(viewer, folder, tmp_path):
    assert "No sample matches" in viewer.open(f"{report_of(folder).as_uri()}#task=9").text(
        "#message"
    )
    write_segment(tmp_path / "idle" / "profile", [sample("main", 10, role="driver")])
    assert "No task ran" in viewer.open(report_of(tmp_path / "idle" / "profile")).text("#message")


def test_it_works_inline_in_a_notebooks_frame(viewer, folder):
    viewer.page.set_content(sparkflame.load(folder)._repr_html_())
    frame = viewer.page.frame_locator("iframe")
    frame.locator("#pick-stage summary").click()
    frame.locator("#pick-stage button[value='2']").click()
    expect(frame.locator("#total")).to_have_text("4.00 s of task time")


@pytest.mark.parametrize(
    ("frame", "kind"),
    [
        ("com.shop.Orders.total", "user"),
        ("total (shop/orders.py:3)", "user"),
        ("org.apache.spark.shuffle.Writer.write", "spark"),
        (
            "org.apache.spark.sql.catalyst.expressions.GeneratedClass$Stage1.processNext",
            "generated",
        ),
        ("java.util.HashMap.put", "jdk"),
        ("apply (pandas/core/frame.py:9)", "python"),
        ("G1CollectedHeap::collect()", "native"),
    ],
)
def test_colours_tell_code_apart(viewer, tmp_path, frame, kind):
    write_segment(tmp_path / "profile", [sample(frame, 10)])
    painted, expected = viewer.open(report_of(tmp_path / "profile")).page.evaluate(
        """kind => [
          [...graph.getContext("2d").getImageData(1200, 28, 1, 1).data.slice(0, 3)],
          getComputedStyle(document.documentElement).getPropertyValue(`--${kind}`),
        ]""",
        kind,
    )
    assert f"#{bytes(painted).hex()}" == expected
