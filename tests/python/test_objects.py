"""Labels, distances, floods and tables, against SciPy, scikit-image and their plain definitions."""

import heapq
import itertools

import clfilter
import clfilter.dask
import dask.array as da
import numpy as np
import pytest
from scipy import ndimage
from skimage import data, feature, morphology, segmentation

DEVICES = ["reference", None]


def axes_of(image):
    return "ZYX"[-image.ndim :]


def blobs(shape, seed=0, share=0.35, sigma=1.5):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)
    return noise > np.quantile(noise, 1 - share)


def spiral(side):
    """One winding line, with one winding gap."""
    mask = np.zeros((side, side), bool)
    for k in range(0, side // 2, 2):
        mask[k, max(k - 2, 0) : side - k] = mask[k : side - k, side - 1 - k] = True
        mask[side - 1 - k, k : side - k] = mask[k + 2 : side - k, k] = True
    return mask


def awkward_masks():
    rng = np.random.default_rng(5)
    return {
        "blobs": blobs((150, 333)),
        "percolating": rng.random((129, 257)) < 0.59,
        "percolating volume": rng.random((37, 41, 70)) < 0.31,
        "volume": blobs((35, 40, 67)),
        "spiral": spiral(131),
        "chessboard": np.indices((67, 64)).sum(0) % 2 == 0,
        "full": np.ones((40, 96), bool),
        "empty": np.zeros((3, 5, 33), bool),
        "signal": rng.random(700) < 0.7,
        "column": rng.random((90, 1)) < 0.7,
        "one slice": rng.random((1, 30, 32)) < 0.6,
        "thin volume": rng.random((40, 1, 31)) < 0.6,
    }


MASKS = awkward_masks()
each_mask = pytest.mark.parametrize("mask", MASKS.values(), ids=MASKS.keys())
each_device = pytest.mark.parametrize("device", DEVICES)


def structures(mask):
    return [(k, ndimage.generate_binary_structure(mask.ndim, k)) for k in range(1, mask.ndim + 1)]


def chunked(image, seed=1):
    sides = np.random.default_rng(seed).integers(2, 4, image.ndim)
    return da.from_array(image, chunks=tuple(np.maximum(np.array(image.shape) // sides, 1) + 1))


def assert_same(result, expected):
    np.testing.assert_array_equal(result, expected)


@each_mask
@each_device
def test_components_are_scipys(mask, device):
    for connectivity, structure in structures(mask):
        options = {"connectivity": connectivity, "axes": axes_of(mask), "device": device}
        expected, _ = ndimage.label(mask, structure)
        labels = clfilter.label(mask, **options)
        assert labels.dtype == np.int32
        assert_same(labels, expected)
        assert_same(clfilter.fill_holes(mask, **options), ndimage.binary_fill_holes(mask, structure))
        sizes = np.bincount(expected.ravel())
        between = np.where((sizes[expected] >= 3) & (sizes[expected] <= 40), expected, 0)
        largest = np.where(expected == np.argmax(np.append(0, sizes[1:])), expected, 0)
        at_border = np.concatenate([expected.take([0, -1], axis).ravel() for axis in range(mask.ndim)])
        inner = np.where(np.isin(expected, at_border), 0, expected)
        for image in (mask, labels, mask.astype(np.uint8) * 255):
            assert_same(clfilter.keep_objects(image, (3, 40), **options), image * (between > 0))
            assert_same(clfilter.keep_objects(image, "largest", **options), image * (largest > 0))
            assert_same(clfilter.clear_border(image, **options), image * (inner > 0))
        seeds = np.random.default_rng(2).random(mask.shape) < 0.01
        assert_same(
            clfilter.reconstruct(seeds, mask, **options),
            ndimage.binary_propagation(seeds & mask, structure, mask),
        )


@each_device
def test_any_symmetric_structure_connects_as_in_scipy(device):
    rng = np.random.default_rng(3)
    mask = rng.random((6, 9, 70)) < 0.5
    for _ in range(40):
        structure = rng.random((3, 3, 3)) < rng.choice([0.1, 0.3])
        structure |= np.flip(structure)
        structure[1, 1, 1] = True
        options = {"structure": structure, "axes": "ZYX", "device": device}
        assert_same(clfilter.label(mask, **options), ndimage.label(mask, structure)[0])
        assert_same(clfilter.fill_holes(mask, **options), ndimage.binary_fill_holes(mask, structure))


@each_mask
def test_chunks_give_the_objects_of_the_whole(mask):
    seeds = np.random.default_rng(2).random(mask.shape) < 0.01
    for name, arguments in [
        ("label", ()),
        ("fill_holes", ()),
        ("clear_border", ()),
        ("keep_objects", (5,)),
        ("keep_objects", ("largest",)),
    ]:
        for connectivity in {1, mask.ndim}:
            options = {"connectivity": connectivity, "axes": axes_of(mask), "device": "reference"}
            whole = getattr(clfilter, name)(mask, *arguments, **options)
            assert_same(getattr(clfilter.dask, name)(chunked(mask), *arguments, **options).compute(), whole)
    whole = clfilter.reconstruct(seeds, mask, axes=axes_of(mask))
    assert_same(
        clfilter.dask.reconstruct(chunked(seeds), chunked(mask, 2), axes=axes_of(mask)).compute(), whole
    )


@each_device
def test_each_channel_and_frame_is_on_its_own(device):
    for channels in (3, 5):
        masks = blobs((2, 40, 50, channels), sigma=(0, 1.5, 1.5, 0))
        options = {"axes": "TYXC", "device": device}
        labels, distances = clfilter.label(masks, **options), clfilter.distance(masks, **options)
        largest = clfilter.keep_objects(masks, "largest", **options)
        basins = clfilter.watershed(distances, labels, **options)
        assert_same(clfilter.dask.label(chunked(masks), **options).compute(), labels)
        for frame, channel in np.ndindex(2, channels):
            own = np.s_[frame, :, :, channel]
            assert_same(labels[own], ndimage.label(masks[own])[0])
            assert_same(distances[own], ndimage.distance_transform_edt(masks[own]).astype(np.float32))
            assert_same(largest[own], clfilter.keep_objects(masks[own], "largest", device="reference"))
            assert_same(basins[own], clfilter.watershed(distances[own], labels[own], device="reference"))


@each_device
def test_labels_never_saturate(device):
    mask = np.indices((400, 400)).sum(0) % 2 == 0
    labels = clfilter.label(mask, device=device)
    assert labels.max() == 80000
    assert len(clfilter.measure(labels, values=labels, device=device)["label"]) == 80000
    for dtype in (np.uint8, np.uint16, np.float16):
        with pytest.raises(clfilter.InvalidArgument, match="holds labels up to"):
            clfilter.label(mask, type=dtype, device=device)
    with pytest.raises(clfilter.InvalidArgument, match="holds labels up to 255"):
        clfilter.Pipeline().label().crop((0, 0, 400, 9)).run(mask, type=np.uint8, device=device)
    with pytest.raises(clfilter.InvalidArgument, match="holds labels up to 255"):
        clfilter.keep_objects(labels, 1, type=np.uint8, device=device)
    for dtype in (np.uint32, np.float32, np.float64):
        assert_same(clfilter.label(mask, type=dtype, device=device), labels)
    assert_same(clfilter.label(mask[:9], type=np.uint16, device=device), labels[:9])
    assert_same(clfilter.Pipeline().label().calc("x + 16777217").run(mask, device=device), labels + 16777217)


@each_device
def test_bad_labels_and_shapes_are_refused(device):
    image = np.zeros((9, 11), np.float32)
    for wrong in (np.float32(1.5), np.int16(-2), np.float32(np.inf), np.float64(2**32)):
        labels = np.ones(image.shape, wrong.dtype)
        labels[4, 5] = wrong
        for call in (
            clfilter.measure,
            lambda x, **options: clfilter.expand_labels(x, 2, **options),
            lambda x, **options: clfilter.watershed(image, x, **options),
        ):
            with pytest.raises(clfilter.InvalidArgument, match="whole numbers"):
                call(labels, device=device)
    for call in (clfilter.watershed, clfilter.reconstruct, lambda x, y: clfilter.measure(x, values=y)):
        with pytest.raises(clfilter.InvalidArgument, match="size of the"):
            call(image, image[1:])
    with pytest.raises(clfilter.InvalidArgument, match="the samples are labels"):
        clfilter.Pipeline().label().resize("50%").run(image)


@each_device
def test_missing_samples_are_in_no_object_and_stay_missing(device):
    image = np.array([[5, 5, 9, 5, 0, 7]], np.uint8)
    assert_same(clfilter.label(image, nodata=9, device=device), [[1, 1, -1, 2, 0, 3]])
    assert_same(clfilter.label(image, nodata=9, out_nodata=0, device=device), [[1, 1, 0, 2, 0, 3]])
    assert clfilter.label(np.ma.masked_equal(image, 9), device=device).tolist() == [[1, 1, None, 2, 0, 3]]
    assert_same(
        clfilter.distance(image, nodata=9, out_nodata=np.nan, device=device), [[4, 3, np.nan, 1, 0, 1]]
    )
    with pytest.raises(clfilter.InvalidArgument, match="holds labels up to 1"):
        clfilter.label(image, nodata=9, out_nodata=2, device=device)
    table = clfilter.measure(np.ones_like(image), values=image, nodata=9, device=device)
    assert (table["count"], table["valid"], table["sum"]) == (6, 5, 22)


@each_mask
@each_device
def test_distances_are_exact(mask, device):
    options = {"axes": axes_of(mask), "device": device}
    if mask.all():
        assert np.isposinf(clfilter.distance(mask, **options)).all()
        assert (clfilter.nearest(mask, **options) == -1).all()
        return
    assert_same(clfilter.distance(mask, **options), ndimage.distance_transform_edt(mask).astype(np.float32))
    sizes = (0.29, 0.1, 0.1083)[-mask.ndim :]
    np.testing.assert_allclose(
        clfilter.distance(mask, spacing=sizes, **options),
        ndimage.distance_transform_edt(mask, sizes),
        rtol=3e-7,
    )
    for metric, order in [("euclidean", 2), ("taxicab", 1), ("chessboard", np.inf)]:
        nearest = clfilter.nearest(mask, metric=metric, **options)
        steps = np.unravel_index(nearest, mask.shape) - np.indices(mask.shape)
        assert not mask.flat[nearest].any()
        assert_same(
            np.linalg.norm(steps, order, 0).astype(np.float32),
            clfilter.distance(mask, metric=metric, **options),
        )
        if order != 2:
            assert_same(np.linalg.norm(steps, order, 0), ndimage.distance_transform_cdt(mask, metric))


@each_device
def test_far_sites_are_found(device):
    mask = np.ones((700, 900), bool)
    mask[[3, 650, 20], [5, 100, 890]] = False
    assert_same(
        clfilter.distance(mask, device=device), ndimage.distance_transform_edt(mask).astype(np.float32)
    )
    line = np.arange(70000) > 0
    np.testing.assert_allclose(clfilter.distance(line, device=device), np.arange(70000), rtol=1.2e-7)


@each_device
@pytest.mark.parametrize(
    ("shape", "sizes", "reach"),
    [((60, 70), (1, 1), 5), ((60, 70), (2, 1), 300), ((12, 20, 30), (0.3, 0.1, 0.1), 0.6)],
)
def test_the_nearest_and_then_the_smaller_label_grows(device, shape, sizes, reach):
    rng = np.random.default_rng(4)
    labels = np.where(rng.random(shape) < 0.01, rng.integers(1, 30, shape), 0).astype(np.uint16)
    numbers = np.unique(labels)[1:]
    distances = np.round([ndimage.distance_transform_edt(labels != each, sizes) for each in numbers], 9)
    expected = np.where(distances.min(0) <= reach, numbers[distances.argmin(0)], 0)
    options = {"spacing": sizes, "axes": axes_of(labels), "device": device}
    assert_same(clfilter.expand_labels(labels, reach, **options), expected)
    assert_same(clfilter.expand_labels(labels, f"{reach}um", **options), expected)
    assert_same(clfilter.dask.expand_labels(chunked(labels), reach, **options).compute(), expected)


@each_device
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32, np.float64])
def test_reconstruction_is_scikit_images(device, dtype):
    for shape, connectivity in [((150, 170), 1), ((70, 99), 2), ((20, 30, 40), 1)]:
        image = ndimage.gaussian_filter(np.random.default_rng(6).normal(size=shape), 2)
        bound = (image * 100 + (0 if dtype != np.uint8 else 100)).astype(dtype)
        structure = ndimage.generate_binary_structure(len(shape), connectivity)
        result = clfilter.reconstruct(
            bound - 9, bound, connectivity=connectivity, axes=axes_of(image), device=device
        )
        assert_same(result, morphology.reconstruction(bound - 9, bound, footprint=structure))


@each_device
def test_a_flood_follows_a_long_spiral(device):
    bound = spiral(401) * np.uint8(200)
    start = np.zeros_like(bound)
    start[0, 0] = 150
    assert_same(clfilter.reconstruct(start, bound, device=device), np.minimum(bound, 150))
    assert_same(clfilter.watershed(bound, start, within=bound, device=device), np.minimum(bound, 150))


def plain_watershed(image, seeds, within, connectivity):
    """The definition in the manual, pixel by pixel."""
    offsets = [
        step
        for step in itertools.product((-1, 0, 1), repeat=image.ndim)
        if 0 < np.abs(step).sum() <= connectivity
    ]
    inside = set(map(tuple, np.argwhere(within).tolist()))

    def neighbours(pixel):
        return inside.intersection(tuple(map(sum, zip(pixel, step, strict=True))) for step in offsets)

    def least_over_paths(starts, goes_on):
        known, waiting = {}, sorted(starts)
        while waiting:
            value, pixel = heapq.heappop(waiting)
            if pixel not in known:
                known[pixel] = value
                for each in goes_on(value, pixel):
                    heapq.heappush(waiting, each)
        return known

    labels = {pixel: seeds[pixel] for pixel in inside if seeds[pixel]}
    level = least_over_paths(
        [(image[p], p) for p in labels], lambda value, p: [(max(value, image[q]), q) for q in neighbours(p)]
    )
    starts = [(0, p) for p in level if p in labels or any(level[q] < level[p] for q in neighbours(p))]
    steps = least_over_paths(
        starts, lambda value, p: [(value + 1, q) for q in neighbours(p) if level[q] == level[p]]
    )
    result = np.zeros(image.shape, np.int32)
    for p in sorted(level, key=lambda p: (level[p], steps[p])):
        result[p] = labels.get(p) or min((level[q], steps[q], result[q]) for q in neighbours(p))[2]
    return result


@each_device
@pytest.mark.parametrize(
    ("shape", "connectivity", "dtype"),
    [
        ((70, 80), 1, np.uint8),
        ((50, 45), 2, np.float32),
        ((11, 18, 20), 1, np.uint32),
        ((200,), 1, np.float64),
    ],
)
def test_the_watershed_follows_its_definition(device, shape, connectivity, dtype):
    rng = np.random.default_rng(7)
    smooth = ndimage.gaussian_filter(rng.random(shape), 2)
    plateaus = np.digitize(smooth, np.quantile(smooth, [0.2, 0.5, 0.8])).astype(dtype)
    if dtype == np.uint32:
        plateaus += 2**32 - 4
    seeds = np.where(rng.random(shape) < 0.01, rng.integers(1, 50, shape), 0).astype(np.int32)
    options = {"connectivity": connectivity, "axes": axes_of(smooth), "device": device}
    for within in (np.ones(shape, bool), blobs(shape, share=0.7)):
        result = clfilter.watershed(plateaus, seeds, within=within, **options)
        assert_same(result, plain_watershed(plateaus, seeds, within, connectivity))
    minima = ndimage.label(smooth == ndimage.minimum_filter(smooth, 3))[0]
    assert_same(
        clfilter.watershed(smooth, minima, **options), segmentation.watershed(smooth, minima, connectivity)
    )


@each_device
def test_peaks_and_edges(device):
    image = data.camera()
    expected = (image == ndimage.maximum_filter(image, 9)) & (image > 100)
    assert_same(clfilter.peaks(image, 9, above=100, device=device), expected * 255)
    for sigma, levels in [(2, None), (1, (30, 90))]:
        edges = clfilter.canny(image, sigma, levels=levels, device=device)
        theirs = feature.canny(image, sigma, *(levels or ()))
        assert theirs.sum() > 5000
        assert np.mean((edges > 0) != theirs) < 0.001
    assert_same(clfilter.dask.canny(chunked(image), 1, levels=(30, 90), device=device).compute(), edges)


@each_device
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float16, np.float32, np.float64])
def test_tables_are_scipys_whatever_the_chunks(device, dtype):
    labels, count = ndimage.label(blobs((9, 60, 70), share=0.15))
    labels = labels.astype(np.uint32) * 4000003
    index = np.arange(1, count + 1) * 4000003
    values = np.random.default_rng(8).normal(100 if dtype == np.uint8 else 0, 20, labels.shape).astype(dtype)
    options = {"positions": True, "spacing": "0.1x0.1x0.5um", "axes": "ZYX", "device": device}
    table = clfilter.measure(labels, values=values, **options)
    assert_same(table["label"], index)
    exact, ranks = values.astype(float), labels // 4000003
    for name, peer in [
        ("sum", ndimage.sum_labels),
        ("mean", ndimage.mean),
        ("deviation", ndimage.standard_deviation),
        ("minimum", ndimage.minimum),
        ("maximum", ndimage.maximum),
    ]:
        np.testing.assert_allclose(
            table[name], peer(exact, ranks, index // 4000003), rtol=2e-9 if name == "deviation" else 1e-12
        )
    centres = np.transpose(ndimage.center_of_mass(ranks > 0, ranks, index // 4000003))
    np.testing.assert_allclose([table[f"centroid_{axis}"] for axis in "zyx"], centres)
    np.testing.assert_allclose(table["centroid_z_um"], centres[0] * 0.5)
    np.testing.assert_allclose(table["volume_um3"], np.bincount(ranks.ravel())[1:] * 0.005)
    firsts = [np.argmax(np.where(labels == each, exact, -np.inf)) for each in index]
    assert_same([table[f"maximum_{axis}"] for axis in "zyx"], np.unravel_index(firsts, labels.shape))
    lazy = clfilter.dask.measure(chunked(labels), values=chunked(values, 2), **options).compute()
    np.testing.assert_equal(lazy, table)


@each_device
def test_a_label_is_measured_on_its_own_scale(device):
    labels = np.array([[1, 1, 2, 2, 3, 3, 4, 4, 5, 5]], np.uint8)
    values = np.array([[1e-30, 3e-30, 1e38, 3e38, 2500.25, 2500.5, 1, np.inf, np.nan, np.nan]], np.float32)
    table = clfilter.measure(labels, values=np.dstack([values, -values]), device=device)
    pairs = values.astype(float).reshape(-1, 2)
    assert_same(table["channel"], [0] * 5 + [1] * 5)
    np.testing.assert_allclose(table["mean"], [*pairs.mean(1), *-pairs.mean(1)], rtol=1e-15)
    np.testing.assert_allclose(table["deviation"][:3], pairs[:3].std(1), rtol=1e-9)
    assert_same(table["valid"][:5], [2, 2, 2, 2, 0])


@pytest.mark.parametrize("connectivity", [-1, 0, 4, 8, 26])
def test_a_connectivity_counts_axes_and_not_neighbours(connectivity):
    with pytest.raises(clfilter.InvalidArgument, match=r"in \[1, 3\]"):
        clfilter.label(np.eye(5, dtype=bool), connectivity=connectivity)


@pytest.mark.parametrize(("given", "wanted"), [("u2", "u1"), ("u1", "u2"), ("i8", "u1"), ("f4", "u2")])
@each_device
def test_given_labels_keep_their_numbers_in_another_type(device, given, wanted):
    labels = np.pad(np.array([[1, 0, 2, 2, 0, 200]], given), 1)
    steps = clfilter.Pipeline
    for each in [steps().keep_objects(1), steps().clear_border().crop((0, 0, 8, 3)), steps().measure("t")]:
        assert_same(each.run(labels, type=np.dtype(wanted), device=device, tables={}), labels.astype(wanted))
        with pytest.raises(clfilter.InvalidArgument, match="label"):
            each.run(labels.astype("u2") * 2, type="u8", device=device, tables={})


@each_device
def test_one_label_in_32_bits_is_no_mask(device):
    labels = np.array([[1, 1, 0, 1, 1]], np.int32)
    assert_same(clfilter.keep_objects(labels, 3, device=device), labels)
    for mask in [labels.astype("u1"), labels * (2**31 - 1)]:
        assert not clfilter.keep_objects(mask, 3, device=device).any()


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [("f4", 1, [1, 2]), ("u1", 255, [1, 2]), ("u2", 65535, [1, 2]), ("u1", 7, [7, 7]), ("i8", 1, [1, 1])],
)
@pytest.mark.parametrize("nodata", [None, 9])
@each_device
def test_seeds_that_look_like_a_mask_are_numbered(device, dtype, value, expected, nodata):
    image, seeds = np.array([[0, 1, 2, 0]], np.uint8), np.array([[value, 0, 0, value]], dtype)
    labels = clfilter.watershed(image, seeds, device=device, nodata=nodata)
    assert labels.tolist() == [np.repeat(expected, 2).tolist()]


def test_labels_are_not_blurred_and_int64_must_fit():
    with pytest.raises(clfilter.InvalidArgument, match="would mix"):
        clfilter.Pipeline().label().gaussian(1).run(np.eye(5, dtype=bool))
    with pytest.raises(clfilter.InvalidArgument, match="32 bits"):
        clfilter.measure(np.array([[2**40]]))


def test_a_table_without_volumes_says_why():
    with pytest.warns(RuntimeWarning, match="between slices"):
        clfilter.measure(np.ones((2, 3, 4), np.uint8), axes="ZYX", spacing="0.5x0.5um")


def test_a_plain_stack_gets_the_given_spacing(tmp_path):
    np.save(tmp_path / "in.npy", np.ones((2, 3, 4), np.uint8))
    steps = clfilter.Pipeline().spacing("0.5x0.5x2um").label()
    steps.run_file(tmp_path / "in.npy", tmp_path / "out.tif", axes="ZYX")
    assert clfilter.read_info(tmp_path / "out.tif").pixel_size == {"X": 0.5, "Y": 0.5, "Z": 2}


@pytest.mark.parametrize(("shape", "column", "size"), [((9, 9), "area_um2", 2), ((2, 9, 9), "volume_um3", 6)])
def test_a_turn_keeps_the_size_of_unequal_pixels(shape, column, size):
    steps, tables = clfilter.Pipeline().spacing("1x2x3um").rotate(45, interpolation="nearest"), {}
    steps.measure("t").run(np.ones(shape, np.uint8), axes="ZYX"[-len(shape) :], tables=tables)
    assert tables["t"][column] == pytest.approx(tables["t"]["count"] * size)


def test_run_file_writes_its_table_and_a_tiff_that_knows_its_labels(tmp_path):
    clfilter.write_image(tmp_path / "mask.png", np.eye(4, dtype=np.uint8) * 255)
    steps = clfilter.Pipeline().label().measure(str(tmp_path / "table.csv"))
    steps.run_file(tmp_path / "mask.png", tmp_path / "labels.tif")
    assert np.genfromtxt(tmp_path / "table.csv", delimiter=",", names=True)["label"].tolist() == [1, 2, 3, 4]
    assert "mask.png" in (tmp_path / "table.csv").read_text()
    with pytest.raises(clfilter.InvalidArgument, match="labels"):
        clfilter.Pipeline().resize("200%").run_file(tmp_path / "labels.tif", tmp_path / "large.tif")
    clfilter.Pipeline().resize("200%", interpolation="nearest").run_file(
        tmp_path / "labels.tif", tmp_path / "large.tif"
    )
    assert np.unique(clfilter.read_image(tmp_path / "large.tif")).tolist() == [0, 1, 2, 3, 4]
