"""What a terminal sends, made fit for Textual's parser."""

import codecs
import re

_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b\[M.{0,2}\Z|\x1b(O|\[|\[2|\[20|\[200)?\Z", re.DOTALL)
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_PASTE_KEPT = 4096  # bytes; Textual's parser would take seconds over a megabyte
_LONE_ESCAPE = re.compile(rb"\x1b(?![\[O])")
# Stands for the Esc key. Textual would take Esc and a quick d for Alt+d, and both keys would be lost.
ESCAPE_KEY = "\uffff"


class InputFilter:
    def __init__(self) -> None:
        self._held = b""
        self._paste: bytes | None = None
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode

    def feed(self, data: bytes) -> str:
        data, self._held, ready = self._held + data, b"", b""
        while data:
            if self._paste is None:
                keys, pasting, data = data.partition(_PASTE_START)
                if pasting:
                    self._paste = b""
                elif unfinished := _UNFINISHED.search(keys):
                    keys, self._held = keys[: unfinished.start()], unfinished[0]
                ready += _LONE_ESCAPE.sub(ESCAPE_KEY.encode(), _OLD_MOUSE_REPORT.sub(_as_new_report, keys))
            else:
                pasted, ended, data = data.partition(_PASTE_END)
                if not ended:  # The end marker may be split between two reads.
                    pasted, self._held = pasted[: -len(_PASTE_END)], pasted[-len(_PASTE_END) :]
                self._paste = (self._paste + pasted)[:_PASTE_KEPT]
                if ended:
                    ready += _PASTE_START + self._paste.replace(b"\x1b", b"") + _PASTE_END
                    self._paste = None
        return self._decode(ready)

    @property
    def is_waiting(self) -> bool:
        return bool(self._held)

    def after_silence(self, seconds: float, answer_due: bool) -> str:
        """Esc, perhaps with [ or O, was typed. Anything else unfinished is given up, so that it swallows no keys."""
        if self._held in (b"\x1b", b"\x1b[", b"\x1bO") and self._paste is None and (seconds > 0.3 or not answer_due):
            typed, self._held = self._held[1:], b""
            return ESCAPE_KEY + typed.decode()
        if seconds > (1 if self._paste is None else 5):
            self._held, self._paste = b"", None
        return ""


def _as_new_report(report: re.Match[bytes]) -> bytes:
    """Old mouse reports hold raw bytes, which past column 95 are not UTF-8."""
    buttons, column, row = (max(0, byte[0] - 32) for byte in report.groups())
    released = buttons & 0b1100011 == 3
    return b"\x1b[<%d;%d;%d%s" % (buttons & ~3 if released else buttons, column, row, b"m" if released else b"M")
