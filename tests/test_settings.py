import re

import pytest
from support import ROOT


@pytest.fixture
def settings(jvm):
    return lambda **given: jvm.io.sparkflame.config.Settings(given, "spark.sparkflame.")


def test_values_are_read_as_users_write_them(settings):
    read = settings(interval=" 0.5s", budget="0.5 %", window="2MIN", python="False", retention="7d")
    assert list(read.problems) == []
    assert (read.intervalNanos, read.budget, read.windowMillis) == (500_000_000, 0.005, 120_000)
    assert (read.python, read.retentionMillis) == (False, 7 * 86_400_000)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("enabled", "yes"),
        ("output", " "),
        ("sampler", "jfr"),
        ("interval", "20"),
        ("interval", "0ms"),
        ("budget", "0.01"),
        ("budget", "0%"),
        ("budget", "200%"),
        ("window", "10ms"),
        ("window", "99999999999999999999d"),
        ("history", "-1"),
        ("retention", "forever"),
        ("metrics", "wall,"),
    ],
)
def test_a_bad_value_is_named_and_the_default_holds(settings, key, value):
    read = settings(**{key: value})
    (problem,) = read.problems
    assert problem.startswith(f"spark.sparkflame.{key}={value.strip()} is ignored: expected ")
    assert dict(read.effective) == dict(settings().effective)


def test_the_manual_lists_every_setting_with_its_default(settings):
    rows = re.findall(r"^\| `(\w+)` \| `(.+?)` \|", (ROOT / "docs/settings.md").read_text(), re.M)
    assert dict(rows) == dict(settings().effective)


@pytest.mark.parametrize("path", sorted(ROOT.glob("conf/*.conf")), ids=lambda path: path.name)
def test_the_ready_files_are_valid(settings, path):
    given = dict(re.findall(r"^spark\.sparkflame\.(\S+)\s+(.+)$", path.read_text(), re.M))
    assert given
    assert list(settings(**given).problems) == []
