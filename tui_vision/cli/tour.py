"""`vision-tui tour`: the explorer, opened on a lesson; or a lesson checked, or written out for printing."""

from argparse import Namespace

from tui_vision.cli.commands import CommandParser
from tui_vision.cli.explore import add_no_mouse, launch
from tui_vision.cli.output import destination, emit, progress
from tui_vision.errors import InputError
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.configuring import started
from tui_vision.explorer.lesson import Lesson
from tui_vision.explorer.settings import option_of
from tui_vision.explorer.tour import flow
from tui_vision.explorer.tour.checking import Findings, check
from tui_vision.explorer.tour.rehearsal import find_lesson
from tui_vision.files import save
from tui_vision.options.unused import refuse
from tui_vision.ui.controls import CONTROLS
from tui_vision.ui.handout import handout


def add_arguments(parser: CommandParser) -> None:
    parser.add("lesson", nargs="?", metavar="LESSON", help="a number, a name, or a .toml file")
    check_help = "run it without a terminal: exit 1 for a false claim, and 2 for a mistake"
    parser.add("--check", action="store_true", help=check_help, everyday=True)
    parser.add("--handout", metavar="FILE.md", help="write its text, figures and pictures, for printing", everyday=True)
    parser.add("--force", action="store_true", help="replace the handout if it exists")
    parser.add_options(["theme"], ["theme"], {"theme": option_of("theme")})
    add_no_mouse(parser)
    parser.add_examples("vision-tui tour", "vision-tui tour 2", "vision-tui tour mine.toml --check")


def run(arguments: Namespace) -> int:
    if arguments.force and arguments.handout is None:
        raise InputError("--force is for --handout FILE.md")
    if arguments.check or arguments.handout is not None:
        return _without_a_terminal(arguments)
    with progress(arguments.ascii) as bar:
        lab = Lab(bar)
        state = started(CONTROLS, arguments.given, lab).going_to("tour")
        if arguments.lesson is not None:
            state = flow.start(state, lab, find_lesson(arguments.lesson, CONTROLS))
    return launch(state, lab, arguments)


def _without_a_terminal(arguments: Namespace) -> int:
    if arguments.lesson is None:
        raise InputError("name the lesson, as in: vision-tui tour 2 --check")
    refuse(arguments.given, ["theme"], "is for the screen; give it without --check and --handout")
    path = None if arguments.handout is None else destination(arguments.handout, (".md",), arguments.force)
    with progress(arguments.ascii) as bar:
        lab, lesson = Lab(bar), find_lesson(arguments.lesson, CONTROLS)
        state = started(CONTROLS, {}, lab).appearing(ascii=arguments.ascii)
        found = check(lesson, state, lab)  # before a handout too, so that nothing false is printed for a class
        is_sound = not (found.mistakes or found.false_claims)
        if path is not None and is_sound:
            page = handout(lesson, state, lab)
            with save(path) as file:
                file.write(page.encode())
    lines = [*found.mistakes, *found.false_claims, _summary(lesson, found)]
    if path is not None:
        lines.append(f"Wrote {path}" if is_sound else f"{path} was not written")
    emit(lines, arguments.ascii)
    return 2 if found.mistakes else 1 if found.false_claims else 0


def _summary(lesson: Lesson, found: Findings) -> str:
    claims = sum(len(step.claims) for step in lesson.steps)
    true_claims = f"{claims - len(found.false_claims)} of {claims}"
    return f"{lesson.title}: steps {len(lesson.steps)}, mistakes {len(found.mistakes)}, true claims {true_claims}"
