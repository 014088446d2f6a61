"""The page's figures and filters against the command line's, on one varied profile."""

import json
import random
import re
import xml.etree.ElementTree as ET

import pytest
from playwright.sync_api import expect
from support.browser import report_of, seconds, shown, times_in, top_of
from support.profiles import EPOCH, cli, folded, sample, write_segment

import sparkflame

FRAMES = [
    "org.apache.spark.Shuffle.share",
    "org.apache.spark.sql.Sha2.eval",
    "sun.security.provider.SHA2.implCompress",
    "sha2(s, 256) AS h (expression)",
    "walk (job.py:3)",
    "größe (job.py:9)",
    "app.Job$Inner.run",
    "app.Job.step[0]",
]
PATTERNS = [
    "sha",
    "(?i)sha",
    "SHA",
    r"^\w+ \(job",
    r"\bgröße\b",
    r"Job\$Inner|step\[0]",
    r"(?P<x>a)p{,2}\.Job",
    r"\Aorg\.\S+\Z",
    r"[^\]\w.$\[]",
    r"\d\)$",
    r"job\.py\:\d{1}",
]
LABELS = {
    "stage": [1, 2, 3, 35, 36],
    "job": [0, 1, 2],
    "query": [0, 1, None],
    "task": [None, None, *range(8)],
    "executor": ["1", "2", "10"],
    "thread": ["main", "main-2", "python worker"],
    "description": ["load, then join", "load", None],
    "source": ["job.py:4", "job.py:40", None],
    "tags": ["a,b", "b", None],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    dice = random.Random(19)
    rows = [
        sample(
            ";".join(dice.choices(FRAMES, k=dice.randint(1, 5))),
            dice.randint(10, 3000),
            dice.randint(0, 900),
            dice.randrange(9 if role == "driver" else 6),
            count=dice.randint(1, 40),
            role=role,
            **{name: dice.choice(values) for name, values in LABELS.items()},
        )
        for role in dice.choices(["executor", "driver"], [6, 1], k=600)
    ]
    write_segment(home := tmp_path_factory.mktemp("varied") / "profile", rows)
    return home


@pytest.fixture(scope="module")
def report(folder):
    return report_of(folder)


def random_filters(dice):
    """Those that are also options of the command line."""
    moment = EPOCH // 10**6 + dice.randrange(60)
    choices = {
        name: ",".join(map(str, dice.sample([x for x in LABELS[name] if x is not None], 2)))
        for name in ("stage", "query", "task", "executor")
    }
    choices |= {"thread": dice.choice(LABELS["thread"]), "metric": "cpu"}
    choices |= {"role": dice.choice(["driver", "executor,driver"]), "last": dice.randint(1, 5)}
    choices |= {"since": moment - 20, "until": moment + 15}
    choices |= {"focus": dice.choice(PATTERNS), "ignore": dice.choice(PATTERNS)}
    return dict(dice.sample(sorted(choices.items()), dice.randint(0, 4)))


def test_random_filters_give_the_command_lines_figures(viewer, folder, report):
    viewer.open(report)
    dice, nonempty = random.Random(5), 0
    for _ in range(80):
        filters = random_filters(dice)
        options = [f"--{name}={'=' * (name == 'thread')}{value}" for name, value in filters.items()]
        expected = top_of(folder, *options)
        viewer.go(view="functions", **filters)
        assert (viewer.total, viewer.text("#notices")) == (shown(expected["total"]), ""), filters
        assert times_in(top_of(viewer.page.url)) == times_in(expected), filters
        if not expected["total"]:
            continue
        nonempty += 1
        assert re.sub(r"\D", "", viewer.text("#samples")) == str(expected["samples"]), filters
        rows = viewer.rows("#table tbody")
        assert {row[4]: (seconds(row[0]), seconds(row[2])) for row in rows} == {
            row["function"]: (shown(row["self"]), shown(row["total"]))
            for row in expected["functions"]
        }, filters

        function, pattern = dice.choice(expected["functions"])["function"], dice.choice(PATTERNS)
        viewer.go(view="callers", function=function, search=pattern, **filters)
        for side in ("callers", "callees"):
            listed = top_of(folder, f"--{side}", function, *options)[side]
            assert {name: seconds(figure) for figure, name in viewer.rows(f"#{side}")} == {
                row["function"]: shown(row["time"]) for row in listed
            }, (filters, function)
        matched = sparkflame.load(viewer.page.url).filter(focus=pattern).total
        text = viewer.text("#matched")
        assert seconds(text) == shown(matched) if matched else "No match" in text, (
            filters,
            pattern,
        )
    assert nonempty > 50


@pytest.mark.parametrize("name", ["job", "stage", "task", "query", "source"])
def test_a_pickers_entries_add_up_and_each_gives_its_figure(viewer, folder, report, name):
    entries = viewer.open(report).choices(name)
    assert sum(map(seconds, entries)) == pytest.approx(viewer.total, abs=0.005 * len(entries))
    viewer.pick(name, entries[0].split()[1])
    assert viewer.total == seconds(entries[0]) == shown(top_of(viewer.page.url)["total"])


def test_labels_that_only_a_link_has(viewer, folder, report):
    for state in (
        {"description": "load, then"},
        {"tags": "a"},
        {"job": "0,02"},
        {"source": "job.py:4"},
    ):
        total = viewer.open(report).go(**state).total
        assert (
            0 < total == shown(top_of(viewer.page.url)["total"]) != shown(top_of(folder)["total"])
        )


def test_a_question_mark_is_as_good_as_a_hash(viewer, folder, report):
    link = f"{report.as_uri()}?stage=35,36"
    expected = top_of(folder, "--stage=35,36")["total"]
    assert (viewer.open(link).total, top_of(link)["total"]) == (shown(expected), expected)
    viewer.page.click("#clear")
    viewer.page.reload()
    assert viewer.ready().total == shown(top_of(folder)["total"])


@pytest.mark.parametrize(
    "bad", ["stage=x", "last=0", "since=noon", "colour=red", "metric=alloc", "focus=("]
)
def test_a_filter_that_cannot_be_applied_gets_a_message(viewer, report, bad):
    link = f"{report.as_uri()}#{bad}"
    assert f"{bad} is not applied" in viewer.open(link).text("#notices")
    assert bad.split("=")[1] in cli("top", link, expect=2).stderr


def test_a_link_yields_to_options_and_says_what_it_leaves_out(folder, report):
    link = f"{report}#stage=1&zoom={'abc.' * 100}html"
    assert top_of(link, "--stage=2")["total"] == top_of(folder, "--stage=2")["total"]
    with pytest.warns(sparkflame.SparkflameWarning, match="zoom is no filter"):
        sparkflame.load(link)
    assert "give that link alone" in cli("top", link, folder, expect=2).stderr
    sides = json.loads(cli("diff", link, f"{report}#stage=2", "--json").stdout)
    assert sides["before"] == top_of(folder, "--stage=1")["total"] != sides["after"]


@pytest.mark.parametrize("pattern", ["(", "[a", r"\p{L}", "a**"])
def test_a_broken_search_gets_a_message(viewer, report, pattern):
    viewer.open(report).page.fill("#search", pattern)
    assert "is not a regular expression" in viewer.text("#matched")


def test_a_pasted_name_can_be_searched_as_text(viewer, folder, report):
    viewer.open(report).page.fill("#search", "walk (job.py:3)")
    viewer.page.click("#as-text")
    assert seconds(viewer.text("#matched")) == shown(top_of(folder, "--focus=walk")["total"])


def test_a_download_is_what_is_on_screen(viewer, folder, report, tmp_path):
    viewer.open(report).go(stage="35,36", metric="cpu", all=1).click_frame(1)
    name, figures = viewer.frame_at(1)
    whole = folded(cli("merge", folder, "--stage=35,36", "--metric=cpu").stdout)
    expected = {stack: value for stack, value in whole.items() if stack.split(";")[0] == name}
    assert seconds(figures) == shown(sum(expected.values()))

    text, segment = (viewer.download(tmp_path, each) for each in ("folded", "segment"))
    assert folded(text.read_text()) == expected
    assert (top_of(text)["metric"], top_of(text)["total"]) == ("cpu", sum(expected.values()))
    assert folded(cli("merge", segment).stdout) == expected
    assert "stage=35,36" in top_of(segment)["gaps"][0]

    picture = ET.parse(viewer.download(tmp_path, "svg"))
    assert f"{name} {figures}" in [each.text for each in picture.findall(".//{*}title")]
    assert "cpu of the executors · stage=35,36" in picture.find(".//{*}text").text
    png = viewer.download(tmp_path, "png").read_bytes()
    assert png[:4] == b"\x89PNG"
    assert int.from_bytes(png[16:20], "big") == 2 * int(picture.getroot().get("width"))


def test_no_download_is_empty(viewer, tmp_path):
    write_segment(tmp_path / "profile", [sample("a", 0.2, stage=1)])
    viewer.open(report_of(tmp_path / "profile"))
    assert top_of(viewer.download(tmp_path))["total"] == 0.2
    viewer.go(stage=2).page.click("#download")
    expect(viewer.page.locator("#notices")).to_contain_text("Nothing was downloaded")


def test_a_filtered_report_names_its_filter(viewer, folder, tmp_path):
    cli("report", folder, "--stage=35,36", "--focus=sha", "-o", tmp_path / "page.html")
    viewer.open(tmp_path / "page.html")
    assert viewer.text("#filters") == "Only stage=35,36, focus=sha"
    assert viewer.text("#overview-title").startswith("Findings for stage=35,36, focus=sha")


def test_a_comparison_names_both_runs_and_marks_noise(viewer, tmp_path):
    for name, (slow, steady) in {"monday": (10_000, 10_000), "tuesday": (30_000, 10_400)}.items():
        rows = [
            sample("slow", slow, count=slow // 20, stage=1),
            sample("steady", steady, count=500, stage=2),
        ]
        write_segment(tmp_path / name, rows, coverage={"samplers": {"1": "async"}})
    page = tmp_path / "diff.html"
    cli("diff", tmp_path / "monday", tmp_path / "tuesday", "-o", page)
    viewer.open(page).page.fill("#search", "slow")
    assert re.match(r"Before: \S+monday → after: \S+tuesday\.", viewer.text("#comparison"))
    assert viewer.text("#total") == "20.00 s → 40.40 s"
    assert viewer.text("#matched") == "10.00 s → 30.00 s (+200.0%) matched"
    assert viewer.choices("stage")[1] == "stage 2 · 10.00 s → 10.40 s (+4.0%)"
    for x, is_noise in ((5, False), (1200, True)):
        viewer.frame_at(1, x=x)
        assert ("within noise" in viewer.text("#tooltip")) == is_noise
    assert "compares two profiles" in cli("top", page, expect=2).stderr


@pytest.mark.parametrize("option", ["--metric=cpu", "--role=driver", "--role=executor,driver"])
def test_the_link_of_a_report_holds_what_it_was_made_for(viewer, folder, tmp_path, option):
    cli("report", folder, option, "-o", tmp_path / "page.html")
    expected = top_of(folder, option)["total"]
    assert viewer.open(tmp_path / "page.html").total == shown(expected)
    assert top_of(viewer.page.url)["total"] == expected


def test_a_page_in_a_folder_does_not_count_twice(tmp_path):
    write_segment(tmp_path, [sample("a", 10)])
    cli("report", tmp_path, "-o", tmp_path / "slow.html")
    assert top_of(tmp_path)["total"] == top_of(tmp_path / "slow.html")["total"] == 10
