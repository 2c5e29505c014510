"""The menu of lessons."""

from tui_vision.explorer.tour.reader import built_in_lessons
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, POSITIVE, SELECTED
from tui_vision.ui.scene import Scene


def paint(canvas: Canvas, scene: Scene) -> None:
    lessons, selected = built_in_lessons(), scene.state.focus.lesson
    spacing = max(1, min(3, (canvas.height - 2) // len(lessons)))
    menu = canvas.centred(72, spacing * len(lessons) + (3 if spacing == 1 else 2))
    menu.write(0, 0, ("Short lessons,", BOLD), (" from one pixel to a real network. Take them in order.", MUTED))
    taken = {each.lesson: each for each in scene.state.focus.lessons_taken}
    for place, lesson in enumerate(lessons):
        y, is_selected = 2 + place * spacing + (spacing == 1 and place > selected), place == selected
        number = f"{'▸' if is_selected else ' '}{place + 1:2} ", SELECTED if is_selected else ACCENT
        menu.write(0, y, number, " ", (lesson.title, ACCENT | BOLD if is_selected else BOLD))
        if lesson in taken:
            _, correct, guesses = taken[lesson]
            menu.write_right(
                y, (f"{correct} of {guesses} correct, " if guesses else "", MUTED), ("done", POSITIVE | BOLD)
            )
        if spacing > 1 or is_selected:
            menu.write(5, y + 1, (lesson.summary, MUTED))
        menu.part(0, y, height=spacing).spot(f"lesson {place + 1}")
    if taken.keys() >= set(lessons):
        canvas.remarks.append("That was the whole tour. Tab goes to Explore, where you can try your own ideas")
    else:
        canvas.remarks.append("Each takes a few minutes. Every number in it is worked out while you watch")
