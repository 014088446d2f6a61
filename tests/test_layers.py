"""The check of Java's layers finds each kind of fault."""

import runpy

import pytest
from support import ROOT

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
