"""Runs the bundled job on a private local cluster."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from sparkflame.errors import SparkflameError
from sparkflame.spark.installation import private_cluster_environment
from sparkflame.spark.submit import submit

JOB = Path(__file__).with_name("job.py")


def run_demo(output: Path, fixed: bool = False) -> Path:
    """Returns the new profile's folder."""
    settings = {
        "spark.sparkflame.output": f"file:{output}",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
    }
    arguments = ["--master", "local-cluster[2,1,1024]"]
    arguments += [f"--conf={key}={value}" for key, value in settings.items()]
    log_path = output / "demo.log"
    try:
        output.mkdir(parents=True, exist_ok=True)
        earlier = set(output.glob("*/manifest.json"))
        with (
            tempfile.TemporaryDirectory(prefix="sparkflame-") as scratch,
            log_path.open("wb") as log,
        ):
            # Among the installed packages, it would count as a library and get no source lines.
            script = shutil.copy(JOB, scratch)
            code = submit(
                [*arguments, script, *["--fixed"] * fixed],
                private_cluster_environment(Path(scratch)),
                log,
            )
    except OSError as error:
        raise SparkflameError(f"cannot run the demo in this folder: {error}") from None
    written = set(output.glob("*/manifest.json")) - earlier
    if code or not written:
        raise SparkflameError(f"the demo's job failed (exit code {code}); see {log_path}")
    log_path.unlink()
    return written.pop().parent
