"""The steps of a pipeline, which become the library's once the image's axes are known."""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _settings
from ._arguments import DTYPES, sample_type
from ._core import Layout
from ._cuda import CudaRun, Repeats, cuda_array
from ._device_array import DeviceArray
from ._layout import layout_of, second_layout
from ._settings import (
    BY_AXES,
    UNSETTLED,
    AlphaOfRecipe,
    Converter,
    Image,
    Named,
    SecondArray,
    SecondFile,
    SecondOnDevice,
    map_values,
    settled,
    text,
)

_Self = TypeVar("_Self", bound="StepList")
# The settings that need a closer look: a list may hold images.
_NOT_PLAIN = frozenset({list, *UNSETTLED})


def _lent_to(run: CudaRun, settings: dict[str, object], first: Layout) -> dict[str, object]:
    def lend(value: object) -> object:
        if not isinstance(value, SecondOnDevice):
            return value
        array = run.beside_image("a second image", value.array)
        own = value.array._layout if isinstance(value.array, DeviceArray) else None
        return _core.Operand(run.image_of(array, own or second_layout(array, first)))

    return map_values(settings, lend)


def _from_recipe(name: str, value: Any) -> object:
    if isinstance(value, list):
        return [_from_recipe(name, each) for each in value]
    if isinstance(value, _core.Operand):
        return Named(value.name()) if value.name() else SecondFile(value)
    return AlphaOfRecipe(value) if name == "alpha" else value


