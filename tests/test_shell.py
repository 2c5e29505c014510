import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_vision.shell import shell_command
from tui_vision.text import harmless

AWKWARD = "a '\"\\$`!*~=#;&|\n\t\x1b\x7f\x9b\u202e\u00e9e\u0301猫\udcff7-"
WORDS = st.tuples(st.sampled_from(["", "--data="]), st.text(AWKWARD, max_size=8)).map("".join)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@given(st.lists(WORDS, min_size=1, max_size=6), st.booleans())
def test_a_shell_reads_back_the_words_that_were_quoted(words, ascii):
    command = shell_command(words, ascii)
    assert harmless(command) == command
    assert command.isascii() or not ascii
    printed = subprocess.run(["bash", "-c", f"printf '%s\\0' {command}"], capture_output=True, check=True).stdout
    assert printed.split(b"\0")[:-1] == [os.fsencode(word) for word in words]
