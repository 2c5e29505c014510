"""What a terminal sends, made fit for Textual's parser."""

import codecs
import re
from collections.abc import Container

_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
# An answer that is text, such as the terminal's name or colours. Another program may have asked for it.
_TEXT_ANSWER = rb"\x1b(?:\]\d+;|P[>!\d][|$+]|_G)[^\x00-\x1f]{0,4096}"
_WHOLE_TEXT_ANSWER = re.compile(_TEXT_ANSWER + rb"(?:\x07|\x1b\\)")
_BEGINNINGS = (
    rb"\x1b\[M.{0,2}",  # of an old mouse report
    rb"\x1b\[(?:\[|[-0-?]{0,64}|\?[\d;]{0,9}\$)|\x1bO[\d;]{0,8}",  # of a key or a report
    rb"\x1b(?:\]\d{0,4}|P[>!\d]?|_)?",  # of a text answer, or of anything
    _TEXT_ANSWER + rb"\x1b?",
)
_UNFINISHED = re.compile(rb"(?:%s)\Z" % b"|".join(_BEGINNINGS), re.DOTALL)
# The Linux console's function keys, rxvt's shifted keys, and the two standard forms, whole or broken off.
_SEQUENCE = re.compile(rb"\x1b(?:\[\[[A-E]|\[\d+\$|\[[-0-?]*[ -/]*[@-~]?|O[\d;]*[@-~]?)")
# The mouse, the cursor's position, and whether the terminal has a mode.
_REPORT = re.compile(rb"\x1b\[(?:<\d{1,3};\d{1,5};\d{1,5}[Mm]|\d{1,5};\d{1,5}R|\?\d{1,5};\d\$y)")
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_PASTE_KEPT = 4096  # bytes; Textual's parser would take seconds over a megabyte
_LONE_ESCAPE = re.compile(rb"\x1b(?![\[O])")
# Stands for the Esc key. Textual would take Esc and a quick d for Alt+d, and both keys would be lost.
ESCAPE_KEY = "\uffff"


class InputFilter:
    """Textual types out any sequence that it does not know, letter by letter, so those are dropped here."""

    def __init__(self, known_keys: Container[str]) -> None:
        self._known_keys = known_keys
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
                keys = _WHOLE_TEXT_ANSWER.sub(b"", _OLD_MOUSE_REPORT.sub(_as_new_report, keys))
                ready += _SEQUENCE.sub(self._if_known, _LONE_ESCAPE.sub(ESCAPE_KEY.encode(), keys))
            else:
                pasted, ended, data = data.partition(_PASTE_END)
                if not ended:  # The end marker may be split between two reads.
                    pasted, self._held = pasted[: -len(_PASTE_END)], pasted[-len(_PASTE_END) :]
                self._paste = (self._paste + pasted)[:_PASTE_KEPT]
                if ended:
                    ready += _PASTE_START + self._paste.replace(b"\x1b", b"") + _PASTE_END
                    self._paste = None
        return self._decode(ready)

    def _if_known(self, sequence: re.Match[bytes]) -> bytes:
        return sequence[0] if sequence[0].decode() in self._known_keys or _REPORT.fullmatch(sequence[0]) else b""

    @property
    def is_waiting(self) -> bool:
        return bool(self._held)

    def after_silence(self, seconds: float, answer_due: bool) -> str:
        """Esc, perhaps with one more key, was typed. Anything longer is given up, so that it swallows no keys."""
        if len(self._held) in (1, 2) and self._paste is None and (seconds > 0.3 or not answer_due):
            typed, self._held = self._held[1:], b""
            return ESCAPE_KEY + typed.decode()
        if seconds > (5 if answer_due or self._paste is not None else 1):
            self._held, self._paste = b"", None
        return ""


def _as_new_report(report: re.Match[bytes]) -> bytes:
    """Old mouse reports hold raw bytes, which past column 95 are not UTF-8."""
    buttons, column, row = (max(0, byte[0] - 32) for byte in report.groups())
    released = buttons & 0b1100011 == 3
    return b"\x1b[<%d;%d;%d%s" % (buttons & ~3 if released else buttons, column, row, b"m" if released else b"M")
