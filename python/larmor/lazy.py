"""Arrays whose values are fetched only for the part that is asked for."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import DTypeLike, NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

Array = NDArray[Any]

# Gets the rising positions along each axis, and gives the values at all their combinations.
Fetch = Callable[[Sequence[Array]], Array]


class _Fetched(BackendArray):
    def __init__(self, shape: Sequence[int], dtype: DTypeLike, fetch: Fetch) -> None:
        self.shape = tuple(shape)
        self.dtype = np.dtype(dtype)
        self._fetch = fetch

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._select)

    def _select(self, key: tuple[Any, ...]) -> Array:
        positions = [np.arange(length)[part] for length, part in zip(self.shape, key, strict=True)]
        shape = [axis.size for axis in positions if axis.ndim > 0]
        if 0 in shape:
            return np.empty(shape, self.dtype)
        values = self._fetch([np.atleast_1d(axis) for axis in positions])
        return np.asarray(values, self.dtype).reshape(shape)


def lazy_variable(
    sizes: dict[str, int], dtype: DTypeLike, fetch: Fetch, description: str = ""
) -> xr.Variable:
    lazy = indexing.LazilyIndexedArray(_Fetched(list(sizes.values()), dtype, fetch))
    data = indexing.CopyOnWriteArray(lazy)
    return xr.Variable(list(sizes), data, {"description": description} if description else {})
