"""Every figure says how sure it is, and a folded file of ours keeps its unit and counts."""

import json
import shutil

import numpy as np
import pytest
from support.profiles import cli, sample, write_segment

import sparkflame
from sparkflame.analysis.top import top_functions
from sparkflame.model import ProfileBuilder

TASK = "java.lang.Thread.run;org.apache.spark.executor.Executor$TaskRunner.run"


def top(*arguments):
    return json.loads(cli("top", *arguments, "--json").stdout)


def test_top_gives_counts_and_errors(tmp_path):
    rows = [sample("main;a", 2000, count=100), sample("main;b", 6000, count=300)]
    write_segment(tmp_path, [*rows, sample("main;b", 0, cpu=50, count=7)])
    document = top(tmp_path)
    b, a, main = document["functions"]
    assert (document["samples"], a["self_samples"], main["total_samples"]) == (400, 100, 400)
    binomial = 8000 * (0.25 * 0.75 / 400) ** 0.5
    assert (a["self_error"], b["total_error"]) == (pytest.approx(binomial),) * 2
    assert sparkflame.load(tmp_path).top(errors=True).self_samples.tolist() == [300, 100, 0]
    assert (main["self_error"], main["total_error"]) == (0, 0)


def test_a_table_marks_few_samples_and_explains_unsampled(tmp_path):
    rows = [sample("one", 6270), sample("many", 900, count=45), sample("[unsampled]", 80, count=0)]
    write_segment(tmp_path, rows)
    headline, _, one, many, _, *notes = cli("top", tmp_path).stdout.splitlines()
    assert headline == "wall: 7.25 s from 46 samples"
    assert one.split()[:4] == ["~6.27", "s", "86.5%", "1"]
    assert "~" not in many
    assert [note.split()[0] for note in notes] == ["[unsampled]", "~"]


def test_two_errors_cover_about_95_percent_with_uneven_weights():
    dice, covered = np.random.default_rng(3), 0
    for _ in range(2000):
        first, second = dice.binomial([400, 50], 0.3)
        counts = np.array([first, 400 - first, second, 50 - second])
        builder = ProfileBuilder()
        stacks, labels = builder.stack_ids([("a",), ("b",)] * 2), builder.label_ids([{}] * 4)
        wall = counts * [20_000, 20_000, 160_000, 160_000]
        builder.add_rows({"stack": stacks, "labels": labels, "count": counts, "wall": wall})
        (a,) = (row for row in top_functions(builder.build()) if row.function == "a")
        covered += abs(a.self - 4800) <= 2 * a.self_error
    assert covered / 2000 == pytest.approx(0.95, abs=0.015)


@pytest.fixture
def folders(tmp_path):
    """Two runs that differ by chance, with a sample for every 100 ms."""
    for name, counts in (("before", (50, 50)), ("after", (62, 38))):
        rows = [sample(f"{TASK};{leaf}", 100 * n, count=n) for leaf, n in zip("ab", counts)]
        write_segment(tmp_path / name, rows, coverage={"samplers": {"1": "async"}})
        cli("merge", tmp_path / name, "-o", tmp_path / "merged")
        shutil.move(tmp_path / "merged", tmp_path / name / "profile.folded")
    return tmp_path / "before", tmp_path / "after"


def test_a_folded_file_in_its_folder_reads_as_the_folder_does(folders):
    files = [folder / "profile.folded" for folder in folders]
    assert top(files[0]) == top(folders[0])
    assert sparkflame.load(files[0]).coverage.samplers == {"async"}
    assert cli("diff", *files).stdout == cli("diff", *folders).stdout
    assert "no significant change" in cli("diff", *files).stdout


@pytest.mark.parametrize("name", ["profile.folded", "job.ms.folded"])
def test_alone_it_keeps_its_unit_and_claims_nothing(folders, name):
    for folder in folders:
        shutil.rmtree(folder / "segments")
        (folder / "profile.folded").rename(folder / name)
    document = top(folders[0] / name)
    assert (document["unit"], document["total"], document["samples"]) == ("ms", 10_000, None)
    assert document["functions"][0]["self_error"] is None
    assert "with no sample counts" in cli("diff", *(each / name for each in folders)).stdout


def test_renamed_it_still_claims_nothing(tmp_path):
    for name, millis in (("one", 5000), ("two", 9000)):
        (tmp_path / name).write_text(f"{TASK};Scan parquet (operator);read {millis}\n")
    assert (
        not sparkflame.load(tmp_path / "one")
        .diff(sparkflame.load(tmp_path / "two"))
        .significant.any()
    )


def test_another_tools_file_of_that_name_holds_counts(tmp_path):
    (tmp_path / "profile.folded").write_text("main (job.py:1);work (job.py:5) 70\n")
    assert (top(tmp_path)["unit"], top(tmp_path)["samples"]) == ("samples", 70)


def test_the_page_shows_counts(tmp_path, viewer):
    rows = [sample("one", 6270, stage=1), sample("many", 900, count=45, stage=2)]
    write_segment(tmp_path / "app", [*rows, sample("[unsampled]", 800, count=0, stage=2)])
    cli("report", tmp_path / "app", "-o", tmp_path / "page.html")
    viewer.open(tmp_path / "page.html")
    assert viewer.text("#samples") == "from 46 samples"
    viewer.frame_at(1)
    assert viewer.text("#tooltip").splitlines() == ["one", "6.27 s (78.7%)", "only 1 sample"]
    viewer.frame_at(1, x=1250)
    assert "no sample fell into" in viewer.text("#tooltip")
    assert "45 samples" in viewer.choices("stage")[1]
    viewer.page.get_by_role("button", name="Functions").click()
    assert viewer.page.locator("tbody td").first.inner_text() == "~6.27 s"


@pytest.mark.parametrize(
    ("after", "changed"),
    [
        ({"main;a": 13_000, "main;a;b": 13_000}, set()),
        ({"main;a": 20_000, "main;a;b": 10_000}, {"a"}),
        ({"main;a": 17_000, "main;a;b": 3_000}, {"b"}),
    ],
)
def test_diff_allows_for_the_drift_between_runs(tmp_path, after, changed):
    runs = []
    for name, times in (("one", {"main;a": 10_000, "main;a;b": 10_000}), ("two", after)):
        rows = [sample(stack, millis, count=millis // 20) for stack, millis in times.items()]
        write_segment(tmp_path / name, rows, coverage={"samplers": {"1": "async"}})
        runs.append(sparkflame.load(tmp_path / name))
    changes = runs[0].diff(runs[1])
    assert set(changes[changes.significant].function) == changed
