"""The notebook guide, and the cell magic, in a real Jupyter kernel."""

import re
from contextlib import contextmanager

import pytest
from jupyter_client.manager import start_new_kernel
from support import ROOT
from support.cluster import cluster_environment

pytestmark = pytest.mark.slow

START = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
"""


@contextmanager
def kernel_in(folder):
    environment = cluster_environment(folder)
    environment["PYSPARK_SUBMIT_ARGS"] = "--master local[2] -c spark.ui.enabled=false pyspark-shell"
    manager, client = start_new_kernel(cwd=str(folder), env=environment)

    def run(code, status="ok"):
        """What the cell showed, as a list of MIME bundles."""
        messages = []
        reply = client.execute_interactive(code, timeout=300, output_hook=messages.append)
        assert reply["content"]["status"] == status, reply["content"].get("evalue")
        return [message["content"]["data"] for message in messages if "data" in message["content"]]

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """The kernel after the guide has run, and what each of the guide's cells showed."""
    cells = re.findall(r"```python\n(.*?)```", (ROOT / "docs/notebooks.md").read_text(), re.S)
    with kernel_in(tmp_path_factory.mktemp("notebook")) as run:
        run(START)
        yield run, {cell: run(cell) for cell in cells}


def shown_by(notebook, text):
    (shown,) = [bundles for cell, bundles in notebook[1].items() if text in cell]
    return shown


def test_the_guides_cells_show_what_it_promises(notebook):
    assert "(<cell>:" in shown_by(notebook, "def digit_sum")[0]["text/plain"]
    assert shown_by(notebook, "def digit_sum")[0]["text/html"].startswith("<iframe")
    assert float(shown_by(notebook, 'focus="digit_sum"')[0]["text/plain"]) > 100
    assert "self_share" in shown_by(notebook, "spark.stop()")[0]["text/plain"]


def test_the_magic_shows_the_profile_and_the_cells_value(notebook):
    profile, value = shown_by(notebook, "%%sparkflame")
    assert profile["text/plain"].startswith("Profile of wall")
    assert int(value["text/plain"]) > 10


def test_the_magic_fails_with_its_cell_and_keeps_the_profile(notebook):
    run, _ = notebook
    run("%%sparkflame kept\nspark.range(10**6).count()\n1 / 0", status="error")
    assert float(run("kept.total")[0]["text/plain"]) > 0


def test_configure_starts_a_jvm_of_its_own(tmp_path):
    with kernel_in(tmp_path) as run:
        run("import sparkflame\nfrom pyspark.sql import SparkSession")
        run("spark = sparkflame.configure(SparkSession.builder, python=False).getOrCreate()")
        run("spark.range(10**6).count(); spark.stop()")
        assert float(run("sparkflame.load('sparkflame-profiles').total")[0]["text/plain"]) > 0
