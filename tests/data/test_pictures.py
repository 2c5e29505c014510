import io
import struct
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
        ("bmp", "RGB"),
        ("gif", "L"),
        ("tif", "LA"),
        ("pgm", "L"),
    ],
)
def test_formats_and_modes(reread, suffix, mode):
    picture = reread(PICTURE.convert(mode), f"picture.{suffix}")
    assert (picture.width, picture.height, picture.pixels.dtype) == (64, 48, np.float32)
    np.testing.assert_allclose(picture.pixels, RAMP, atol=0.03)


def test_heic(tmp_path):
    pytest.importorskip("pillow_heif").from_pillow(PICTURE.convert("RGB")).save(tmp_path / "picture.heic", quality=90)
    np.testing.assert_allclose(read_picture(str(tmp_path / "picture.heic")).pixels, RAMP, atol=0.03)


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
def test_sixteen_bits_are_scaled_and_not_clipped(reread, suffix):
    picture = reread(Image.fromarray((65535 * RAMP).round().astype(np.uint16)), f"deep.{suffix}")
    np.testing.assert_allclose(picture.pixels, RAMP, atol=1e-4)


def test_floating_point(reread):
    np.testing.assert_allclose(reread(Image.fromarray(np.float32(900 * RAMP - 5)), "f.tif").pixels, RAMP, atol=1e-4)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_exif_turns_it_upright(reread, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = reread(PICTURE.transpose(Image.Transpose.ROTATE_90), f"turned.{suffix}", exif=exif)
    assert (picture.width, picture.height) == (64, 48)
    np.testing.assert_allclose(picture.pixels, RAMP, atol=0.03)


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
    assert read_picture(name).pixels.shape == (427, 640)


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
    pictures = {path.stem: read_picture(str(path)).pixels for path in (public_data / "pngsuite").glob("*.png")}
    assert len(pictures) == 43
    assert all(0 <= pixels.min() < pixels.max() - 0.2 <= 0.8 + 1e-6 for pixels in pictures.values())
    assert (pictures["basn0g16"] == 1).mean() < 0.01


def test_one_photo_saved_three_ways(public_data):
    upright, *others = (read_picture(str(path)).pixels for path in sorted((public_data / "exif").glob("*.jpg")))
    assert [np.abs(other - upright).mean() < 0.01 for other in others] == [True, True]
