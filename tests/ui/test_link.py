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
