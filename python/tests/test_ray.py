"""Runs on_ray/ where it can reach nothing but loopback, since Ray calls outside addresses."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import hushgrid
import pytest


def isolating_words():
    if shutil.which("unshare"):
        for words in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
            if subprocess.run([*words, "true"], capture_output=True, check=False).returncode == 0:
                return words
    pytest.skip("Ray is tested only in a network namespace, and `unshare --net` cannot make one")


def test_on_local_clusters():
    if not find_spec("ray"):
        pytest.skip("Ray is not installed; `scripts/pip-install 'ray[data]'` adds it")
    words, tests = isolating_words(), Path(__file__).with_name("on_ray")
    # Ray's sockets need a shorter path than pytest's folders have.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
        Path(private, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "HOME": private,
            "RAY_TMPDIR": private,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "PYTHONPATH": os.pathsep.join([str(Path(hushgrid.__file__).parents[1]), str(tests)]),
            "HUSHGRID_OUTER_NETWORK": os.readlink("/proc/self/ns/net"),
        }
        command = [
            *words,
            sys.executable,
            "-m",
            "pytest",
            "--durations=5",
            *tests.glob("test_*.py"),
        ]
        assert subprocess.run(command, env=os.environ | settings, check=False).returncode == 0
