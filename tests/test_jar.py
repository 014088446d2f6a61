"""The jar is compiled against one Spark and must link against them all."""

import re
import subprocess
import zipfile
from pathlib import Path

from support.java import JAVA

from sparkflame.jar import jar_path

CALL = re.compile(r'Methodref .*// ((?:org/apache|scala)/\S+)\."?([^":]+)"?:(\S+)')


def classes():
    with zipfile.ZipFile(jar_path()) as jar:
        return {
            name: jar.read(name)
            for name in jar.namelist()
            if name.endswith(".class") and "/async-profiler/" not in name
        }


def test_every_class_is_for_java_8():
    assert {int.from_bytes(code[6:8], "big") for code in classes().values()} == {52}


def test_every_call_into_spark_hadoop_and_scala_resolves(jvm):
    javap = [Path(JAVA).with_name("javap"), "-v", "-p", "-cp", jar_path()]
    names = [name.removesuffix(".class") for name in classes()]
    listing = subprocess.run([*javap, *names], capture_output=True, text=True, check=True).stdout
    calls = {(owner.replace("/", "."), *rest) for owner, *rest in CALL.findall(listing)}
    assert len(calls) > 50
    assert not jvm.probes.Links.resolves("org.apache.spark.SparkEnv", "executorId", "()I")
    assert [call for call in calls if not jvm.probes.Links.resolves(*call)] == []
