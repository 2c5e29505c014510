import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import train_test_split

from tui_vision.core import EDGE_BANK, edge_histogram, feature_maps
from tui_vision.data import SHAPES, draw_shape, load_dataset
from tui_vision.data.split import stratified_split
from tui_vision.errors import InputError


def sklearn_split(labels):
    train, held_out = train_test_split(np.arange(len(labels)), test_size=0.3, random_state=0, stratify=labels)
    return train.tolist(), sorted(held_out)


def test_digits_are_scikit_learns():
    digits, reference = load_dataset("digits"), load_digits()
    assert (digits.images == reference.images).all()
    assert (digits.labels == reference.target).all()
    assert (digits.classes, digits.scale) == (tuple("0123456789"), 16)
    assert (digits.train.tolist(), digits.held_out.tolist()) == sklearn_split(reference.target)


def test_digits_load_without_the_slow_imports():
    code = (
        "import sys, tui_vision.data as data, tui_vision.models.catalogue; "
        "data.load_dataset('digits'); print(*sys.modules)"
    )
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "scipy", "PIL", "pooch", "onnxruntime"}.intersection(imported)


@given(st.lists(st.integers(4, 60), min_size=2, max_size=12), st.integers(0, 99))
def test_the_split_is_scikit_learns(counts, seed):
    labels = np.random.default_rng(seed).permutation(np.repeat(range(len(counts)), counts))
    assert tuple(side.tolist() for side in stratified_split(labels)) == sklearn_split(labels)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=8).filter(lambda counts: max(counts) > 1))
def test_tiny_classes_are_all_trained_on(counts):
    labels = np.repeat(range(len(counts)), counts)
    train, held_out = stratified_split(labels)
    assert sorted([*train, *held_out]) == list(range(len(labels)))
    assert set(labels[train]) == set(labels)
    assert len(held_out)


def test_a_circles_histogram_is_far_from_a_squares_and_near_a_stars():
    circle, *others = (edge_histogram(draw_shape(name)) for name in SHAPES)
    assert np.linalg.norm(circle - others, axis=1) == pytest.approx([0.143, 0.043, 0.005], abs=0.002)


def test_only_pooled_features_separate_all_four_shapes():
    shapes = load_dataset("shapes")

    def accuracy(features, *names):
        wanted = np.isin(shapes.labels, [shapes.classes.index(name) for name in names])
        train, held_out = (side[wanted[side]] for side in (shapes.train, shapes.held_out))
        classifier = RidgeClassifier().fit(features[train], shapes.labels[train])
        return classifier.score(features[held_out], shapes.labels[held_out])

    histograms = edge_histogram(shapes.images)
    assert accuracy(histograms, "circle", "square") == 1
    assert accuracy(histograms, "circle", "star") < 0.9
    assert accuracy(feature_maps(shapes.images / 255, EDGE_BANK).reshape(len(shapes.images), -1), *SHAPES) > 0.99


@pytest.mark.parametrize("source", ["digit", "", "no/such.csv", "~nobody"])
def test_an_unknown_source_lists_the_built_in_ones(source):
    with pytest.raises(InputError, match="digits, shapes, mnist"):
        load_dataset(source)
