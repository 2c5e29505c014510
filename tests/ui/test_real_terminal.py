"""What only a real pseudo-terminal shows. Time limits here are generous: they catch hangs, not slowness."""

import getpass
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests import monkey
from tests.terminal import APP, SlowLink, Terminal

PIXELS = [*APP, "--model", "pixels"]
BROKEN = "96.1% →  46.3%"

pytestmark = pytest.mark.usefixtures("warm_cache")


def demonstrate(terminal, broken=BROKEN):
    terminal.wait_for("96.1%")
    terminal.send("d")
    terminal.wait_for(broken)


def children(pid):
    return subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()


def eventually(check):
    deadline = time.monotonic() + 20
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def is_gone(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout.strip()[:1] in (b"", b"Z")


def test_the_demonstration_on_a_first_launch(empty_cache):
    with Terminal(APP) as terminal:
        terminal.wait_for("training")
        assert "digits #10 · a 0 · held out" in terminal.text
        demonstrate(terminal)
        assert "1 ✗" in terminal.text


def test_a_warm_launch_needs_no_scikit_learn_and_is_silent_when_idle():
    script = "import sys; sys.modules['sklearn.base'] = sys.modules['scipy'] = None; import tui_vision.__main__"
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.wait_for(lambda text: len(re.findall(r"\d\.\d%", text)) == 5)
        terminal.settle(0.5)
        assert not children(terminal.pid)
        assert terminal.settle(1.0).size == 0


@pytest.mark.parametrize("ending", ["q", "ctrl+c", "ctrl+q", signal.SIGTERM, signal.SIGINT])
def test_every_ending_gives_the_terminal_back(ending):
    with Terminal(PIXELS) as terminal:
        terminal.wait_for("96.1%")
        terminal.send(ending) if isinstance(ending, str) else terminal.signal(ending)
        assert terminal.exit_code() == 0
        assert terminal.restored


def test_a_crash_gives_the_terminal_back_and_is_reported():
    script = "import tui_vision.ui.views.bank.view as b; b.bank_maps = lambda *_: 1 / 0; import tui_vision.__main__"
    with Terminal([sys.executable, "-c", script, "--model", "pixels"]) as terminal:
        terminal.wait_for("96.1%")
        terminal.send("tab")
        assert terminal.exit_code() == 70
        assert terminal.restored
        assert "ZeroDivisionError" in terminal.text


@pytest.mark.parametrize("ending", ["sighup", "no sighup", "quit", "sigkill"])
def test_nothing_outlives_the_app_in_mid_training(ending, empty_cache):
    with Terminal([*APP, "--model", "robust"], controlling=ending != "no sighup") as terminal:
        terminal.wait_for("training ━")
        [trainer] = children(terminal.pid)
        {"quit": lambda: terminal.send("q"), "sigkill": terminal.process.kill}.get(ending, terminal.hang_up)()
        assert terminal.exit_code() is not None
        eventually(lambda: is_gone(trainer))
    assert not list(empty_cache.rglob("*.npz"))


def test_escape_works_alone_and_with_a_key_on_its_heels():
    with Terminal([*PIXELS, "--view", "bank"]) as terminal:
        terminal.wait_for("features")
        terminal.send("escape")
        terminal.wait_for("original")
        terminal.send("?\x1bd")
        terminal.wait_for(BROKEN)


def test_suspend_and_fg():
    with Terminal(["bash", "--norc", "-i"], env={"PS1": "ready$ ", "HISTFILE": os.devnull}) as terminal:
        terminal.send(shlex.join(PIXELS) + "\r")
        terminal.wait_for("96.1%")
        terminal.send("ctrl+z")
        terminal.wait_for("Stopped")
        assert terminal.output.rfind(b"?1049l") > terminal.output.rfind(b"?1049h")
        terminal.press("bg\r", quiet=0.3)
        terminal.screen.erase_in_display(2)
        terminal.send("fg\r")
        demonstrate(terminal)


def test_sigterm_ends_it_even_when_the_terminal_has_stopped_reading():
    with Terminal(PIXELS, 400, 120) as terminal:
        terminal.wait_for("96.1%")
        for step in range(60):
            terminal.resize(400 - step, 120)
            time.sleep(0.02)
        terminal.signal()
        assert terminal.process.wait(20) is not None


def test_suspend_does_not_hang_where_there_is_no_shell():
    with Terminal(PIXELS) as terminal:
        terminal.wait_for("96.1%")
        terminal.press("ctrl+z", quiet=0.5)
        demonstrate(terminal)


def test_junk_old_mouse_reports_and_a_large_paste_do_no_harm():
    with Terminal(PIXELS, 200, 55) as terminal:
        terminal.wait_for("96.1%")
        terminal.send(b"\xff\xfe\xc3" + b"\x1b[MC\xe4q" + b"\x1b[200~" + b"qdd\r\x03" * 200_000 + b"\x1b[201~")
        demonstrate(terminal)


@pytest.mark.parametrize(
    ("env", "ascii", "colours"),
    [
        ({"TERM": "xterm"}, False, 16),
        ({"TERM": "screen"}, False, 16),
        ({"TERM": "tmux-256color"}, False, 256),
        ({"TERM": "linux"}, True, 16),
        ({"TERM": "vt100"}, True, 0),
        ({"NO_COLOR": "1"}, False, 0),
        ({"LC_ALL": "C"}, True, 256),
        ({"LC_ALL": "", "LC_CTYPE": "", "LANG": "C"}, True, 256),
        ({"PYTHONIOENCODING": "latin-1"}, True, 256),
    ],
)
def test_poor_terminals_get_only_what_they_can_show(env, ascii, colours):
    with Terminal([*PIXELS, "--style", "blocks", "--pause-at", "0"], env=env) as terminal:
        demonstrate(terminal, "96.1% -> 46.3%" if ascii else BROKEN)
        for text in ("features", "46.3% of 540", "no layers", "edge finders", "draw here", "lesson"):
            terminal.send("tab")
            terminal.wait_for(text)
        styles = b" ".join(re.findall(rb"\x1b\[([\d;]*)m", terminal.output))
        assert terminal.output.isascii() == ascii
        assert b"38;2;" not in styles
        assert (b"38;5;" in styles) == (colours == 256)
        assert bool(re.search(rb"\b(3[0-8]|9[0-7])\b", styles)) == (colours > 0)


def test_ascii_and_no_mouse_by_option():
    with Terminal([*PIXELS, "--ascii", "--no-mouse"]) as terminal:
        terminal.wait_for("96.1%")
        terminal.press("?")
        assert terminal.output.isascii()
        assert b"?1000h" not in terminal.output


def test_a_dumb_terminal_is_pointed_to_the_text_commands():
    with Terminal(PIXELS, env={"TERM": "dumb"}) as terminal:
        assert terminal.exit_code() == 2
        assert b"\x1b" not in terminal.output
        assert b"show, score" in terminal.output


def test_any_size_and_it_still_quits():
    with Terminal(PIXELS, 1, 1) as terminal:
        terminal.wait_for("N")
        for size, text in (((400, 120), "96.1%"), ((50, 10), "Needs 72×20; this is 50×10")):
            terminal.resize(*size)
            terminal.wait_for(text)
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_a_slow_link_drops_frames_and_never_keys_and_leaves_nothing_for_the_shell():
    with SlowLink([*APP, "--subset", "all", "--index", "0"], 120, 40) as terminal:
        terminal.wait_for("96.1%")
        terminal.settle(0.5)
        before = len(terminal.output)
        terminal.hold("right", 2.0)
        assert "#60 " in terminal.text
        assert len(terminal.output) - before < 2 * 2.0 * SlowLink.RATE


def test_the_last_of_a_burst_of_resizes_is_the_one_that_counts():
    with Terminal([*APP, "--view", "tour", "--model", "guess"]) as terminal:
        terminal.wait_for("lesson")
        for burst in range(150):
            terminal.resize(100, 30)
            time.sleep(burst % 30 * 1e-5)  # so that the next comes while the app is reading this size
            terminal.resize(40 + burst % 30, 10)
            terminal.wait_for(f"this is {40 + burst % 30}×10", limit=5)


def test_a_short_monkey():
    monkey.run(1200, seed=1, arguments=["--model", "pixels"])


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_tmux_detach_and_reattach(tmp_path):
    tmux = ["tmux", "-S", str(tmp_path / "s"), "-f", os.devnull]
    try:
        with Terminal([*tmux, "new-session", *PIXELS]) as terminal:
            demonstrate(terminal)
            terminal.send("\x02d")
            assert terminal.exit_code() == 0
        with Terminal([*tmux, "attach"], 120, 40) as terminal:
            terminal.wait_for("45.9% consistent")
            terminal.send("r")
            terminal.wait_for("unchanged")
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)


