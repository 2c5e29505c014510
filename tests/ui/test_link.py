from hypothesis import given
from hypothesis import strategies as st

from tui_vision.ui.terminal.input_filter import InputFilter
from tui_vision.ui.terminal.link import LOST_AFTER, WINDOW, Link


def test_frames_wait_for_answers_but_not_for_ever():
    link = Link()
    link.sent(WINDOW, now=0)
    link.answered()
    assert link.sent(WINDOW + 1, now=1)
    assert link.delay(now=1) == LOST_AFTER
    link.answered()
    assert link.delay(now=1) == 0
    link.sent(WINDOW + 1, now=2)
    assert link.delay(now=2.1 + LOST_AFTER) == 0


def test_a_silent_terminal_is_slowed_only_while_a_key_is_held():
    link = Link()
    link.pressed("d", now=1)
    link.sent(20_000, now=1)
    assert link.delay(now=1) == 0
    link.pressed("d", now=1.03)
    assert link.delay(now=1.03) > 0
    assert link.delay(now=1.2) == 0


@given(st.lists(st.integers(1, 9), min_size=1))
def test_input_is_filtered_the_same_however_it_is_split(sizes):
    data = b"a\xff\x1b[M \xe0\xc3b\xc3\xa9\x1b[200~q\x1b[M\x1b[201~\x1b[M#!!\x1bz"
    input_filter, text, sizes = InputFilter(), "", sizes * len(data)
    while data:
        size = sizes.pop()
        text, data = text + input_filter.feed(data[:size]), data[size:]
    assert text == "a\x1b[<0;192;163Mbé\x1b[200~q[M\x1b[201~\x1b[<0;1;1m\uffffz"
