"""Drives the viewer in a real browser."""

import json
import re
from functools import partial
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support.profiles import cli

ROW = 19


def seconds(text):
    return float(re.search(r"([\d,.]+) s\b", text)[1].replace(",", ""))


def shown(millis):
    """Matches a figure that the page rounded to hundredths of a second."""
    return pytest.approx(millis / 1000, abs=0.0051)


class Viewer:
    def __init__(self, page):
        self.page = page
        self.errors = []
        self.requests = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("dialog", lambda dialog: self.errors.append(f"a dialog: {dialog.message}"))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, url):
        self.page.goto(url if isinstance(url, str) else url.as_uri())
        return self.ready()

    def ready(self):
        expect(self.page.locator("#total")).not_to_be_empty()
        return self

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    @property
    def total(self):
        return seconds(self.text("#total"))

    def _scrolled_to(self, row, canvas):
        """Playwright scrolls to a tall graph's middle, which can hide its top rows."""
        # A tab's findings come later and move the graph, which would make Playwright scroll again.
        expect(self.page.get_by_text("being worked out")).to_have_count(0, timeout=120_000)
        graph = self.page.locator(canvas)
        graph.evaluate("(x, y) => scrollBy(0, x.getBoundingClientRect().top + y - 300)", row * ROW)
        return graph

    def click_frame(self, row, x=5, canvas="#graph", **options):
        self._scrolled_to(row, canvas).click(position={"x": x, "y": row * ROW + 9}, **options)

    def frame_at(self, row, x=5, canvas="#graph"):
        self._scrolled_to(row, canvas).hover(position={"x": x, "y": row * ROW + 9})
        return self.text("#tooltip").splitlines()[:2]

    def rows(self, table):
        return self.page.eval_on_selector_all(
            f"{table} tr", "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
        )

    def choices(self, name):
        """The texts of a picker's entries."""
        self.page.click(f"#pick-{name} summary")
        self.page.wait_for_selector(f"#pick-{name} input:focus")
        texts = self.page.locator(f"#pick-{name} li").all_inner_texts()[1:]
        self.page.keyboard.press("Escape")
        return texts

    def pick(self, name, value=None):
        """Without a value, the largest entry that has one."""
        self.page.click(f"#pick-{name} summary")
        entry = f"[value='{value}']" if value else "[value]:not([value='(none)'])"
        self.page.locator(f"#pick-{name} button{entry}").first.click()

    def go(self, **state):
        """As if the user had edited the address."""
        self.page.evaluate(
            "hash => { history.replaceState(null, '', hash); onpopstate() }", f"#{urlencode(state)}"
        )
        return self

    def download(self, folder, format="folded"):
        self.page.select_option("#format", format)
        with self.page.expect_download() as started:
            self.page.click("#download")
        started.value.save_as(folder / started.value.suggested_filename)
        return folder / started.value.suggested_filename

    def drag_timeline(self, start, end):
        self.page.locator("#timeline").scroll_into_view_if_needed()
        box = self.page.locator("#timeline").bounding_box()
        self.page.mouse.move(box["x"] + start * box["width"], box["y"] + 10)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + end * box["width"], box["y"] + 10, steps=3)
        self.page.mouse.up()

    def state(self, key):
        return self.page.evaluate(
            "key => new URLSearchParams(location.hash.slice(1)).get(key)", key
        )

    def back(self):
        self.page.evaluate(
            "new Promise(done => {"
            " addEventListener('popstate', () => setTimeout(done)); history.back() })"
        )


def top_of(source, *filters):
    return json.loads(cli("top", source, "--json", "-n", "0", *filters).stdout)


def times_in(top):
    return {row["function"]: (row["self"], row["total"]) for row in top["functions"]}


def report_of(folder, *options):
    cli("report", folder, "-o", folder.parent / "report.html", *options)
    return folder.parent / "report.html"


def check_against_top(viewer, source, search):
    """Zoom, search, time range, stage, task and Back, each with the figure that `top` gives."""

    top = partial(top_of, source)
    whole = top()
    assert viewer.total == shown(whole["total"])

    viewer.page.fill("#search", search)
    matched = top("--focus", search)["total"]
    assert seconds(viewer.text("#matched")) == shown(matched)
    assert 0 < matched < whole["total"]

    name, figures = viewer.frame_at(2)
    viewer.click_frame(2)
    assert viewer.text("#detail") == f"{figures} {name}"
    assert viewer.frame_at(2, x=1200)[0] == name
    viewer.back()
    assert (viewer.state("zoom"), viewer.state("search")) == (None, search)

    # The largest stage may have only tasks that are too short for a label, and so none to pick.
    by_task = top("--by", "stage,task")["functions"]
    stage = next(str(row["stage"]) for row in by_task if row["task"] is not None)
    viewer.pick("stage", stage)
    assert viewer.state("stage") == stage
    assert viewer.total == shown(top("--stage", stage)["total"])
    viewer.pick("task")
    assert viewer.total == shown(top("--task", viewer.state("task"))["total"])
    viewer.back()
    assert viewer.total == shown(top("--stage", stage)["total"])
    viewer.back()
    assert viewer.total == shown(whole["total"])

    viewer.drag_timeline(0.01, 0.6)
    in_range = top("--since", viewer.state("since"), "--until", viewer.state("until"))["total"]
    assert viewer.total == shown(in_range)
    viewer.back()

    viewer.page.fill("#search", "")
    viewer.page.get_by_role("button", name="Functions").click()
    for row, expected in zip(viewer.page.locator("tbody tr").all()[:3], whole["functions"]):
        own, _, total, *_ = row.locator("td").all_inner_texts()
        assert (seconds(own), seconds(total)) == (shown(expected["self"]), shown(expected["total"]))
    return in_range, whole["total"]