@pytest.fixture
def ssh(tmp_path, session_cache):
    """A command that logs in to an OpenSSH server on loopback, and the remote command that starts the app."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not sshd or not shutil.which("ssh") or (os.geteuid() == 0 and not Path("/run/sshd").is_dir()):
        pytest.skip("OpenSSH's server and client are not installed and set up")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    (tmp_path / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
        "StrictModes no\nPidFile none\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
    )
    with subprocess.Popen([sshd, "-D", "-e", "-f", tmp_path / "config"], stderr=subprocess.PIPE) as server:
        try:
            assert b"listening" in server.stderr.readline()
            client = ["ssh", "-F", os.devnull, "-p", str(port), "-i", str(tmp_path / "user"), "-o", "BatchMode=yes"]
            client += ["-o", f"UserKnownHostsFile={tmp_path}/known", f"{getpass.getuser()}@127.0.0.1"]
            yield (
                client,
                f"echo $$ >{tmp_path}/pid; exec env LANG=C.UTF-8 XDG_CACHE_HOME={session_cache} {shlex.join(APP)}",
            )
        finally:
            server.terminate()


def test_over_real_ssh(ssh, tmp_path):
    client, remote = ssh
    with Terminal([*client, "-t", remote]) as terminal:
        demonstrate(terminal)
        terminal.process.kill()
        eventually(lambda: is_gone((tmp_path / "pid").read_text().strip()))

    refused = subprocess.run([*client, remote], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert refused.returncode == 2
    assert "ssh -t" in refused.stderr
    scored = subprocess.run([*client, f"{remote} score"], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert "96.11%" in scored.stdout
