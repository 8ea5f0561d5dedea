"""Objects on a real card, where the order of atomics differs from run to run."""

import sys

import clfilter
import numpy as np
import pytest
import scipy.ndimage
from clfilter import ndimage
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.skipif("simulated" in sys.modules, reason="the driver is simulated")

# Each takes noise, a mask near the percolation threshold, an image full of plateaus, and seeds.
STEPS = {
    "label": lambda noise, mask, levels, seeds, **how: clfilter.label(mask, **how),
    "label at corners": lambda noise, mask, levels, seeds, **how: clfilter.label(mask, connectivity=2, **how),
    "fill_holes": lambda noise, mask, levels, seeds, **how: clfilter.fill_holes(mask, **how),
    "clear_border": lambda noise, mask, levels, seeds, **how: clfilter.clear_border(mask, **how),
    "keep_objects": lambda noise, mask, levels, seeds, **how: clfilter.keep_objects(mask, 9, **how),
    "distance": lambda noise, mask, levels, seeds, **how: clfilter.distance(levels, **how),
    "nearest": lambda noise, mask, levels, seeds, **how: clfilter.nearest(levels, **how),
    "expand_labels": lambda noise, mask, levels, seeds, **how: clfilter.expand_labels(seeds, 6, **how),
    "reconstruct": lambda noise, mask, levels, seeds, **how: clfilter.reconstruct(noise, levels, **how),
    "watershed": lambda noise, mask, levels, seeds, **how: clfilter.watershed(levels, seeds, **how),
    "canny": lambda noise, mask, levels, seeds, **how: clfilter.canny(noise, 1, **how),
    "measure": lambda noise, mask, levels, seeds, **how: np.stack(
        list(clfilter.measure(levels, values=noise, positions=True, **how).values())
    ),
}


def scene(shape):
    random = np.random.default_rng(3)
    noise = random.random(shape, np.float32)
    smooth = scipy.ndimage.gaussian_filter(noise, 3)
    levels = np.floor((smooth - smooth.min()) / np.ptp(smooth) * 8)
    seeds = np.where(noise < 0.001, random.integers(1, 500, shape), 0).astype(np.int32)
    return noise, noise < (0.59 if len(shape) == 2 else 0.31), levels, seeds


@pytest.mark.parametrize("backend", ["cuda", "nvidia"])
@pytest.mark.parametrize("shape", [(1031, 1500), (50, 130, 201)])
@pytest.mark.parametrize("name", STEPS)
def test_a_hundred_runs_give_the_hosts_result(cupy, name, shape, backend):
    images, axes = scene(shape), "ZYX"[-len(shape) :]
    expected = STEPS[name](*images, axes=axes, device="reference")
    for _ in range(100):
        assert np.array_equal(STEPS[name](*images, axes=axes, device=backend), expected, equal_nan=True)


def test_scipys_functions_take_and_give_the_callers_arrays(library):
    noise, mask, _, _ = scene((301, 517))
    wanted, count = scipy.ndimage.label(mask)
    labels, found = ndimage.label(library.put(mask))
    assert isinstance(labels, library.kind)
    assert found == count
    assert_array_equal(library.get(labels), wanted)
    assert ndimage.find_objects(labels) == scipy.ndimage.find_objects(wanted)
    index = np.arange(1, count + 1)
    for name in ("mean", "maximum", "variance", "median", "center_of_mass"):
        result = getattr(ndimage, name)(library.put(noise), labels, index)
        assert_allclose(result, getattr(scipy.ndimage, name)(noise, wanted, index), rtol=1e-6, atol=1e-9)
    for name in ("distance_transform_edt", "distance_transform_cdt", "binary_fill_holes"):
        result = getattr(ndimage, name)(library.put(mask))
        assert isinstance(result, library.kind)
        assert_allclose(library.get(result), getattr(scipy.ndimage, name)(mask), rtol=1e-7)
