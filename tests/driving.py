"""The explorer without a terminal: keys in, screens out, and all slow work done on the spot."""

import shlex

from tui_vision.cli.commands import parse
from tui_vision.explorer.lab import Lab
from tui_vision.explorer.session import Session
from tui_vision.explorer.settings import configured
from tui_vision.ui.export import screenshot
from tui_vision.ui.scene import Scene
from tui_vision.ui.screen import render
from tui_vision.ui.terminal.capabilities import Terminal


def new_session(command_line="--model pixels"):
    lab = Lab()
    return Session(configured(parse(shlex.split(command_line))[1], lab), lab)


class Driver:
    def __init__(self, command_line="--model pixels", size=(80, 24), terminal=None):
        self.session, self.terminal = new_session(command_line), terminal or Terminal()
        self.lab = self.session.lab
        self.lab.screenshot = lambda state, suffix: screenshot(Scene(state, self.lab, self.terminal), suffix)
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
        return render(Scene(self.state, self.lab, self.terminal))

    @property
    def text(self):
        return self.frame.text
