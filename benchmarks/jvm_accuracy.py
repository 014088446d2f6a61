"""The default sampler on TPC-H, beside plain async-profiler. Needs tpchgen-cli.

Takes a folder to keep the runs in, if they are wanted.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from itertools import product
from pathlib import Path

from harness import JOBS, async_profiler_library, print_table, run_job, sample_rate

import sparkflame
from sparkflame import Profile
from sparkflame.frames import EXPRESSION

DATA = Path(__file__).resolve().parents[1] / ".cache" / "tpch"
IN_TASK = r"Executor\$TaskRunner\.run$"
_GENERATED = re.compile(r".*(?:GeneratedClass\$| \()((?:Generated|Specific)\S*?)\)?$")
_LIBRARY = re.compile(r"^/(?:.*/)?(.*)")


def shares(profile: Profile) -> Counter[str]:
    """Self time by method. Only one side names operators and expressions, so those go."""
    # Plain async-profiler counts CPU samples.
    metric = "cpu" if "cpu" in profile.metrics else None
    tasks = profile.filter(focus=IN_TASK, metric=metric).stack_totals()
    whole = sum(tasks.values())
    found: Counter[str] = Counter()
    for stack, value in tasks.items():
        leaf = next(frame for frame in reversed(stack) if not frame.endswith(EXPRESSION))
        found[_LIBRARY.sub(r"[\1]", _GENERATED.sub(r"\1", leaf))] += value / whole
    return found


def overlap(one: Counter[str], other: Counter[str]) -> float:
    return sum((one & other).values())


def run(home: Path, name: str, master: str = "local[2]", *queries: int) -> Profile:
    output = home / name / "plain.folded"
    is_plain = name.startswith("plain")
    agent = f"{async_profiler_library(home)}=start,event=ctimer,interval=10ms,collapsed"
    conf = (
        {"spark.driver.extraJavaOptions": f"-agentpath:{agent},file={output}"} if is_plain else {}
    )
    conf["spark.driver.memory"] = "4g"
    if not (home / name).exists():
        run_job(
            home / name,
            JOBS / "tpch.py",
            DATA,
            *queries,
            conf=conf,
            master=master,
            profiled=not is_plain,
        )
    return sparkflame.load(output if is_plain else home / name / "sparkflame-profiles")


def generate_data() -> None:
    if not (DATA / "lineitem.parquet").exists():
        DATA.mkdir(parents=True, exist_ok=True)
        generator = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([generator, "parquet", "-s", "1"], cwd=DATA, check=True)


def main(home: Path) -> None:
    generate_data()
    plain_1, ours_1, ours_2, plain_2 = (
        run(home, name) for name in ("plain-1", "ours-1", "ours-2", "plain-2")
    )
    plain, ours = [shares(plain_1), shares(plain_2)], [shares(ours_1), shares(ours_2)]
    crossed = [overlap(*pair) for pair in product(plain, ours)]
    apart = (
        (ours[0] + ours[1]) - (plain[0] + plain[1]) + ((plain[0] + plain[1]) - (ours[0] + ours[1]))
    )
    ((worst, twice_the_gap),) = apart.most_common(1)
    folded = (sparkflame.load(next(home.glob(f"ours-{n}/*/*/profile.folded"))) for n in (1, 2))
    rows = [
        ["plain async-profiler's overlap with itself", f"{overlap(*plain):.0%}"],
        ["our overlap with it, mean of four pairs", f"{sum(crossed) / 4:.0%}"],
        [f"largest difference ({worst})", f"{50 * twice_the_gap:.1f} points"],
        ["samples a second of task time", f"{sample_rate(ours_1)}, {sample_rate(ours_2)}"],
        ["with 16 task threads", sample_rate(run(home, "wide", "local[16]", 3, 13))],
        ["task time, in s", f"{ours_1.total / 1000:.0f}, {ours_2.total / 1000:.0f}"],
        ["significant changes between our runs", ours_1.diff(ours_2).significant.sum()],
        ["between their folded files", Profile.diff(*folded).significant.sum()],
    ]
    print_table(["", "result"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else folder).resolve())
