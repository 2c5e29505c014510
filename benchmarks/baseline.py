"""What the app is measured against: the same job done plainly, with Textual's stock widgets.

python benchmarks/baseline.py            a digit, three of its maps, and a classifier's answer
python benchmarks/baseline.py --empty    one line of text, which is the least that a Textual app can cost
"""

import sys
from typing import ClassVar

from rich.text import Text
from textual.app import App
from textual.containers import Horizontal
from textual.widgets import Footer, Header, Static

RAMP = " .:-=+*#%@"
PICTURES = "original", "altered", "convolved", "pooled"


class Empty(App):
    BINDINGS: ClassVar = [("right", "count", "count"), ("q", "quit", "quit")]
    count = 0

    def compose(self):
        yield Static("0%")

    def action_count(self):
        self.count += 1
        self.query_one(Static).update(f"{self.count}%", layout=False)


class Explorer(App):
    CSS = """
    Horizontal { height: 10; }
    Static { border: round $primary; }
    Horizontal > Static { width: 1fr; height: 10; }
    #answer { height: 12; }
    """
    BINDINGS: ClassVar = [
        ("right", "step(1)", "next"),
        ("left", "step(-1)", "previous"),
        ("d", "shift(1)", "right"),
        ("a", "shift(-1)", "left"),
        ("q", "quit", "quit"),
    ]

    def __init__(self):
        # Imported here, so that the empty app does not pay for them.
        from sklearn.datasets import load_digits
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import train_test_split

        super().__init__()
        digits = load_digits()
        train, test, train_labels, self.labels = train_test_split(
            digits.data, digits.target, test_size=0.3, random_state=0
        )
        self.classifier = LogisticRegression(max_iter=1000).fit(train / 16, train_labels)
        self.accuracy = self.classifier.score(test / 16, self.labels)
        self.images = test.reshape(-1, 8, 8)
        self.index = self.shift = 0

    def compose(self):
        yield Header()
        yield Horizontal(*(Static(id=name) for name in PICTURES))
        yield Static(id="answer")
        yield Footer()

    def on_mount(self):
        for name in (*PICTURES, "answer"):
            self.query_one(f"#{name}").border_title = name
        self.show()

    def action_step(self, step):
        self.index = (self.index + step) % len(self.images)
        self.show()

    def action_shift(self, step):
        self.shift += step
        self.show()

    def show(self):
        import numpy as np
        from scipy import ndimage

        original = self.images[self.index]
        altered = np.roll(original, self.shift, axis=1)
        convolved = abs(ndimage.sobel(altered, mode="constant"))
        pooled = ndimage.maximum_filter(convolved, 3)[1:-1:2, 1:-1:2]
        for name, image in zip(PICTURES, (original, altered, convolved, pooled), strict=True):
            self.put(name, "\n".join(in_ramp(row, max(image.max(), 1)) for row in image))
        [probabilities] = self.classifier.predict_proba(altered.reshape(1, -1) / 16)
        bars = [f"{label} {'━' * round(30 * share):30} {share:4.0%}" for label, share in enumerate(probabilities)]
        bars[0] += f"   it is a {self.labels[self.index]}; {self.accuracy:.1%} held out"
        self.put("answer", "\n".join(bars))

    def put(self, name, text):
        """The panels keep their sizes, so Textual is spared a new layout."""
        self.query_one(f"#{name}", Static).update(Text(text), layout=False)


def in_ramp(row, white):
    return "".join(2 * RAMP[round(value / white * (len(RAMP) - 1))] for value in row)


if __name__ == "__main__":
    (Empty if "--empty" in sys.argv else Explorer)().run()
