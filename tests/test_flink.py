import os
import re
import subprocess

import pytest
from support import ROOT
from support.java import JAVA, compile_jar, resolve

import sparkflame
from sparkflame.jar import jar_path


@pytest.mark.matrix
def test_two_jvms_with_the_same_job_merge_into_one_tower(tmp_path):
    libraries = resolve("org.apache.flink:flink-clients:1.20.3") / "*"
    class_path = os.pathsep.join(map(str, [compile_jar("flink", tmp_path, libraries), libraries]))
    recipe = re.search(
        r"-javaagent:[^=]+=output=[^,\s]+(\S*)", (ROOT / "conf/flink.yaml").read_text()
    )
    agent = f"-javaagent:{jar_path()}=output={tmp_path}/profiles{recipe[1]}"
    for _ in range(2):
        subprocess.run([JAVA, agent, "-cp", class_path, "flink.Tally"], check=True, timeout=300)

    in_digest = sparkflame.load(tmp_path / "profiles").filter(focus=r"Tally\.digest$")
    towers = [
        {stack[: stack.index("flink.Tally.digest")] for stack in jvm.stack_totals()}
        for jvm in in_digest.group("executor").values()
    ]
    assert len(towers) == 2
    assert towers[0] == towers[1]
    assert len(towers[0]) == 1
