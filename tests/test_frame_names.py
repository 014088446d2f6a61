"""One set of examples, for every language that applies the rules."""

from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TESTS

from sparkflame import frames

CASES = [line.split("\t") for line in (TESTS / "frame-names.tsv").read_text().splitlines()[1:]]


@pytest.fixture(params=["java", "python"])
def normalise(request):
    if request.param == "python":
        return frames.normalise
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


PIECES = ["app", "Job", ".", "/", "$$Lambda", "$12", "/345", "+0x00007f47940f9460", "_[j]", ".run"]
PIECES += ["java.base@17/", "$Proxy7", "jdk.proxy2.", "LambdaForm$MH", "CGLIB$$1f", "$auxiliary$x"]


@settings(max_examples=600)
@given(frame=st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join))
def test_both_languages_agree_and_normalising_twice_changes_nothing(java_names, frame):
    once = frames.normalise(frame)
    assert frames.normalise(once) == once == java_names.normalise(frame)


@pytest.fixture(scope="module")
def java_names(jvm):
    return jvm.io.sparkflame.sampling.FrameNames()


def test_an_unpacked_library_has_one_name_in_every_run(jvm):
    path = "/tmp/snappy-1.1.10-129164e6-ed76-4911-8405-dfd7c2dce521-libsnappyjava.so"
    assert jvm.io.sparkflame.sampling.FrameNames().ofLibrary(path) == "[libsnappyjava.so]"
