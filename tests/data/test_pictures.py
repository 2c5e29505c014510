import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from tui_vision.data import SAMPLE_PHOTOS, png_bytes, read_picture
from tui_vision.errors import InputError

RAMP = np.add.outer(np.linspace(0, 0.3, 48), np.linspace(0, 0.7, 64))
PICTURE = Image.fromarray((255 * RAMP).round().astype(np.uint8))


@pytest.fixture
def reread(tmp_path):
    def save_and_read(image, name="picture.png", **options):
        image.save(tmp_path / name, **options)
        return read_picture(str(tmp_path / name))

    return save_and_read


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        ("png", "P"),
        ("png", "RGBA"),
        ("jpg", "RGB"),
        ("jpg", "CMYK"),
        ("webp", "RGB"),
        ("avif", "RGB"),
        ("bmp", "RGB"),
        ("gif", "L"),
        ("tif", "LA"),
        ("pgm", "L"),
    ],
)
def test_formats_and_modes(reread, suffix, mode):
    picture = reread(PICTURE.convert(mode), f"picture.{suffix}")
    assert (picture.width, picture.height, picture.pixels.dtype) == (64, 48, np.float32)
    np.testing.assert_allclose(picture.grey, RAMP, atol=0.03)


def test_heic(tmp_path):
    pytest.importorskip("pillow_heif").from_pillow(PICTURE.convert("RGB")).save(tmp_path / "picture.heic", quality=90)
    np.testing.assert_allclose(read_picture(str(tmp_path / "picture.heic")).grey, RAMP, atol=0.03)


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
def test_sixteen_bits_are_scaled_and_not_clipped(reread, suffix):
    picture = reread(Image.fromarray((65535 * RAMP).round().astype(np.uint16)), f"deep.{suffix}")
    np.testing.assert_allclose(picture.pixels, RAMP, atol=1e-4)


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def tiff(values, photometric=1, deflated=False):
    """A TIFF file in the values' own byte order, written without Pillow."""
    order = ">" if values.dtype.byteorder == ">" else "<"
    content = zlib.compress(values.tobytes()) if deflated else values.tobytes()
    height, width, channels = np.atleast_3d(values).shape
    tags = {256: width, 257: height, 258: 8 * values.itemsize, 259: 8 if deflated else 1, 262: photometric, 273: 200}
    tags |= {277: channels, 278: height, 279: len(content), 339: {"u": 1, "i": 2, "f": 3}[values.dtype.kind]}
    header = (b"MM" if order == ">" else b"II") + struct.pack(f"{order}HIH", 42, 8, len(tags))
    entries = b"".join(struct.pack(f"{order}HHIH2x", tag, 3, 1, value) for tag, value in tags.items())
    return (header + entries).ljust(200, b"\0") + content


DEEP_COLOUR = (4095 * np.dstack([RAMP, RAMP[::-1], RAMP[:, ::-1]])).round().astype(">u2")
DEEP_FILES = {
    "min-is-white": (tiff((65535 * (1 - RAMP)).round().astype("<u2"), photometric=0), RAMP),
    "min-is-white, deflated": (tiff((65535 * (1 - RAMP)).round().astype("<u2"), photometric=0, deflated=True), RAMP),
    "big-endian floats": (tiff(RAMP.astype(">f4")), RAMP),
    "big-endian floats, deflated": (tiff(RAMP.astype(">f4"), deflated=True), RAMP),
    "big-endian signed, deflated": (tiff((4095 * RAMP).round().astype(">i2"), deflated=True), RAMP),
    "big-endian unsigned, deflated": (tiff((4095 * RAMP).round().astype(">u2"), deflated=True), RAMP),
    "colour TIFF": (tiff(DEEP_COLOUR, photometric=2), DEEP_COLOUR / 4095),
    "colour TIFF, deflated": (tiff(DEEP_COLOUR, photometric=2, deflated=True), DEEP_COLOUR / 4095),
    "colour PNG": (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBB3x", 64, 48, 16, 2))
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in DEEP_COLOUR)))
        + chunk(b"IEND", b""),
        DEEP_COLOUR / 4095,
    ),
}


