"""What terminals send, and what they say about themselves."""

import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS

from tests.terminal import APP, Terminal
from tui_vision.explorer.appearance import TRUE_COLOUR
from tui_vision.ui.terminal.capabilities import this_terminal
from tui_vision.ui.terminal.input_filter import ESCAPE_KEY, InputFilter

PIXELS = [*APP, "--model", "pixels"]
UNKNOWN = [
    b"\x1b[27;2;13~",  # Ghostty's Shift+Enter
    b"\x1b[13;2u",
    b"\x1b[48;24;80;0;0t",
    b"\x1b[?62;4c",
    b"\x1b[>0;276;0c",
    b"\x1bO5d",
    b"\x1b]11;rgb:dddd/dddd/dddd\x07",
    b"\x1bP>|ghostty 1.2\x1b\\",
    b"\x1b[<35;-4;9M",
]


def filtered(data, sizes):
    input_filter, text, sizes = InputFilter(ANSI_SEQUENCES_KEYS), "", sizes * len(data)
    while data:
        size = sizes.pop()
        text, data = text + input_filter.feed(data[:size]), data[size:]
    return text


@given(st.lists(st.integers(1, 9), min_size=1))
def test_input_is_filtered_the_same_however_it_is_split(sizes):
    data = b"a\xff\x1b[M \xe0\xc3b\xc3\xa9\x1b[200~q\x1b[M\x1b[201~\x1b[M#!!\x1bz\x1b[24;80R"
    assert filtered(data, sizes) == "a\x1b[<0;192;163Mbé\x1b[200~q[M\x1b[201~\x1b[<0;1;1m\uffffz\x1b[24;80R"


@given(st.permutations(UNKNOWN), st.lists(st.integers(1, 30), min_size=1))
def test_unknown_sequences_are_dropped_and_the_keys_between_them_kept(sequences, sizes):
    assert filtered(b"d".join(sequences), sizes) == "d" * (len(UNKNOWN) - 1)


def test_every_key_that_textual_knows_gets_through():
    keys = [key for key in ANSI_SEQUENCES_KEYS if key.startswith(("\x1b[", "\x1bO")) and len(key) > 2]
    assert len(keys) > 200
    assert [key for key in keys if filtered(key.encode(), [1]) != key] == []


def test_escape_with_a_bracket_is_two_keys_and_a_broken_sequence_swallows_no_control_key():
    assert filtered(b"\x1b]]", [1]) == ESCAPE_KEY + "]]"
    assert filtered(b"\x1b[24;\x03", [1]) == "\x03"


@pytest.mark.parametrize(
    ("env", "colours"),
    [
        ({"TERM": "vte-256color"}, 256),
        ({"TERM": "xterm-256color"}, 256),
        ({"TERM": "screen-256color-bce"}, 256),
        ({"TERM": "xterm-ghostty"}, TRUE_COLOUR),
        ({"TERM": "xterm-kitty"}, TRUE_COLOUR),
        ({"TERM": "alacritty"}, TRUE_COLOUR),
        ({"TERM": "foot"}, TRUE_COLOUR),
        ({"TERM": "xterm", "COLORTERM": "truecolor"}, TRUE_COLOUR),
        ({"TERM": "screen-256color", "COLORTERM": "truecolor"}, 256),
        ({"TERM": "screen-256color", "COLORTERM": "truecolor", "TMUX": "1"}, TRUE_COLOUR),
        ({"WT_SESSION": "1"}, TRUE_COLOUR),
        ({"TERM": "xterm"}, 16),
        ({"TERM": "vt220"}, 0),
        ({"TERM": "foot", "NO_COLOR": "1"}, 0),
    ],
)
def test_colours_are_read_from_the_environment(env, colours, monkeypatch):
    controller, device = os.openpty()
    with os.fdopen(controller), os.fdopen(device, "w") as stream, monkeypatch.context() as patch:
        for name in ("stdin", "stdout", "stderr"):
            patch.setattr(sys, name, stream)
        patch.setattr(os, "environ", env)
        assert this_terminal(ascii=False).colours == colours


def test_on_windows_the_kitty_keys_that_textual_asks_for_are_read():
    script = """
import sys
from unittest.mock import patch
from tui_vision.explorer.appearance import Appearance
from tui_vision.ui.terminal.capabilities import prepare_textual
with patch.object(sys, "platform", "win32"):
    prepare_textual(Appearance())
from textual._xterm_parser import XTermParser
print(*(event.key for event in XTermParser().feed("\\x1b[27u\\x1b[99;5u")))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "escape ctrl+c\n"


@pytest.mark.usefixtures("warm_cache")
def test_answers_and_unknown_keys_turn_no_dial_and_leave_no_mode_on():
    with Terminal(PIXELS) as terminal:
        terminal.wait_for("96.1%")
        terminal.settle(0.3)
        before = terminal.text
        terminal.press(b"\x1b[?2048;2$y", b"\x1b[48;24;80;0;0t", b"\x1b[<35;10;10M", b"".join(UNKNOWN))
        terminal.press(b"\x1b[12;", b"34R", quiet=0.3)
        assert terminal.text == before
        terminal.send("d")
        terminal.wait_for("46.3%")
        terminal.send("q")
        assert terminal.exit_code() == 0
        assert terminal.restored
        assert b"?1016h" not in terminal.output


@pytest.mark.usefixtures("warm_cache")
@pytest.mark.parametrize(
    "sabotage",
    [
        "from tui_vision.ui.terminal.input_filter import InputFilter\n"
        "InputFilter.feed = lambda _, data: 1 / 0 if b'd' in data else ''",
        "from textual._context import active_app; from tui_vision.ui.terminal.link import Link\n"
        "Link.pressed = lambda *_: active_app.get().panic()",
    ],
    ids=["in the input thread", "by panic"],
)
def test_a_crash_never_exits_0(sabotage):
    with Terminal([sys.executable, "-c", f"{sabotage}\nimport tui_vision.__main__", "--model", "pixels"]) as terminal:
        terminal.wait_for("96.1%")
        terminal.send("d")
        assert terminal.exit_code() == 70
        assert terminal.restored


@pytest.mark.usefixtures("warm_cache")
def test_true_colour_survives_a_full_repaint():
    with Terminal([*PIXELS, "--style", "blocks"], env={"TERM": "xterm-ghostty"}) as terminal:
        terminal.wait_for("96.1%")
        terminal.press("right")
        by_changes, sent = terminal.cells, len(terminal.output)
        terminal.screen.erase_in_display(2)
        terminal.resize(80, 25)
        terminal.settle(0.3)
        terminal.resize(80, 24)
        terminal.wait_for(lambda _: terminal.cells == by_changes, limit=10)
        assert b"48;2;" in terminal.output[sent:]
