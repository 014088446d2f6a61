"""One set of examples, for every language that applies the rules."""

from collections import defaultdict

import pytest
from support import TESTS

CASES = [line.split("\t") for line in (TESTS / "frame-names.tsv").read_text().splitlines()[1:]]


@pytest.fixture(params=["java"])
def normalise(request):
    return request.getfixturevalue("jvm").io.sparkflame.sampling.FrameNames().normalise


def test_a_group_merges_and_groups_stay_apart(normalise):
    names = defaultdict(set)
    for group, frame in CASES:
        names[group].add(normalise(frame))
    assert {group: found for group, found in names.items() if len(found) > 1} == {}
    assert len(set().union(*names.values())) == len(names)
    assert names["lambda"] == {"app.Loader$$Lambda.run"}
    assert names["decorated"] == {"java.util.HashMap.put"}


@pytest.mark.parametrize(
    "frame",
    ["run (jobs/Report.py:12)", "Compile::Optimize()", "/usr/lib/libc.so", "net/http.Get", "f_[k]"],
)
def test_other_languages_frames_are_left_alone(normalise, frame):
    assert normalise(frame) == frame
