"""The explorer without a terminal: keys in, screens out, and all slow work done on the spot."""

import shlex

from tui_vision.cli.commands import parse
from tui_vision.cli.explore import state_from
from tui_vision.explorer.background.lab import Lab
from tui_vision.explorer.session import Session
from tui_vision.ui.scene import Scene
from tui_vision.ui.screen import render


def new_session(command_line="--model pixels", **options):
    lab = Lab(in_a_hurry=True)
    return Session(state_from(parse(shlex.split(command_line)), lab), lab, **options)


class Driver:
    def __init__(self, command_line="--model pixels", size=(80, 24), **appearance):
        self.session = new_session(command_line)
        self.session.state = self.state.appearing(**appearance)
        self.lab = self.session.lab
        self.session.resize(*size)

    def press(self, keys):
        for key in keys.split():
            self.session.press(key)
        return self

    def type(self, text):
        return self.press(" ".join("space" if letter == " " else letter for letter in text))

    @property
    def state(self):
        return self.session.state

    @property
    def frame(self):
        return render(Scene(self.state, self.lab))

    @property
    def text(self):
        return self.frame.text
