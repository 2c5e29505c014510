from tests.touring import take_lesson
from tui_vision.cli import main


def test_the_lesson_on_a_real_network():
    assert main(["predict", "flower", "--model", "resnet50"]) == 0  # fetches the weights
    take_lesson(11)