@pytest.mark.parametrize("name", DEEP_FILES)
def test_deep_files_keep_their_values(tmp_path, name):
    content, pixels = DEEP_FILES[name]
    (tmp_path / "deep").write_bytes(content)
    np.testing.assert_allclose(read_picture(str(tmp_path / "deep")).pixels, pixels, atol=2e-4)


def test_a_mistyped_exif_tag_does_not_cost_the_picture(reread):
    orientation, resolution_as_text = struct.pack(">HHIH2x", 274, 3, 1, 6), struct.pack(">HHI4s", 282, 2, 3, b"72")
    exif = b"Exif\0\0MM" + struct.pack(">HIH", 42, 8, 2) + orientation + resolution_as_text + bytes(4)
    picture = reread(PICTURE.transpose(Image.Transpose.ROTATE_90), "turned.jpg", exif=exif)
    np.testing.assert_allclose(picture.pixels, RAMP, atol=0.03)


def test_the_heic_library_is_imported_only_for_heic():
    code = "import sys, tui_vision.data as data; data.read_picture('china'); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "PIL.Image" in imported
    assert "heif" not in imported


def test_floating_point(reread):
    np.testing.assert_allclose(reread(Image.fromarray(np.float32(900 * RAMP - 5)), "f.tif").pixels, RAMP, atol=1e-4)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_exif_turns_it_upright(reread, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = reread(PICTURE.transpose(Image.Transpose.ROTATE_90), f"turned.{suffix}", exif=exif)
    assert (picture.width, picture.height) == (64, 48)
    np.testing.assert_allclose(picture.grey, RAMP, atol=0.03)


@pytest.mark.parametrize("tone", [0, 255])
def test_ink_on_a_transparent_ground_shows(reread, tone):
    layers = np.full((20, 20, 4), tone, np.uint8)
    layers[..., 3] = 255 * np.eye(20)
    assert (reread(Image.fromarray(layers)).pixels == np.where(np.eye(20), tone, 255 - tone) / 255).all()


def test_a_large_picture_is_reduced_and_keeps_its_true_size(reread):
    picture = reread(PICTURE.convert("RGB").resize((2400, 1800)), "large.jpg")
    assert (picture.width, picture.height, picture.channels) == (2400, 1800, 3)
    assert 512 < picture.pixels.shape[1] <= 1024


@pytest.mark.parametrize("name", SAMPLE_PHOTOS)
def test_sample_photos(name):
    assert read_picture(name).pixels.shape == (427, 640, 3)


def test_png_bytes():
    colour = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    assert (np.asarray(Image.open(io.BytesIO(png_bytes(colour)))) == colour).all()
    assert (np.asarray(Image.open(io.BytesIO(png_bytes(RAMP)))) == PICTURE).all()


def claiming(side):
    content = png_bytes(RAMP)
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    ("content", "fault"),
    [(b"", "empty"), (b"%PDF-1.7", "not a picture"), (png_bytes(RAMP)[:99], "cut short"), (claiming(20_000), "limit")],
    ids=range(4),
)
def test_bad_files(tmp_path, content, fault):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.png: .*{fault}"):
        read_picture(str(tmp_path / "bad.png"))


def test_every_file_of_pngsuite_opens(public_data):
    pictures = {path.stem: read_picture(str(path)).grey for path in (public_data / "pngsuite").glob("*.png")}
    assert len(pictures) == 43
    assert all(0 <= pixels.min() < pixels.max() - 0.2 <= 0.8 + 1e-6 for pixels in pictures.values())
    assert (pictures["basn0g16"] == 1).mean() < 0.01


def test_one_photo_saved_three_ways(public_data):
    upright, *others = (read_picture(str(path)).pixels for path in sorted((public_data / "exif").glob("*.jpg")))
    assert [np.abs(other - upright).mean() < 0.01 for other in others] == [True, True]
