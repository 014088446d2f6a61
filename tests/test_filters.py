"""`top`, `merge`, `Profile`, and the filters that they share."""

import json

import pytest
from support.profiles import EPOCH, SECOND, cli, folded, sample, write_segment

import sparkflame


@pytest.fixture
def folder(tmp_path):
    samples = [
        sample("run;scan", 100, 90, 0, query=1, stage=1, task=5, executor="1", thread="task"),
        sample("run;sort;sort", 30, 20, 1, query=1, stage=2, task=6, executor="2", thread="task"),
        sample("run;fetch", 70, 1, 2, query=2, stage=3, executor="2", thread="stdout writer"),
        sample("main;plan", 500, 400, 0, role="driver", thread="main"),
    ]
    coverage = {"executors": {"1": "complete", "2": "lost", "3": "seen"}}
    write_segment(tmp_path, samples, coverage=coverage)
    return tmp_path


@pytest.mark.parametrize(
    ("options", "total"),
    [
        ("", 200),
        ("--metric cpu", 111),
        ("--query 1", 130),
        ("--stage 1,3", 170),
        ("--stage 1 --stage 2", 130),
        ("--task 6", 30),
        ("--executor 2 --query 1", 30),
        ("--role driver", 500),
        ("--role driver,executor", 700),
        ("--thread writer", 70),
        (f"--since {EPOCH // SECOND + 10}", 100),
        (f"--until {EPOCH // SECOND + 10}", 100),
        ("--since 2027-01-15T08:00:25Z", 70),
        ("--last 2", 100),
        ("--focus ^s", 130),
        ("--ignore ^s", 70),
    ],
)
def test_both_verbs_select_the_same(folder, options, total):
    assert sum(folded(cli("merge", folder, *options.split()).stdout).values()) == total
    assert json.loads(cli("top", folder, "--json", *options.split()).stdout)["total"] == total


@pytest.mark.parametrize(("ahead", "total"), [(1, 7), (2, 7), (3, 0)])
def test_the_last_window_is_the_last_that_tasks_have_reported(tmp_path, ahead, total):
    driver = [sample("plan", 1, window=window, role="driver") for window in range(ahead + 2)]
    write_segment(tmp_path, [sample("old", 5), sample("new", 7, window=1), *driver])
    assert sparkflame.load(tmp_path).filter(last=1).total == total
    assert sparkflame.load(tmp_path).filter(last=1, role="driver").total == 1


@pytest.mark.parametrize(("jvm_samples", "is_rough"), [(0, True), (1, True), (60, False)])
def test_a_few_heavy_samples_are_not_hidden_by_many_light_ones(tmp_path, jvm_samples, is_rough):
    samples = [
        sample("a.B.write", 9000, count=jvm_samples, thread="Executor task launch worker"),
        sample("a.B.read;f (a.py:1)", 1500, count=0, thread="python worker"),
        sample("f (a.py:1)", 9, count=300, thread="python worker"),
    ]
    write_segment(tmp_path, samples, coverage={"samplers": {"1": "jmx"}})
    result = cli("explain", tmp_path)
    assert ("as rough as those of 1;" in result.stderr) == is_rough
    assert ("Too few samples" in result.stdout) == is_rough


def test_several_applications_are_counted_in_the_headline(tmp_path):
    for name in "ab":
        write_segment(tmp_path / name, [sample("run", 1, application=name)])
    assert "(2 applications read)" in cli("top", tmp_path).stdout
    assert "applications" not in cli("top", tmp_path / "a").stdout


def test_top_counts_a_recursive_function_once(folder):
    top = sparkflame.load(folder).top().set_index("function")
    assert list(top.index) == ["scan", "fetch", "sort", "run"]
    assert top.loc["sort"].tolist() == [30, 30, 0.15, 0.15]
    assert top.loc["run"].tolist() == [0, 200, 0, 1]


def test_by_makes_root_frames_and_groups(folder):
    merged = cli("merge", folder, "--by", "executor,task", "--query", "2").stdout
    assert merged == "executor=2;task=(none);run;fetch 70\n"
    table = cli("top", folder, "--by", "query", "-n", "1").stdout
    assert [line for line in table.splitlines() if "query=" in line] == [
        "query=1: 0.13 s",
        "query=2: 0.07 s",
    ]


def test_gaps_are_warnings_and_never_part_of_the_result(folder):
    result = cli("merge", folder, "--stage", "99")
    assert result.stdout == ""
    assert "nothing came from executors 3" in result.stderr
    assert "the last data never came from executors 2" in result.stderr
    assert "no sample matches the filters" in result.stderr


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--focus (", "not a regular expression"),
        ("--since yesterday", "not a time"),
        ("--by colour", "no label 'colour'"),
        ("--metric alloc", "has no alloc"),
        ("--stage one", "--stage"),
    ],
)
def test_a_bad_option_is_named(folder, options, named):
    assert named in cli("top", folder, *options.split(), expect=2).stderr


def test_profiles_add_up_and_keep_their_driver(folder):
    profile = sparkflame.load(folder)
    assert sum([profile, profile.filter(stage=1)]).total == 300
    assert (profile + profile).filter(role="driver").total == 1000
    assert (profile + profile.filter(role="driver")).total == 700
    assert profile.to_pandas().groupby("executor").wall.sum().to_dict() == {"1": 100, "2": 100}


def test_a_frame_cannot_steer_the_terminal(tmp_path):
    write_segment(tmp_path, [sample("\x1b[2Jgone\nline", 10)])
    assert cli("top", tmp_path).stdout.splitlines()[2].endswith(" [2Jgone line")
