"""The examples in docs/audit.md, run as a reader would run them."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.onnx_export import export_linear

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "audit.md").read_text("utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_the_pytest_example_passes_or_fails_readably(make_case, tmp_path):
    images, labels, _ = make_case()
    np.savez(tmp_path / "held_out.npz", images=images, labels=labels)
    (tmp_path / "my_project.py").write_text("from models import good\nload_model = lambda: good")
    (tmp_path / "test_strict.py").write_text(example("python"))
    (tmp_path / "test_lenient.py").write_text(example("python").replace("0.9", "0.1"))
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    ended = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True)
    output = ended.stdout.decode(errors="replace")
    assert "1 failed, 1 passed" in output
    assert re.search(r"E +good: worst-case accuracy [\d.]+% is under 90.00%", output)
    assert "smallest failing pose" in output
    assert "tui_vision/" not in output  # The failure points at the test, and not into the audit.
    assert "worst images" in (tmp_path / "audit.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(("rows_seen", "code", "verdict"), [(12, 0, "Passed"), (1, 1, "Failed")])
def test_the_ci_example_gates_and_writes_a_summary(make_case, tmp_path, rows_seen, code, verdict):
    images, labels, models = make_case()
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (tmp_path / "images" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "images" / label / f"{index}.png")
    weights = models["weights"].astype(np.float32)
    for name, rows in (("old", 12), ("new", rows_seen)):
        seen = np.where(np.arange(144)[:, None] < 12 * rows, weights, np.float32(0))
        export_linear(tmp_path / f"{name}.onnx", seen, -seen.sum(axis=0) / 2, shape=("n", 1, 12, 12))
    script = textwrap.dedent(example("yaml").partition("run: |\n")[2])
    program = f'vision-tui() {{ "{sys.executable}" -m tui_vision "$@"; }}\n'
    environment = os.environ | {"GITHUB_STEP_SUMMARY": "summary.md"}
    ended = subprocess.run(["bash", "-ec", program + script], cwd=tmp_path, env=environment, capture_output=True)
    assert ended.returncode == code, ended.stderr
    assert verdict in (tmp_path / "summary.md").read_text("utf-8").splitlines()[0]


def test_every_json_field_is_in_the_manual(run):
    [report] = run("--json --model pixels --baseline guess --limit 20 --rotate 0 --curves")
    described = MANUAL.partition("## JSON")[2]
    fields = {*report, *report["against_baseline"], *report["worst_images"][0], *report["classes"][0]}
    assert [field for field in fields if f"`{field}`" not in described] == []
