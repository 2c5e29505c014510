import numpy as np

from tui_vision.core import Alteration
from tui_vision.data import dataset_of_arrays, load_dataset, pictures_as_data
from tui_vision.robustness.poses import changes_meaning, curve_poses, curve_values, standard_poses

DIGITS = load_dataset("digits")
LARGE = pictures_as_data(["china"])
SMALL = dataset_of_arrays(np.random.default_rng(0).integers(0, 256, (9, 32, 32, 3), np.uint8), None, "small")


def test_figures_get_the_lessons_conditions():
    written = [str(pose) for pose in standard_poses(DIGITS, "wrap").values()]
    assert written == ["none", "right=1", "down=2", "brightness=0.7", "flip=horizontal"]
    assert set(curve_values(DIGITS)) == {"rotate", "brightness", "contrast", "zoom", "noise"}
    assert curve_values(DIGITS)["rotate"] == tuple(range(-45, 46, 5))


def test_photographs_get_a_cameras_faults_to_suit_their_size():
    small, large = (standard_poses(dataset, "scene").values() for dataset in (SMALL, LARGE))
    assert 0 < max(pose.blur for pose in small) < max(pose.blur for pose in large)
    assert any(pose.jpeg < 100 for pose in large)
    assert any(pose.noise for pose in large)
    assert not any(pose.down for pose in large)
    assert max(curve_values(SMALL)["blur"]) < max(curve_values(LARGE)["blur"])
    assert 0.25 in curve_values(LARGE)["right"]


def test_every_curve_passes_through_the_unaltered_image():
    for dataset in (DIGITS, SMALL, LARGE):
        for name in curve_values(dataset):
            assert Alteration(border="scene") in curve_poses(name, dataset, "scene")


def test_a_flip_is_excused_only_for_the_built_in_digits():
    own_digits = dataset_of_arrays(DIGITS.images, DIGITS.labels, "own")
    for pose in (Alteration(flip="horizontal"), Alteration(rotate=-90)):
        assert [changes_meaning(pose, dataset) for dataset in (DIGITS, own_digits, LARGE)] == [True, False, False]
    assert not changes_meaning(Alteration(rotate=-45), DIGITS)
