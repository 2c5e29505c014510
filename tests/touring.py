"""Taking a lesson as a student would, and checking each screen."""

import re

from tests.driving import Driver
from tui_vision.explorer.tour.figures import filled, holds
from tui_vision.explorer.tour.reader import built_in_lessons


def take_lesson(number):
    lesson = built_in_lessons()[number - 1]
    driver = Driver("--view tour").press("down " * (number - 1) + "enter")
    take_steps(driver, lesson)
    page = " ".join(driver.text.split())
    assert all(point in page for point in lesson.recap)
    guesses = sum(bool(step.guesses) for step in lesson.steps)
    assert f"You guessed {guesses} of {guesses}" in page


def take_steps(driver, lesson):
    for step in lesson.steps:
        assert driver.state.overlay.tour.step is step
        _reads(driver, step.say)
        if step.then:
            _reads(driver.press(str(step.answer or step.press or "enter")), step.then)
        spoken_of = driver.state.overlay.tour.spoken_of
        assert [claim for claim in step.claims if not holds(claim, spoken_of, driver.lab)] == []
        driver.press("enter")
    assert driver.state.overlay.tour.finished


def _reads(driver, text):
    said = filled(text, driver.state.overlay.tour.spoken_of, driver.lab)
    assert not re.search(r"[…{]|\[\w", said), said
    assert said in " ".join(driver.text.split())
    assert driver.text.split("\n")[17].startswith("─"), "the text needs more than four lines"