class StepList:
    """What the methods of Steps add to."""

    def __init__(self) -> None:
        self._core = _core.Pipeline()
        self._steps: list[tuple[str, dict[str, object]]] = []
        self._alpha = False
        self._may_have_alpha = False  # The last of 2 or 4 channels is alpha.
        self._mixes_channels = False
        self._is_on_objects = False
        self._needs_layout = False
        self._borrows = 0  # So many second images.
        self._needs_cuda = False  # A second image is another library's array on a CUDA device.
        self._awaits_mask = False  # A second image was masked, and so the result must be.
        self._last_core: tuple[Layout, _core.Pipeline] | None = None
        self._last_variant: tuple[dict[str, object], Any] | None = None
        self._repeats = Repeats()

    def keep_as(self: _Self, name: str) -> _Self:
        """Names the result so far. "@name" then stands wherever a second image does."""
        self._add("keep_as", ("name", text, name))
        return self

    def take(self: _Self, name: str) -> _Self:
        """Goes on from a named result, or with "in" from the input."""
        self._add("take", ("name", text, name))
        return self

    def load(self: _Self, name: str, image: Image) -> _Self:
        """Gives another image a name, as if it were a result. calc() can then read "@name"."""
        self._add("load", ("name", text, name), ("image", _settings.image, image))
        return self

    def linear(self: _Self) -> _Self:
        """All steps, earlier ones too, work in linear light, from and to sRGB. White is 1 in floats."""
        self._add("linear")
        return self

    def spacing(self: _Self, sizes: float | Sequence[float] | str) -> _Self:
        """The size of the input's pixels, for settings with a unit such as "1.5um", wherever it stands.

        It is text as in the command, such as "0.1x0.1x0.4um", or numbers in the order of the image's axes.
        Those are in the unit that the settings have. With a spacing, or "auto" for a file's own, distances
        are in its unit too.
        """
        self._add("spacing", ("sizes", _settings.spacing, sizes))
        return self

    @classmethod
    def from_recipe(cls: type[_Self], recipe: str | os.PathLike[str]) -> _Self:
        """The steps of a recipe, which is text such as str() gives, or a pathlib.Path."""
        steps = cls()
        read = _core.parse_recipe(recipe) if isinstance(recipe, str) else _core.read_recipe(recipe)
        for operation, settings in read:
            steps._apply(operation, {name: _from_recipe(name, value) for name, value in settings.items()})
        return steps

    def __str__(self) -> str:
        """A recipe, which the command and from_recipe() read."""
        return self._checked_steps().recipe().decode(errors="surrogateescape")

    def _checked_steps(self) -> _core.Pipeline:
        """The steps as they are without an image."""
        return self._core

    def _type_for(self, dtype: DTypeLike) -> np.dtype[Any]:
        """The result's type where the caller names none."""
        return DTYPES[self._checked_steps().output_type(DTYPES.index(sample_type(dtype)))]

    def _spaced(self: _Self, spacing: float | Sequence[float] | str | None) -> _Self:
        return self if spacing is None else self._after().spacing(spacing)

    def __copy__(self) -> Any:
        """The same steps, to which others can be added without changing these."""
        return self._after()

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()  # Steps never change.

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the steps, with a copy of each second image."""
        return type(self), (), self._steps

    def __setstate__(self, steps: list[tuple[str, dict[str, object]]]) -> None:
        for operation, settings in steps:
            self._apply(operation, settings)

    def _after(self: _Self, *first: tuple[str, dict[str, object]]) -> _Self:
        """A copy with other steps before these."""
        other = type(self)()
        for operation, settings in (*first, *self._steps):
            other._apply(operation, settings)
        return other

    def _with_missing(self: _Self, settings: dict[str, object]) -> _Self:
        if (last := self._last_variant) is None or last[0] != settings:
            last = self._last_variant = settings, self._after(("nodata", settings))
        variant: _Self = last[1]
        return variant

    def _add(self, operation: str, *given: tuple[str, Converter, Any]) -> None:
        settings = {
            name: setting
            for name, convert, value in given
            if value is not None and (setting := convert(name, value)) is not None
        }
        self._apply(operation, settings)

    def _apply(self, operation: str, settings: dict[str, object]) -> None:
        is_plain = _NOT_PLAIN.isdisjoint(map(type, settings.values()))
        self._core.apply(operation, settings if is_plain else settled(settings, None))
        self._note(operation, settings)
        if not is_plain:
            self._note_images(settings)

    def _note(self, operation: str, settings: dict[str, object]) -> None:
        self._steps.append((operation, settings))
        is_of_recipe = isinstance(settings.get("alpha"), AlphaOfRecipe)
        self._alpha |= "alpha" in settings and not is_of_recipe
        self._may_have_alpha |= is_of_recipe or operation == "flatten"
        self._mixes_channels |= self._alpha or self._may_have_alpha or _core.mixes_channels(operation)
        self._is_on_objects |= _core.is_on_objects(operation)
        self._last_core = self._last_variant = None
        self._repeats.clear()

    def _note_images(self, settings: dict[str, object]) -> None:
        """And sizes that depend on the image's axes."""
        for value in settings.values():
            for item in value if isinstance(value, list) else [value]:
                self._borrows += isinstance(item, SecondArray | SecondOnDevice | SecondFile)
                self._needs_layout |= self._borrows > 0 or isinstance(item, BY_AXES)
                self._needs_cuda |= isinstance(item, SecondOnDevice) and not isinstance(
                    item.array, DeviceArray
                )
                self._awaits_mask |= getattr(item, "was_masked", False) and self._steps[0][0] != "nodata"

    def _layout_of(self, array: Any, axes: str | None) -> Layout:
        layout = layout_of(array, axes, self._mixes_channels, self._alpha)
        if self._may_have_alpha and layout.as_image().shape[4] in (2, 4):
            return layout_of(array, axes, True, True)
        return layout

    def _core_for_shapes(self, layout: Layout) -> _core.Pipeline:
        """The steps with only the shapes of their second images, to ask what they would give."""

        def bare(value: object) -> object:
            is_array = isinstance(value, SecondArray | SecondOnDevice)
            if not is_array or isinstance(array := getattr(value, "array", None), DeviceArray):
                return value
            return _core.Operand.placeholder(second_layout(cuda_array(array) or array, layout))

        pipeline = _core.Pipeline()
        for operation, settings in self._steps:
            pipeline.apply(operation, settled(map_values(settings, bare), layout))
        return pipeline

    def _core_for(self, layout: Layout, run: CudaRun | None = None) -> tuple[_core.Pipeline, object]:
        """The steps for an image of this layout, and the arrays that they borrow."""
        if not self._needs_layout:
            return self._core, None
        if (last := self._last_core) is not None and last[0] is layout:
            return last[1], None
        pipeline, borrowed = _core.Pipeline(), []
        for operation, settings in self._steps:
            borrowed.append(settled(_lent_to(run, settings, layout) if run else settings, layout))
            pipeline.apply(operation, borrowed[-1])
        if not self._borrows:
            self._last_core = layout, pipeline
        return pipeline, borrowed
