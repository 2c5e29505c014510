"""Pictures and charts, read back through a terminal emulator."""

import itertools

import numpy as np
import pyte
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.color import Color

from tui_vision.explorer.appearance import TRUE_COLOUR, Appearance
from tui_vision.ui.drawing.canvas import Canvas
from tui_vision.ui.drawing.charts import Curve, plot
from tui_vision.ui.drawing.colours import nearest
from tui_vision.ui.drawing.frame import Frame
from tui_vision.ui.drawing.lettering import large_text
from tui_vision.ui.drawing.pictures import least_room, picture
from tui_vision.ui.drawing.styles import ACCENT, BOLD, MUTED, NEGATIVE, PALETTE, SELECTED, TEXT, rich_style
from tui_vision.ui.terminal.escapes import escape_codes

QUARTERS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
TRUE = Appearance(colours=TRUE_COLOUR)
appearances = st.builds(
    Appearance,
    style=st.sampled_from(["auto", "blocks", "ramp"]),
    theme=st.sampled_from(["terminal", "dark", "light"]),
    colours=st.sampled_from([0, 16, 256, TRUE_COLOUR]),
    ascii=st.booleans(),
)


def emulated(canvas, appearance):
    screen, frame = pyte.Screen(canvas.width, canvas.height), Frame(canvas, appearance.ascii)
    pyte.Stream(screen).feed(escape_codes(frame, np.arange(frame.styles.size), appearance.theme, appearance.colours))
    return screen


