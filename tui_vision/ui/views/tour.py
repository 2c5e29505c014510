"""The menu of lessons, and the strip in which a lesson speaks under the live explorer."""

from tui_vision.explorer.controls import key_label
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.figures import filled, holds
from tui_vision.explorer.tour.lesson import Bookmark
from tui_vision.explorer.tour.reader import built_in_lessons
from tui_vision.ui.drawing.canvas import Canvas, Piece, shortened, wrapped
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, SELECTED
from tui_vision.ui.scene import Scene

_TEXT_WIDTH = 110  # Longer lines are hard to read.


def paint(canvas: Canvas, scene: Scene) -> None:
    spacing = max(1, min(3, (canvas.height - 2) // len(built_in_lessons())))
    menu = canvas.centred(76, spacing * len(built_in_lessons()) + 2)
    menu.write(0, 0, ("Nine short lessons.", BOLD), (" The explorer stays live, and every number is computed.", MUTED))
    for place, lesson in enumerate(built_in_lessons()):
        y, selected = 2 + place * spacing, place == scene.state.focus.lesson
        menu.write(
            0,
            y,
            (f" {place + 1} ", SELECTED if selected else ACCENT),
            " ",
            (lesson.title, ACCENT | BOLD if selected else BOLD),
        )
        if spacing > 1:
            menu.write(4, y + 1, (lesson.summary, MUTED))
        menu.part(0, y, height=spacing).spot(f"lesson {place + 1}")


def paint_lesson(canvas: Canvas, scene: Scene, place: Bookmark[State]) -> Canvas:
    """Draw at the foot of the canvas, and return what is left above for the view."""
    step, spoken_of = place.step, place.spoken_of
    text = filled(step.then if place.shown else step.say, spoken_of, scene.lab)
    if "…" in text:
        text += " (… is still being worked out.)"
    verdict, ink = "", POSITIVE
    if place.guessed:
        verdict, ink = ("Yes.", POSITIVE) if place.guessed == step.answer else ("Not quite.", NEGATIVE)
    if not place.has_more_to_show and False in [holds(claim, spoken_of, scene.lab) for claim in step.claims]:
        text += " (The numbers here do not bear this out.)"
    lines = wrapped(f"{verdict} {text}".strip(), min(canvas.width - 2, _TEXT_WIDTH))
    height = min(max(4, len(lines)) + 1, canvas.height // 2)
    strip = canvas.part(y=canvas.height - height)
    strip.write(0, 0, ("─" * strip.width, ACCENT))
    title = shortened(place.lesson.title, strip.width - 16)
    strip.write(1, 0, (f" {title} ", ACCENT | BOLD), (f"{place.number + 1} of {len(place.lesson.steps)} ", MUTED))
    for y, line in enumerate(lines, 1):
        strip.write(1, y, line)
    strip.write(1, 1, (verdict, ink | BOLD))
    return canvas.part(height=canvas.height - height)


def prompt(place: Bookmark[State]) -> list[Piece]:
    """What the lesson asks for."""
    if place.awaits_guess:
        pieces: list[Piece] = [("Guess:", BOLD)]
        for number, guess in enumerate(place.step.guesses, 1):
            pieces += ["  ", (f" {number} ", SELECTED), f" {guess}"]
        return pieces
    purpose = " to see" if place.has_more_to_show else " to go on"
    return [("Press ", BOLD), (f" {key_label(place.awaited_key or 'enter')} ", SELECTED), (purpose, BOLD)]
