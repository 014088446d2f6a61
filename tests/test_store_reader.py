"""Reading profile folders."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TESTS
from support.profiles import cli, sample, write_segment

import sparkflame
from sparkflame.model import ProfileBuilder
from sparkflame.readers.integers import integers_in
from sparkflame.readers.segment import parse_lines
from sparkflame.readers.stack_decoder import StackDecoder
from sparkflame.readers.store import count_absent
from sparkflame.renderers.segment import encode


def test_a_compacted_segment_replaces_those_that_are_not_deleted_yet(tmp_path):
    for number in (1, 2, 3):
        write_segment(tmp_path, [sample("a", 10)], sequence=(number, number), final=number == 3)
    merged = write_segment(tmp_path, [sample("a", 20)], sequence=(1, 2), final=False)
    write_segment(tmp_path, [sample("a", 5)], writer="jvm-b")
    assert sparkflame.load(tmp_path).total == 35
    assert sparkflame.load(tmp_path).coverage.gaps() == []
    merged.write_bytes(b"")
    assert sparkflame.load(tmp_path).total == 35


def test_two_attempts_are_both_read_and_their_shared_numbers_are_named(tmp_path):
    for writer in ("driver-a", "driver-b"):
        write_segment(tmp_path, [sample("a", 10)], writer=writer)
    result = cli("merge", tmp_path)
    assert result.stdout == "a 20\n"
    assert "holds 2 attempts" in result.stderr


@pytest.mark.parametrize(
    ("newer", "absent"),
    [([], 0), ([(3, 3), (4, 4)], 0), ([(1, 4)], 0), ([(5, 5)], 2), ([(1, 3), (6, 7)], 2)],
)
def test_segments_that_went_missing_since_a_block_began_are_counted(newer, absent):
    def paths(places):
        return [f"app/segments/driver-a-{first:08}-{last:08}.jsonl.gz" for first, last in places]

    assert count_absent(paths([(1, 1), (2, 2)]), paths(newer)) == absent


def test_a_cut_segment_is_named_and_skipped(tmp_path):
    cut = write_segment(tmp_path, [sample("a", 10)], final=False)
    cut.write_bytes(cut.read_bytes()[:-5])
    write_segment(tmp_path, [sample("b", 7)], sequence=(2, 2))
    result = cli("merge", tmp_path)
    assert result.stdout == "b 7\n"
    assert f"{cut} is cut or damaged" in result.stderr


def test_a_newer_format_is_refused(tmp_path):
    write_segment(tmp_path, [sample("a", 10)], format=2)
    error = cli("top", tmp_path, expect=2).stderr
    assert "format version 2" in error
    assert "upgrade sparkflame" in error


def test_unknown_records_and_half_written_files_are_passed_over(tmp_path):
    write_segment(tmp_path, [sample("a", 10)], extra=[{"kind": "weather", "wind": 3}])
    (tmp_path / "segments" / ".driver-a-2-2.jsonl.gz.tmp").write_bytes(b"half")
    result = cli("merge", tmp_path)
    assert (result.stdout, result.stderr) == ("a 10\n", "")


def test_a_folder_with_no_window_yet_says_so(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 1, "finished": false}')
    assert "not stored its first window" in cli("top", tmp_path, expect=2).stderr


def test_an_unfinished_folder_says_so(tmp_path):
    write_segment(tmp_path, [sample("a", 10)], final=False)
    assert "is not finished" in cli("top", tmp_path).stderr


@pytest.mark.parametrize("pattern", ["", "app*", "*/*", "app [1]", "app [1]/segments"])
def test_folders_of_folders_and_globs_count_each_profile_once(tmp_path, pattern):
    for name in ("app [1]", "app-2"):
        write_segment(tmp_path / name, [sample("a", 10)])
        (tmp_path / name / "profile.folded").write_text("a 10\n")
    assert sparkflame.load(tmp_path / pattern).total == (10 if "[" in pattern else 20)


@pytest.mark.parametrize(("name", "cause"), [("missing", "does not exist"), ("", "no profile")])
def test_what_is_no_profile_gets_a_message(tmp_path, name, cause):
    assert cause in cli("top", tmp_path / name, expect=2).stderr


@given(place=st.integers(0, 600), junk=st.sampled_from(["", "9", "-1", '"', "[]", "null", "1e99"]))
def test_any_damage_gives_a_result_or_a_message(tmp_path_factory, place, junk):
    folder = tmp_path_factory.mktemp("damaged")
    path = write_segment(folder, [sample("a;b", 10, stage=1), sample("a;c", 5, stage=2)])
    text = gzip.decompress(path.read_bytes()).decode()
    path.write_bytes(gzip.compress((text[:place] + junk + text[place + 1 :]).encode()))
    try:
        description = repr(sparkflame.load(folder))
    except sparkflame.SparkflameError as error:
        assert str(path) in str(error)
    else:
        assert description.startswith("Profile of ")


def test_a_profile_that_format_1_stored_opens_whole():
    profile = sparkflame.load(TESTS / "stored" / "format-1")
    assert (profile.total, profile.coverage.gaps()) == (3819, [])
    assert profile.top(1).iloc[0].tolist()[:2] == ["nap (count.py:12)", 1942.091]
    assert profile.filter(role="driver", thread="python script").total > 0


def test_load_warns_of_what_the_profile_lacks(tmp_path):
    write_segment(tmp_path, [sample("a", 10)], coverage={"executors": {"7": "seen"}})
    with pytest.warns(sparkflame.SparkflameWarning, match="nothing came from executors 7"):
        sparkflame.load(tmp_path)


@given(st.lists(st.integers(0, 9) | st.integers(0, 10**8) | st.integers(0, 2**62)))
def test_numbers_are_read_as_json_reads_them(numbers):
    assert integers_in(",".join(map(str, numbers)).encode()).tolist() == numbers


@pytest.mark.parametrize("text", [b",", b"1,", b",1", b"1,,2", b"1;2", b"12,-3", b"1, 2", b"a"])
def test_anything_else_in_a_column_is_damage(text):
    with pytest.raises(ValueError, match="more than numbers"):
        integers_in(text)


@given(st.lists(st.lists(st.lists(st.sampled_from("abc"), min_size=1), min_size=1), min_size=1))
def test_stacks_come_back_whole_from_segments_that_share_them(segments):
    builder = ProfileBuilder()
    decoder = StackDecoder(builder)
    for stacks in segments:
        own = ProfileBuilder()
        own.add_rows({"stack": own.stack_ids(map(tuple, stacks))})
        own.label_ids([{}])
        records = parse_lines(gzip.decompress(encode(own.build())), "test")
        ids = decoder.ids(records[1])
        assert [builder.build().stacks[each] for each in ids] == sorted(set(map(tuple, stacks)))