def seen(canvas, appearance):
    """The colour of each quarter of each cell: (2 × rows, 2 × columns, 3)."""
    screen = emulated(canvas, appearance)
    quarters = np.zeros((2 * canvas.height, 2 * canvas.width, 3), int)
    for y, x in np.ndindex(quarters.shape[:2]):
        cell = screen.buffer[y // 2][x // 2]
        colour = cell.fg if QUARTERS.index(cell.data) >> (y % 2 * 2 + x % 2) & 1 else cell.bg
        quarters[y, x] = (-1, -1, -1) if colour == "default" else tuple(bytes.fromhex(colour))
    return quarters


def visible(screen):
    cells = (screen.buffer[y][x] for y in range(screen.lines) for x in range(screen.columns))
    return [cell.bg if cell.data == " " and not cell.reverse else cell for cell in cells]


def random_frame(appearance, rng):
    canvas = Canvas.blank(30, 9)
    shape = (*rng.integers(1, 40, 2), *[3][: rng.integers(2)])
    signed, heat = rng.random() < 0.3, rng.random((3, 5)) if rng.random() < 0.3 else None
    placed = picture(canvas.part(4, 1), appearance, rng.random(shape) * 2 - signed, 1.0, signed, heat=heat)
    placed.light([0, 2], [0, 1], SELECTED)
    placed.outline([1], [3])
    for style in (TEXT, MUTED, ACCENT | BOLD, SELECTED, NEGATIVE):
        canvas.write(rng.integers(25), rng.integers(9), ("a  b c", style))
    return Frame(canvas, appearance.ascii)


@settings(max_examples=30)
@given(appearances, st.integers(0, 1000))
def test_sending_only_the_changes_gives_the_screen_that_rich_would_paint(appearance, seed):
    rng, theme, colours = np.random.default_rng(seed), appearance.theme, appearance.colours
    frames = [random_frame(appearance, rng) for _ in range(3)]
    updated, repainted = pyte.Screen(30, 9), pyte.Screen(30, 9)
    sent = escape_codes(frames[0], np.arange(30 * 9), theme, colours)
    for old, new in itertools.pairwise(frames):
        sent += escape_codes(new, new.changes_from(old), theme, colours)
    pyte.Stream(updated).feed(sent)
    for y in range(9):
        row = "".join(rich_style(style, theme, colours).render(text) for text, style in frames[-1].row(y))
        pyte.Stream(repainted).feed(f"\x1b[{y + 1};1H{row}")
    assert visible(updated) == visible(repainted)
    assert sent.isascii() or not appearance.ascii
    assert "8;2;" not in sent.replace("5;", "") or colours == TRUE_COLOUR


@pytest.mark.parametrize("height", [6, 7])
def test_in_its_least_room_a_colour_image_keeps_every_pixel(height):
    image = np.random.default_rng(0).integers(0, 256, (height, 9, 3))
    canvas = Canvas.blank(*least_room(image.shape, TRUE))
    picture(canvas, TRUE, image, 255)
    assert np.array_equal(seen(canvas, TRUE)[:height, ::2], image)
    assert (seen(canvas, TRUE)[height:] == -1).all()


def test_quarter_blocks_show_an_edge_inside_a_cell():
    image = np.zeros((8, 8, 3))
    image[:, 3:] = 255, 0, 0
    canvas = Canvas.blank(4, 2)
    picture(canvas, TRUE, image, 255)
    assert np.array_equal(seen(canvas, TRUE), image[::2])


def test_a_gradient_uses_every_grey_of_the_256_and_no_tint():
    canvas = Canvas.blank(256, 1)
    picture(canvas, Appearance(), np.tile(np.arange(256), (2, 1)), 255)
    greys = seen(canvas, Appearance())[0, ::2]
    assert not np.ptp(greys, axis=1).any()
    assert np.abs(greys[:, 0] - np.arange(256)).max() <= 12  # the last two greys are 17 apart
    assert len(set(greys[:, 0])) >= 28


def test_each_of_the_256_is_its_own_nearest_colour():
    palette = np.array([Color.from_ansi(number).get_truecolor() for number in range(256)], float)
    assert np.abs(palette[nearest(palette[16:], 256) - PALETTE] - palette[16:]).max() <= 3


@pytest.mark.parametrize("colours", [256, TRUE_COLOUR])
@pytest.mark.parametrize(("theme", "ground"), [("dark", 28), ("light", 238)])
def test_signed_values_run_from_orange_through_the_ground_to_blue(colours, theme, ground):
    appearance, canvas = Appearance(theme=theme, colours=colours), Canvas.blank(3, 1)
    picture(canvas, appearance, np.array([[-3, 0, 3]] * 2), 4, signed=True, prefer_ramp=True)
    negative, zero, positive = seen(canvas, appearance)[0, ::2]
    assert negative[0] > negative[1] > negative[2]
    assert zero.tolist() == [ground] * 3
    assert positive[0] < positive[1] < positive[2]


@pytest.mark.parametrize("appearance", [Appearance(colours=0), Appearance("blocks", colours=0), Appearance("ramp")])
def test_signs_need_no_colour_and_no_letters(appearance):
    canvas = Canvas.blank(8, 1)
    picture(canvas, appearance, np.array([[-1, 0, 0.1, 1]]), 1, signed=True)
    assert Frame(canvas, False).text == "--  ··++"


def test_heat_colours_only_its_own_place_and_the_image_shows_through():
    image, canvas = np.tile([0.0, 1.0], (4, 2)), Canvas.blank(4, 2)
    picture(canvas, TRUE, image, 1, heat=np.array([[0.0, 1.0]]))
    cold_dark, cold_bright, hot_dark, hot_bright = seen(canvas, TRUE)[0, ::2]
    assert np.ptp(cold_dark) == np.ptp(cold_bright) == 0
    assert min(np.ptp(hot_dark), np.ptp(hot_bright)) > 100
    assert hot_bright.sum() > hot_dark.sum() + 100


def test_light_tints_the_very_pixels_and_an_outline_leaves_its_own_alone():
    image = np.random.default_rng(0).integers(0, 256, (6, 6))
    lit, outlined = Canvas.blank(6, 3), Canvas.blank(6, 3)
    picture(lit, TRUE, image, 255).light([1, 3], [0, 2], SELECTED)
    colours = seen(lit, TRUE)[:, ::2]
    assert np.argwhere(np.ptp(colours, axis=2)).tolist() == [[1, 0], [1, 2], [3, 0], [3, 2]]
    assert np.array_equal(colours[1:4:2, :3:2].sum(axis=2).argsort(None), image[1:4:2, :3:2].argsort(None))

    picture(outlined, TRUE, image, 255).outline([3], [2])
    colours = seen(outlined, TRUE)[:, ::2]
    assert colours[3, 2].tolist() == [image[3, 2]] * 3
    assert np.count_nonzero(np.ptp(colours, axis=2)) == np.count_nonzero(np.ptp(colours[2:5, 1:4], axis=2)) == 8


@given(appearances, st.integers(0, 5), st.integers(0, 3))
def test_a_picture_of_bad_values_stays_inside_any_room(appearance, width, height):
    canvas = Canvas.blank(9, 7)
    room = canvas.part(2, 2, width, height)
    picture(room, appearance, np.array([[np.nan, np.inf, -5, 9]] * 3), 1).light([0], [0], SELECTED)
    room.clear()
    assert not canvas.styles.any()
    assert not Frame(canvas, False).text.strip()


def test_lines_have_no_gaps_and_equal_ones_both_show():
    steep = [0, 0, 1, 1, 0]
    area = plot(Canvas.blank(17, 11), Appearance(), [Curve(steep, "o", MUTED), Curve(steep, "x", ACCENT)], ["a", "b"])
    drawn = area.characters > 0x2800
    assert drawn.any(axis=0).all()
    assert drawn.any(axis=1).all()
    assert set(area.styles[drawn]) == {ACCENT, MUTED}


def test_equal_curves_in_characters_all_show_their_letters():
    canvas = Canvas.blank(27, 7)
    plot(canvas, Appearance(ascii=True), [Curve([1, 1], letter, TEXT) for letter in "ABCDE"], ["a", "b"])
    assert Frame(canvas, True).text.splitlines()[0] == "100%+AeBeCeDeEeeeAeBeCeDe"


@given(st.lists(st.floats(0, 1), min_size=2, max_size=9))
def test_a_curve_in_characters_is_in_every_column_and_passes_through_its_ends(shares):
    area = plot(Canvas.blank(47, 13), Appearance(ascii=True), [Curve(shares, "A", TEXT)], ["a", "b"])
    drawn = area.characters != ord(" ")
    assert drawn.any(axis=0).all()
    for column, share in (0, shares[0]), (-1, shares[-1]):
        assert np.abs(np.flatnonzero(drawn[:, column]) - 10 * (1 - share)).min() <= 0.75


def test_heat_in_characters_leaves_the_image_in_sight():
    image, heat = np.eye(4), np.zeros((4, 4))
    heat[:2] = 1
    canvas = Canvas.blank(8, 4)
    picture(canvas, Appearance(ascii=True), image, 1, heat=heat)
    assert Frame(canvas, True).text.splitlines() == ["@! ! ! !", " !@! ! !", "    @@", "      @@"]


def test_large_text_grows_with_its_room_and_falls_back_to_plain():
    def written(text, width, height, ascii=False):
        large_text(canvas := Canvas.blank(width, height), Appearance(ascii=ascii), text)
        return Frame(canvas, ascii).text.splitlines()

    assert written("7", 3, 3) == ["▀▀█", " ▄▀", " ▀"]
    assert written("7", 6, 5, ascii=True) == ["######", "    ##", "    ##", "  ##", "  ##"]
    assert written("seven", 5, 1) == ["seven"]
    assert written("é", 1, 1) == ["é"]
