"""A step of a lesson: what it shows, its words under that, and the recap at the end."""

from tui_vision.explorer.controls import key_label
from tui_vision.explorer.lesson import Bookmark
from tui_vision.explorer.state import State
from tui_vision.explorer.tour.figures import filled, holds
from tui_vision.explorer.tour.flow import lesson_after
from tui_vision.ui.drawing.canvas import Canvas, Piece, length, shortened, wrapped
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, POSITIVE, SELECTED
from tui_vision.ui.scene import Scene
from tui_vision.ui.views.tour.stage import paint_stage

_TEXT_WIDTH = 110  # Longer lines are hard to read.
_MOVED_ON = " the words are from before your keys "


def paint(canvas: Canvas, scene: Scene, bookmark: Bookmark[State]) -> None:
    if bookmark.finished:
        _recap(canvas.centred(min(canvas.width - 4, 72), min(canvas.height - 2, 22)), bookmark)
    else:
        paint_stage(_words(canvas, scene, bookmark), scene, bookmark)


def _words(canvas: Canvas, scene: Scene, bookmark: Bookmark[State]) -> Canvas:
    """Draw at the foot of the canvas, and return what is left above."""
    step, spoken_of = bookmark.step, bookmark.spoken_of
    written = step.then if bookmark.shown else step.say
    text = filled(written, spoken_of, scene.lab)
    verdict, ink = "", POSITIVE
    if bookmark.guessed:
        verdict, ink = ("Correct.", POSITIVE) if bookmark.guessed == step.answer else ("Not quite.", NEGATIVE)
    if not bookmark.has_more_to_show and False in [holds(claim, spoken_of, scene.lab) for claim in step.claims]:
        text += " (The numbers here do not bear this out.)"
    lines = wrapped(f"{verdict} {text}".strip(), min(canvas.width - 2, _TEXT_WIDTH))
    height = min(max(4, len(lines)) + 1, canvas.height // 2)
    strip = canvas.part(y=canvas.height - height)
    strip.write(0, 0, ("─" * strip.width, ACCENT))
    title, count = shortened(bookmark.lesson.title, strip.width - 16), len(bookmark.lesson.steps)
    strip.write(1, 0, (f" {title} ", ACCENT | BOLD), (f"{bookmark.number + 1} of {count} ", MUTED))
    if scene.state.setup != spoken_of.setup and strip.width > length(title, _MOVED_ON) + 12:
        strip.write_right(0, (_MOVED_ON, MUTED))
    for y, line in enumerate(lines, 1):
        strip.write(1, y, line)
    strip.write(1, 1, (verdict, ink | BOLD))
    return canvas.part(height=canvas.height - height)


def _recap(canvas: Canvas, bookmark: Bookmark[State]) -> None:
    lesson, guesses = bookmark.lesson, dict(bookmark.first_guesses)
    y = canvas.paragraph(0, f"That was “{lesson.title}”", ACCENT | BOLD) + 1
    points = lesson.recap or (lesson.summary,)
    rows = sum(len(wrapped(point, canvas.width - 2)) for point in points)
    gap = 1 if y + rows + len(points) + 3 <= canvas.height else 0
    for point in filter(None, points):
        canvas.write(0, y, ("·", ACCENT))
        y = canvas.part(2).paragraph(y, point) + gap
    y = min(y + 1 - gap, canvas.height - 2)
    canvas.part(y=y).clear()
    if guesses:
        canvas.write(0, y, (f"You guessed {sum(guesses.values())} of {len(guesses)} correctly.", BOLD))


def prompt(bookmark: Bookmark[State]) -> list[Piece]:
    """What the lesson asks for."""
    if bookmark.awaits_guess:
        pieces: list[Piece] = [("Guess:", BOLD)]
        for number, guess in enumerate(bookmark.step.guesses, 1):
            pieces += ["  ", (f" {number} ", SELECTED), f" {guess}"]
        return pieces
    purpose = " to see" if bookmark.has_more_to_show else " to go on"
    if bookmark.finished:
        following = lesson_after(bookmark.lesson)
        purpose = f" for the next lesson: {following.title}" if following else " for the menu"
    return [("Press ", BOLD), (f" {key_label(bookmark.awaited_key or 'enter')} ", SELECTED), (purpose, BOLD)]
