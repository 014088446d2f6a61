"""Finding one's way on the page: its first screen, zooms, small screens and the keyboard."""

import base64
import xml.etree.ElementTree as ET

import pytest
from support.browser import report_of
from support.profiles import EPOCH, SECOND, sample, write_segment

from sparkflame.viewer import DATA, FINDINGS, offline_page

TASK = "java.lang.Thread.run;org.apache.spark.scheduler.Task.run"
LONG = "insert overwrite table warehouse.orders select " + "a_long_column, " * 12
NARROW = "com.shop.orders.AVeryLongNameForAClassThatGoesOnAndOn.totalPrice"


@pytest.fixture
def report(tmp_path):
    first = {"stage": 1, "query": 1, "job": 1, "description": f"{LONG} from monday"}
    second = {"stage": 2, "query": 2, "job": 2, "description": f"{LONG} from tuesday"}
    samples = [
        sample(f"{TASK};app.Job.parse;app.Job.decode", 6000, count=300, **first),
        sample(f"{TASK};app.Job.parse;org.slf4j.Logger.info", 9000, count=450, **first),
        sample(f"{TASK};app.Job.write;app.Job.decode", 3000, window=1, count=150, **second),
        sample(f"{TASK};{NARROW}", 2000, window=2, count=100, **second),
        sample("main.Main.plan", 4000, role="driver", thread="main"),
    ]
    span = {"start": EPOCH, "end": EPOCH + 4 * SECOND}
    about = {"description": "", "site": "", "plan": [], "cut": False}
    entries = [{"id": number, "source": f"etl.py:{number}0", **span, **about} for number in (1, 2)]
    write_segment(tmp_path / "profile", samples, [{"kind": "queries", "entries": entries}])
    return report_of(tmp_path / "profile")


def test_the_first_screen_leads_to_each_graph(viewer, report):
    viewer.open(report)
    tops = [
        viewer.page.locator(each).bounding_box()["y"]
        for each in ("#findings", "#top-queries", "#graph")
    ]
    assert tops == sorted(tops)
    assert viewer.rows("#top-queries")[2][:4] == [
        "query 2",
        "5.00 s (25.0%)",
        "4.00 s",
        "etl.py:20",
    ]
    viewer.page.get_by_role("button", name="query 2").click()
    assert (viewer.total, viewer.page.is_visible("#findings")) == (5, False)
    viewer.back()
    viewer.page.get_by_role("button", name="Show its graph").first.click()
    assert (viewer.state("stage"), viewer.total) == ("1", 15)


def test_long_names_are_told_apart_and_found(viewer, report):
    assert [text.split()[-1] for text in viewer.open(report).choices("job")] == [
        "monday",
        "tuesday",
    ]
    viewer.page.click("#pick-query summary")
    viewer.page.fill("#pick-query input", "TUESDAY orders")
    viewer.page.keyboard.press("Enter")
    assert viewer.state("query") == "2"


def test_a_long_picker_sums_up_what_it_leaves_out(viewer, tmp_path):
    write_segment(tmp_path / "profile", [sample("a", 100, stage=1, task=n) for n in range(400)])
    entries = viewer.open(report_of(tmp_path / "profile")).choices("task")
    assert entries[-1].startswith("100 others · 10.00 s (25.0%)")


def test_the_task_picker_says_why_it_has_no_task(viewer, report):
    (entry,) = viewer.open(report).go(stage=2).choices("task")
    assert "5.00 s (100.0%)" in entry
    assert "too short to be told apart" in entry


def test_a_zoom_is_kept_where_its_frame_still_exists(viewer, report):
    viewer.open(report).click_frame(2, x=700)
    assert viewer.text("#detail") == "6.00 s (30.0%) app.Job.decode"
    viewer.pick("stage", "1")
    assert viewer.text("#detail") == "6.00 s (40.0%) app.Job.decode"
    viewer.pick("stage", "2")
    viewer.page.check("#all")
    assert viewer.text("#detail") == "3.00 s (60.0%) app.Job.decode"
    viewer.page.get_by_role("button", name="driver", exact=True).click()
    assert (viewer.state("zoom"), viewer.text("#detail")) == (None, "4.00 s (100.0%) all")
    assert "zoomed to is not shown" in viewer.text("#notices")


def test_stepping_through_matches(viewer, report):
    viewer.open(report).page.fill("#search", "decode")
    seen = []
    for key in ("Enter", "n", "n", "N"):
        viewer.page.keyboard.press(key)
        seen.append((viewer.text("#step"), viewer.text("#detail")[:6]))
    assert seen == [("1 of 2", "6.00 s"), ("2 of 2", "3.00 s")] * 2
    viewer.page.fill("#search", "Thread.run")
    viewer.page.click("#next")
    assert viewer.text("#detail") == "20.00 s (100.0%) java.lang.Thread.run"


