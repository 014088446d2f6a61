import json

import pytest
from support.cluster import job, run_job
from support.profiles import cli

import sparkflame

GENERATED = "GeneratedClass$GeneratedIteratorForCodegenStage{}.agg_doConsume_{}$"


@pytest.fixture
def pair(tmp_path):
    (tmp_path / "before").write_text(
        f"main;parent;child (job.py:10) 1000\nmain;parent 3000\nmain;old 500\n"
        f"main;{GENERATED.format(1, 0)} 5500\n"
    )
    (tmp_path / "after").write_text(
        f"main;parent;child (job.py:14) 3000\nmain;parent 3000\nmain;fresh 400\n"
        f"main;{GENERATED.format(4, 2)} 5560\n"
    )
    return tmp_path / "before", tmp_path / "after"


def test_self_and_total_changes_match_across_moved_numbers(pair):
    before, after = map(sparkflame.load, pair)
    changes = before.diff(after).set_index("function")
    assert changes.index[0] == "child (job.py)"
    columns = ["self_change", "total_change", "total_share", "status", "significant"]
    assert changes.loc["parent", columns].tolist() == [0, 2000, 0.2, "grew", True]
    assert changes.loc[["old", "fresh"], "status"].tolist() == ["vanished", "new"]
    generated = changes[changes.index.str.contains("Generated")]
    assert generated[columns].values.tolist() == [[60, 60, 0.006, "grew", False]]


def test_the_forms_agree(pair):
    table = cli("diff", *pair).stdout.splitlines()
    assert table[0] == "samples: 10,000 -> 11,960 (+19.6%); 5 significant changes"
    assert table[2].split() == ["+2,000", "+20.0%", "+2,000", "+20.0%", "grew", "child", "(job.py)"]
    assert json.loads(cli("diff", *pair, "--json").stdout)["functions"][0]["self_after"] == 3000
    lines = cli("diff", *pair, "--format", "folded").stdout.splitlines()
    assert {"main;old 500 0", "main;parent;child (job.py) 1000 3000"} <= set(lines)


def test_fail_over(pair):
    assert "the total grew by 19.6%" in cli("diff", *pair, "--fail-over", "10%", expect=1).stderr
    assert "child (job.py) grew" in cli("diff", *pair, "--fail-over", "19.8%", expect=1).stderr
    assert cli("diff", *pair, "--fail-over", "25%").stderr == ""
    assert cli("diff", *reversed(pair), "--fail-over", "10%").stderr == ""
    assert "percentage" in cli("diff", *pair, "--fail-over", "10", expect=2).stderr


def test_counts_and_time_are_not_compared(pair):
    with pytest.raises(sparkflame.SparkflameError, match="cannot compare samples with wall"):
        sparkflame.load(pair[0]).diff(sparkflame.load(pair[1], unit="ms"))


def test_the_graph_is_red_where_it_grew_and_blue_where_it_shrank(pair, viewer, tmp_path):
    cli("diff", *pair, "-o", tmp_path / "diff.html")
    viewer.open(tmp_path / "diff.html")
    assert viewer.frame_at(3, x=700) == [
        "child (job.py)",
        "1,000 samples → 3,000 samples (+200.0%)",
    ]
    assert viewer.frame_at(2, x=1225)[0] == "old"
    pixel = "([x, y]) => [...graph.getContext('2d').getImageData(x, y, 1, 1).data]"
    grew, shrank = (viewer.page.evaluate(pixel, place) for place in ([800, 58], [1225, 39]))
    assert grew[0] > 2 * grew[2]
    assert shrank[2] > 2 * shrank[0]


@pytest.mark.slow
def test_real_runs_differ_only_where_a_function_was_slowed(tmp_path):
    run_job(tmp_path, job("three_runs.py"), master="local[1]", profiled=False)
    first, second, slowed = (
        sparkflame.load(tmp_path / name) for name in ("first", "second", "slowed")
    )
    assert not first.diff(second).significant.any()
    top = first.diff(slowed).iloc[0]
    assert (top.function, top.significant) == ("parse (three_runs.py)", True)
    assert top.self_after / top.self_before == pytest.approx(2, rel=0.25)
