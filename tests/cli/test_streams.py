"""What reaches stdout and stderr, and how a command ends when they fail."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

APP = [sys.executable, "-m", "tui_vision"]
SCORE = [*APP, "score", "--model", "guess"]
NOISY = """
import atexit, ctypes, os, sys
import numpy as np

atexit.register(print, "goodbye")

def model(images):
    os.write(1, b"descriptor\\n")
    ctypes.CDLL(None).puts(b"buffered by C")
    sys.__stdout__.write("buffered by Python\\n")
    return np.ones((len(images), 10))
"""
needs_a_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@pytest.mark.parametrize("command", ["score", "predict china --data digits"])
def test_a_models_native_output_stays_out_of_the_results(tmp_path, command):
    (tmp_path / "noisy.py").write_text(NOISY)
    words = [*APP, *command.split(), "--json", "--model", f"{tmp_path}/noisy.py:model"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert len(json.loads(done.stdout)) == 1
    for text in ("descriptor", "buffered by C", "buffered by Python", "goodbye"):
        assert text in done.stderr


@pytest.mark.parametrize("command", ["--help", "score --model guess", "show --model guess --json"])
def test_a_closed_pipe_ends_quietly(command):
    with subprocess.Popen([*APP, *command.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 128 + signal.SIGPIPE


@needs_a_full_disk
@pytest.mark.parametrize(
    ("command", "unbuffered"),
    [
        ("audit --model guess --shift 0 --rotate 0 --fail-under 0.9", "1"),
        ("score --model guess --json", ""),
        ("predict china --model guess", ""),
        ("--version", ""),
    ],
)
def test_a_full_disk_gets_one_line(command, unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*APP, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True, env=environment)
    assert (done.returncode, done.stderr) == (2, "vision-tui: cannot write the results: No space left on device\n")


@pytest.mark.parametrize("redirection", ["2>&-", pytest.param("2>/dev/full", marks=needs_a_full_disk)])
def test_results_survive_without_stderr(redirection):
    words = ["sh", "-c", f'"$@" {redirection}', "sh", *SCORE, "--json", "--subset", "all"]  # which warns
    assert json.loads(subprocess.run(words, capture_output=True, check=True).stdout)[0]["images"] == 1797


def test_a_closed_stdout_is_no_success():
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *SCORE], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_crash_is_not_taken_for_a_missed_gate():
    script = "import tui_vision.cli.score as score; score.run = None; import tui_vision.__main__"
    done = subprocess.run([sys.executable, "-c", script, "score"], capture_output=True, text=True)
    assert done.returncode == 70
    assert "Traceback" in done.stderr
