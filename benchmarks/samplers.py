"""Accuracy and overhead of the three samplers, beside plain async-profiler, as agents."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from harness import async_profiler_library, print_table

import sparkflame
from sparkflame.jar import find_java, jar_path

SECONDS = int(sys.argv[1]) if sys.argv[1:] else 12
SOURCE = Path(__file__).resolve().parent / "java" / "Timed.java"
WORKLOADS = {"inlined": "Timed.inlined", "called": "Timed.called"}


def profilers(home: Path, output: Path) -> dict[str, list[str]]:
    library = async_profiler_library(home)
    agent = f"-javaagent:{jar_path()}=output={output},sampler="
    return {
        "none": [],
        "`jmx`": [agent + "jmx"],
        "`async`": [agent + "async"],
        "`perf`": [agent + "perf", "-XX:+PreserveFramePointer"],
        "plain async-profiler": [
            f"-agentpath:{library}=start,event=cpu,interval=20ms,collapsed,file={output}"
        ],
    }


def measure(home: Path, workload: str, name: str, output: Path) -> list[str]:
    command = [find_java(), *profilers(home, output)[name], "-XX:CompileCommand=quiet"]
    command += [f"-XX:CompileCommand=dontinline,Timed::{each}" for each in ("called", "other")]
    command += ["-cp", str(home), "Timed", workload]
    done = subprocess.run([*command, str(SECONDS)], capture_output=True, text=True, check=True)
    timers = json.loads(done.stdout.splitlines()[-1])
    accuracy = ["", ""]
    if output.exists():
        profile = sparkflame.load(output).filter(focus=r"Timed\.", ignore="warmUp")
        share = profile.filter(focus=WORKLOADS[workload]).total / profile.total
        samples = profile.columns["count"].sum()
        accuracy = [f"{share:.1%} ({100 * (share - timers['hot']):+.1f})", f"{samples:.0f}"]
    costs = [f"{timers[part]:.2%}" for part in ("lost", "others")]
    return [workload, name, f"{timers['hot']:.1%}", *accuracy, *costs]


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        subprocess.run([Path(find_java()).with_name("javac"), "-d", home, SOURCE], check=True)
        rows = [
            measure(home, workload, name, home / f"{workload}-{number}")
            for workload in WORKLOADS
            for number, name in enumerate(profilers(home, home))
        ]
    headings = ["hot method", "profiler", "true share", "its share", "samples", "interrupted"]
    print_table([*headings, "CPU elsewhere"], rows)


if __name__ == "__main__":
    main()