def test_labels_scales_and_the_tooltip(viewer, report, tmp_path):
    picture = ET.parse(viewer.open(report).download(tmp_path, "svg"))
    labels = [each.text or "" for each in picture.findall(".//{*}text")]
    assert any("…" in label and label.endswith(".totalPrice") for label in labels)
    ticks = viewer.page.locator("#graph-scale span")
    assert ticks.all_inner_texts()[:3] == ["0", "2 s", "4 s"]
    graph = viewer.page.locator("#graph").bounding_box()
    assert ticks.nth(5).bounding_box()["x"] == pytest.approx(graph["x"] + graph["width"] / 2, abs=1)
    assert viewer.text("#rate") == "Full height: 1.50 s a second"
    viewer.frame_at(2)
    tooltip = viewer.page.locator("#tooltip").bounding_box()
    assert (
        tooltip["y"] + tooltip["height"] <= viewer.page.locator("#graph").bounding_box()["y"] + 38
    )


@pytest.mark.parametrize("width", [700, 340])
@pytest.mark.parametrize("view", ["flame", "callers", "functions", "plan"])
def test_nothing_overflows_a_small_screen(viewer, report, width, view):
    viewer.page.set_viewport_size({"width": width, "height": 620})
    viewer.open(report).go(view=view, function=NARROW, search="(", overview=1)
    viewer.page.click("#pick-query summary")
    viewer.page.wait_for_selector("#pick-query input")
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= width
    viewer.page.keyboard.press("Escape")
    for button in viewer.page.locator("button:visible").all():
        button.click(trial=True)


def test_a_finger_reaches_callers_and_callees(chromium, report):
    with chromium.new_context(viewport={"width": 360, "height": 640}, has_touch=True) as phone:
        page = phone.new_page()
        page.goto(report.as_uri())
        page.tap("#graph", position={"x": 9, "y": 28})
        page.tap("#inspect")
        assert page.inner_text("#lower-title") == "Callees of app.Job.parse"


def test_the_keyboard_alone_reaches_everything(viewer, report):
    def tab_to(selector):
        for _ in range(80):
            viewer.page.keyboard.press("Tab")
            if viewer.page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    def press(*keys):
        for key in keys:
            viewer.page.keyboard.press(key)

    viewer.open(report)
    tab_to("#overview-title")
    press("Enter")
    assert not viewer.page.is_visible("#findings")
    tab_to("#pick-stage summary")
    press("Enter")
    viewer.page.wait_for_selector("#pick-stage input:focus")
    press("ArrowDown", "ArrowDown", "ArrowDown", "Enter")
    assert viewer.total == 5
    tab_to("#timeline")
    press("ArrowRight", "ArrowRight")
    assert viewer.total == 3
    press("Shift+ArrowRight")
    assert viewer.total == 5
    press("Escape", "4")
    assert viewer.state("since") is None
    tab_to("#table td button")
    press("Enter")
    assert viewer.state("view") == "callers"
    tab_to("#lower")


def test_a_zoom_keeps_its_caller_when_frames_are_unfolded(viewer, report):
    viewer.open(report).click_frame(2, x=1000)
    viewer.page.check("#all")
    assert (viewer.text("#detail"), viewer.text("#notices")) == (
        "3.00 s (15.0%) app.Job.decode",
        "",
    )


def test_the_graph_fills_its_width_after_the_lists_have_gone(viewer, report):
    viewer.open(report).click_frame(1, button="right")
    viewer.click_frame(1, canvas="#lower")
    assert viewer.text("#detail").endswith("org.slf4j.Logger.info")
    viewer.back()
    viewer.back()
    assert viewer.frame_at(1, x=1250)[0] == NARROW


def test_an_unfinished_window_is_marked(viewer, tmp_path):
    taken = EPOCH + 13 * SECOND
    about = {"description": "", "site": "", "plan": [], "cut": False, "start": EPOCH}
    queries = [{"id": 1, "end": EPOCH + SECOND, **about}, {"id": 2, "end": taken - 1, **about}]
    extra = [
        {"kind": "queries", "entries": queries},
        {"kind": "runs", "entries": [{"id": 1, "start": EPOCH, "ready": EPOCH, "end": taken}]},
    ]
    rows = [sample("a", 1000, query=1, stage=1), sample("b", 5000, query=2, stage=2)]
    data = base64.b64encode(write_segment(tmp_path, rows, extra, final=False).read_bytes()).decode()
    page = offline_page().replace(FINDINGS, base64.b64encode(b"null").decode()).replace(DATA, data)
    (tmp_path / "page.html").write_text(page)
    figures = [row[1] for row in viewer.open(tmp_path / "page.html").rows("#top-queries")[1:]]
    assert figures == ["5.00 s (83.3%) so far", "1.00 s (16.7%)"]
    marked = [
        query for query in (1, 2, 3) if "unfinished" in viewer.go(query=query).text("#notices")
    ]
    assert (marked, "yet" in viewer.text("#message")) == ([2, 3], True)
