"""Gives every file of a folder to the commands, under a cap on memory, as java/fuzz does."""

import gc
import json
import math
import resource
import sys
from pathlib import Path

from click.testing import CliRunner

from sparkflame.commands import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def refuse(constant):
    raise AssertionError(f"the output has {constant}")


size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (1 << 30), size + (1 << 30)))
for file in sorted(Path(sys.argv[1]).iterdir()):
    gc.collect(0)  # A command turns the collector down, since as a rule it runs only once.
    print(file.name, end=" ", flush=True)
    top = run("top", file, "--json", "-n", 0)
    if top.exit_code:
        assert top.exit_code == 2
        assert file.name in top.stderr, top.stderr
        print("refused")
        continue
    found = json.loads(top.stdout, parse_constant=refuse)
    own = sum(function["self"] for function in found["functions"])
    assert found["total"] >= 0
    assert math.isclose(own, found["total"], rel_tol=1e-6), (own, found["total"])
    json.loads(run("explain", file, "--json").stdout, parse_constant=refuse)
    assert run("report", file, "--by", "window", "-o", "-").exit_code == 0
    print("read")
