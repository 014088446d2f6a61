"""Folded stacks, as people and their tools save them."""

import bz2
import gzip
import lzma
import os

import pyarrow
import pytest
from support.profiles import cli, sample, write_segment

from sparkflame.commands import progress

CLEAN = "main;größe lesen 3\nmain;work 2;inner 10\n"


@pytest.fixture
def merged(tmp_path):
    def merge(content, *options, expect=0):
        (tmp_path / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("merge", tmp_path / "input", *options, expect=expect)

    return merge


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        "# total: 13\n\n  \n" + CLEAN + "\n",
        CLEAN.replace(" 3", "\t3.0").replace(" 10", "   1e1  "),
        "main;größe lesen 1\n\ufeffmain;work 2;inner 10\nmain;größe lesen 2\n",
        gzip.compress(CLEAN.encode("utf-16")),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        pyarrow.compress(CLEAN.encode(), "zstd", asbytes=True),
    ],
    ids=range(14),
)
def test_oddities_read_as_the_clean_file(merged, content):
    result = merged(content)
    assert (result.stdout, result.stderr) == (CLEAN, "")


@pytest.mark.parametrize("title", ["Profile of the nightly job\n", "Profile of run 42\n\n"])
def test_a_title_is_skipped_and_counted(merged, title):
    result = merged(title + CLEAN)
    assert result.stdout == CLEAN
    assert "skipped 1 line, starting at line 1" in result.stderr


def test_a_first_line_that_may_be_a_title_is_named(merged):
    assert "may be a title" in merged("Profile of run 42\n" + CLEAN).stderr


def test_bad_lines_are_counted_from_the_first(merged):
    result = merged(CLEAN + "main;x -4\nmain;y 1,5\nmain;z nan\n")
    assert result.stdout == CLEAN
    assert "skipped 3 lines, starting at line 3" in result.stderr


def test_long_stacks_that_end_alike_stay_apart(merged):
    tail = ";".join(f"frame{number}" for number in range(300))
    text = f"a;{tail} 1\nb;{tail}  20 \na;{tail}\t300\nb;{tail} 4\n"
    assert merged(text).stdout == f"a;{tail} 301\nb;{tail} 24\n"


def test_fractions_huge_counts_and_other_scripts_survive(merged):
    text = "a 0.125\nb 9007199254740992\n主;计算 7\n"
    assert merged(text).stdout == text


def test_a_character_cut_by_the_sniffed_head_does_not_change_the_encoding(merged):
    for padding in ("", "x", "xx"):
        text = f"{padding}{'计' * 30_000} 1\n"
        assert merged(text).stdout == text


@pytest.mark.parametrize(
    ("line", "stack"),
    [
        (
            "[main tid=41];java/lang/Thread.run_[j];app/A$$Lambda$1.0x00007f479400f7b8.run",
            "java.lang.Thread.run;app.A$$Lambda.run",
        ),
        ("P63;T0:63;job.py:main:7", "job.py:main:7"),
        ('process 7:"python job.py";thread (0x7F): MainThread;main (job.py:3)', "main (job.py:3)"),
    ],
)
def test_names_are_normalised_unless_raw(merged, line, stack):
    assert merged(f"{line} 5\n").stdout == f"{stack} 5\n"
    assert merged(f"{line} 5\n", "--raw").stdout == f"{line} 5\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("# only a comment\n", "has no lines of the form"),
        ("a;b\nc;d\n", "2 lines could not be read, the first being line 1"),
        ("INFO started\nINFO port 80\nINFO ready\n", "most lines are not stacks"),
        (gzip.compress(CLEAN.encode())[:-9], "cut or damaged"),
        (b"PERFILE2\x68\0", "perf script"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither JFR nor whole pprof"),
        ("<!DOCTYPE html>", "is HTML"),
        ("x" * 5_000_000, "longer than the limit"),
        ("f;" * 30_000 + "g 1\n", "more than 20,000 frames"),
        (bz2.compress((b"a" * 999 + b" 1\n") * 20_000), "500 times"),
    ],
    ids=range(11),
)
def test_an_unusable_file_is_refused_with_its_cause(merged, content, cause):
    error = merged(content, expect=2).stderr
    assert cause in error
    assert "/input " in error


def test_counts_are_never_added_to_time_silently(merged, tmp_path):
    write_segment(tmp_path / "profile", [sample("a", 100, count=2)])
    profile = tmp_path / "profile"
    assert "--interval" in merged("a 3\n", profile, expect=2).stderr
    assert merged("a 3\n", profile, "--interval", "10ms").stdout == "a 130\n"
    assert merged("a 3\n", profile, "--unit", "ms").stdout == "a 103\n"
    assert merged("a 3\n", profile, "--metric", "samples").stdout == "a 5\n"


def test_standard_input():
    assert cli("merge", "-", input=gzip.compress(CLEAN.encode())).stdout == CLEAN


def test_a_folder_passes_over_what_is_no_profile_and_says_so(tmp_path):
    for name, text in {
        "1": "a 1",
        "2.log": "a 2",
        "README": "Notes",
        ".2.crc": "a 9",
        "_SUCCESS": "",
    }.items():
        (tmp_path / name).write_text(text)
    result = cli("merge", tmp_path, tmp_path / "1")
    assert result.stdout == "a 3\n"
    assert result.stderr.count("skipped a file") == result.stderr.count("README") == 1
    assert "named twice" in result.stderr


def test_a_pipe_in_a_folder_is_not_waited_for(tmp_path):
    (tmp_path / "stacks").write_text(CLEAN)
    os.mkfifo(tmp_path / "commands")
    assert cli("merge", tmp_path).stdout == CLEAN


def test_a_long_read_shows_progress_apart_from_the_result(merged, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    result = merged(CLEAN * 100_000)
    assert result.stderr.startswith("sparkflame: read 0 of 4 MB")
    assert result.stdout == "main;größe lesen 300000\nmain;work 2;inner 1000000\n"
