"""The check of Java's layers finds each kind of fault, and the benchmarks' Java compiles."""

import runpy
import subprocess

import pytest
from support import ROOT
from support.java import BUILD, classpath

LAYERS = runpy.run_path(str(ROOT / "jars-build" / "layers.py"))


@pytest.mark.parametrize(
    ("package", "code", "problem"),
    [
        ("model", "import io.sparkflame.util.Json; // io.sparkflame.driver.Collector", None),
        ("model", "import io.sparkflame.config.Settings;", "model may not use config"),
        ("wire", "class A { io.sparkflame.store.Store store; }", "wire may not use store"),
        ("accounting", "import org.apache.spark.TaskContext;", "must work without Spark"),
        ("ui", "import org.apache.spark.A; import java.lang.reflect.Method;", "belongs in"),
        ("new", "", "add new to LAYERS"),
    ],
)
def test_a_file_is_checked_against_its_layer(tmp_path, package, code, problem):
    (tmp_path / package).mkdir()
    (tmp_path / package / "A.java").write_text(code)
    assert [problem in each for each in LAYERS["problems"](tmp_path)] == [True] * bool(problem)


def test_the_benchmarks_java_still_fits_the_jars_classes(tmp_path):
    sources = (ROOT / "benchmarks" / "java").rglob("*.java")
    command = [BUILD["find_javac"](), "-proc:none", "-cp", classpath(), "-d", tmp_path, *sources]
    assert subprocess.run(command).returncode == 0
