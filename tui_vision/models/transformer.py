"""Pooled edge features as a scikit-learn transformer."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from tui_vision.core import Array, Dials, pooled_features
from tui_vision.errors import InputError


class PooledEdges(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Convolve with oriented kernels, apply ReLU and pool, giving one row of features per image.

    It takes (n, height, width) stacks, or flat rows: those of square images, unless `image_shape` says otherwise.
    `size`, `stride` and `how` are the pooling's; `padding`, `conv_stride` and `dilation` are the convolution's.

    >>> PooledEdges().fit_transform(np.ones((5, 64))).shape
    (5, 72)
    """

    def __init__(
        self,
        n_kernels: int = 8,
        kernel_size: int = 3,
        size: int = 3,
        stride: int = 2,
        how: str = "max",
        image_shape: tuple[int, int] | None = None,
        padding: str = "same",
        conv_stride: int = 1,
        dilation: int = 1,
    ) -> None:
        self.n_kernels = n_kernels
        self.kernel_size = kernel_size
        self.size = size
        self.stride = stride
        self.how = how
        self.image_shape = image_shape
        self.padding = padding
        self.conv_stride = conv_stride
        self.dilation = dilation

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Nothing is learned but the images' shape, and whether the dials fit it."""
        self.image_shape_ = self._stacked(self._checked(X, fitting=True), self.image_shape).shape[1:]
        self._n_features_out = math.prod(self._dials().maps_shape(self.image_shape_))
        return self

    def transform(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return pooled_features(self._stacked(self._checked(X, fitting=False), self.image_shape_), self._dials())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _dials(self) -> Dials:
        return Dials(
            self.n_kernels,
            self.kernel_size,
            self.size,
            self.stride,
            self.how,
            self.padding,
            self.conv_stride,
            self.dilation,
        )

    def _checked(self, X: ArrayLike, fitting: bool) -> Array:
        """scikit-learn's usual checks, without a copy."""
        values: Array = check_array(X, allow_nd=True, ensure_all_finite=False, estimator=self)
        rows = values.reshape(len(values), -1)
        validate_data(self, X if values.ndim == 2 else rows, reset=fitting, skip_check_array=True)
        # A finite sum of squares has only finite terms, and a dot product is several times faster than a scan.
        with np.errstate(all="ignore"):
            if rows.dtype.kind == "f" and not np.isfinite(np.vecdot(rows, rows)).all():
                assert_all_finite(rows, input_name="X")
        return values

    def _stacked(self, values: Array, shape: tuple[int, ...] | None) -> Array:
        if shape is None and values.ndim == 2:
            shape = (math.isqrt(values.shape[1]),) * 2
            if math.prod(shape) != values.shape[1]:
                raise InputError(f"rows of {values.shape[1]} pixels are not square images; set image_shape=(h, w)")
        shape = values.shape[-2:] if shape is None else shape
        if np.shape(shape) != (2,) or values.shape[1:] not in (tuple(shape), (math.prod(shape),)):
            raise InputError(f"expected grey images of shape {shape}, stacked or as rows; got shape {values.shape}")
        return values.reshape(len(values), *shape)
