from dataclasses import replace

import pytest

from tui_vision.models.network.trainer import Trainer


@pytest.fixture
def short_training(monkeypatch, empty_cache):
    begin = Trainer.__init__

    def shortened(self, network, schedule, *others):
        begin(self, network, replace(schedule, steps=30, batch=16), *others)

    monkeypatch.setattr(Trainer, "__init__", shortened)
