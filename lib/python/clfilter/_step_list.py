"""The steps of a pipeline, which become the library's once the image's axes are known."""

import copy
import itertools
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _settings
from ._arguments import DTYPES, sample_type
from ._core import Layout
from ._cuda import CudaRun, Repeats, cuda_array
from ._device_array import DeviceArray
from ._layout import ChannelUse, second_layout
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
    SecondTensor,
    core_of,
    map_values,
    settled,
    text,
)
from ._tensors import is_tracing, may_change_on_its_own

_Self = TypeVar("_Self", bound="StepList")
# The settings that need a closer look: a list may hold images.
_NOT_PLAIN = frozenset({list, *UNSETTLED})
# The steps whose weights may be learned.
SUMS = ("correlate", "convolve", "stencil")
# torch.compile() cannot hand a pipeline to a function that it does not read, but it can hand over its name.
KNOWN_PIPELINES: "weakref.WeakValueDictionary[str, StepList]" = weakref.WeakValueDictionary()
_NUMBERS = itertools.count()


def takes_tensor_weights(settings: dict[str, object]) -> bool:
    """Whether a sum with these settings can read its weights where they lie."""
    return not (
        settings.get("normalize")
        or settings.get("method") == "fft"
        or settings.get("border") == "ignore"
        or settings.get("alpha") is not None
    )


def _as_learned_sum(operation: str, settings: dict[str, object]) -> dict[str, object]:
    """The settings of a sum whose weights are a tensor."""
    if not takes_tensor_weights(settings):
        raise _core.InvalidArgument(
            'weights in a tensor take neither normalize, alpha, border="ignore" nor method="fft"; '
            "to normalize, give weights / weights.sum()"
        )
    kept = {name: value for name, value in settings.items() if name not in ("normalize", "method")}
    return kept | {"flip": settings.get("flip", False) != (operation == "convolve")}


def _from_recipe(name: str, value: Any) -> object:
    if isinstance(value, list):
        return [_from_recipe(name, each) for each in value]
    if isinstance(value, _core.Operand):
        return Named(value.name()) if value.name() else SecondFile(value)
    return AlphaOfRecipe(value) if name == "alpha" else value


class StepList:
    """What the methods of Steps add to."""

    def __init__(self) -> None:
        # While torch.compile() reads the code, steps are only noted: with each setting's kind and value.
        self._postponed: list[tuple[str, dict[str, tuple[str, Any]]]] | None = [] if is_tracing() else None
        if self._postponed is None:
            self._begin()

    def __getattr__(self, name: str) -> Any:
        """A pipeline that compiled code has made may yet be used outside it."""
        if (postponed := self.__dict__.get("_postponed")) is None:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        self._postponed = None
        self._begin()
        for operation, given in postponed:
            self._add(
                operation, *((key, getattr(_settings, kind), value) for key, (kind, value) in given.items())
            )
        return getattr(self, name)

    def _begin(self) -> None:
        self._name = self._version = str(next(_NUMBERS))  # The second changes with each step.
        KNOWN_PIPELINES[self._name] = self
        self._core = _core.Pipeline()
        self._steps: list[tuple[str, dict[str, object]]] = []
        self._channel_use = ChannelUse()
        self._tensors: list[Any] = []  # Those among the second images, in the library's order.
        self._on_tensors: dict[Any, Any] = {}  # What _torch has made of the steps, by the call.
        self._takes_labels = False
        self._needs_layout = False
        self._borrows = 0  # So many second images.
        self._borrows_arrays = False  # One of them is a NumPy array.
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
        if spacing is None:
            return self
        return (self._after() if self._postponed is None else self).spacing(spacing)

    def __copy__(self) -> Any:
        """The same steps, to which others can be added without changing these."""
        return self._after()

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """Steps never change. But the copy of a network has weights of its own."""
        return self._mapped(
            lambda value: (
                SecondTensor(copy.deepcopy(value.tensor, memo), value.axes)
                if isinstance(value, SecondTensor)
                else value
            )
        )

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

    def _mapped(self: _Self, change: Callable[[Any], object]) -> _Self:
        """A copy with each value of the settings changed."""
        other = type(self)()
        other.__setstate__([(operation, map_values(settings, change)) for operation, settings in self._steps])
        return other

    def _with_missing(self: _Self, settings: dict[str, object]) -> _Self:
        if (last := self._last_variant) is None or last[0] != settings:
            last = self._last_variant = settings, self._after(("nodata", settings))
        variant: _Self = last[1]
        return variant

    def _add(self, operation: str, *given: tuple[str, Converter, Any]) -> None:
        if is_tracing():
            if self._postponed is None:
                raise _core.InvalidArgument(
                    "compiled code cannot add steps to a pipeline that was made outside it"
                )
            self._postponed.append(
                (operation, {name: (convert.__name__, value) for name, convert, value in given})
            )
            return
        is_learned = operation in SUMS and any(
            name == "weights" and may_change_on_its_own(value) for name, _, value in given
        )
        settings = {}
        for name, convert, value in given:
            convert = _settings.tensor_weights if is_learned and name == "weights" else convert
            if value is not None and (setting := convert(name, value)) is not None:
                settings[name] = setting
        if is_learned:
            return self._apply("learned_sum", _as_learned_sum(operation, settings))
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
        use = self._channel_use
        has_alpha = use.has_alpha or ("alpha" in settings and not is_of_recipe)
        may_have_alpha = use.may_have_alpha or is_of_recipe or operation == "flatten"
        mixes = use.mixes or has_alpha or may_have_alpha or _core.mixes_channels(operation, settings)
        self._channel_use = ChannelUse(mixes, has_alpha, may_have_alpha)
        self._takes_labels |= _core.takes_labels(operation)
        self._version = f"{self._name} {len(self._steps)}"
        self._last_core = self._last_variant = None
        self._repeats.clear()
        self._on_tensors.clear()

    def _note_images(self, settings: dict[str, object]) -> None:
        """And sizes that depend on the image's axes."""
        for _, value in sorted(settings.items()):
            for item in value if isinstance(value, list) else [value]:
                self._borrows += isinstance(item, SecondArray | SecondOnDevice | SecondTensor | SecondFile)
                self._borrows_arrays |= isinstance(item, SecondArray)
                self._tensors += [item.tensor] if isinstance(item, SecondTensor) else []
                self._needs_layout |= self._borrows > 0 or isinstance(item, BY_AXES)
                self._needs_cuda |= isinstance(item, SecondOnDevice) and not isinstance(
                    item.array, DeviceArray
                )
                self._awaits_mask |= getattr(item, "was_masked", False) and self._steps[0][0] != "nodata"

    def _core_for_shapes(self, layout: Layout) -> _core.Pipeline:
        """The steps with only the shapes of their second images, to ask what they would give."""

        def bare(value: Any) -> object:
            value = value.as_it_is_now() if isinstance(value, SecondTensor) else value
            if not isinstance(value, SecondArray | SecondOnDevice) or isinstance(value.array, DeviceArray):
                return value
            return _core.Operand.placeholder(
                second_layout(cuda_array(value.array) or value.array, layout, value.axes)
            )

        return core_of(self._steps, layout, bare)[0]

    def _core_for(self, layout: Layout, run: CudaRun | None = None) -> tuple[_core.Pipeline, object]:
        """The steps for an image of this layout, and the arrays that they borrow."""
        if not self._needs_layout:
            return self._core, None
        if (last := self._last_core) is not None and last[0] is layout:
            return last[1], None

        def lent(value: Any) -> object:
            value = value.as_it_is_now() if isinstance(value, SecondTensor) else value
            if run is None or not isinstance(value, SecondOnDevice):
                return value
            array = run.beside_image("a second image", value.array)
            own = value.array._layout if isinstance(value.array, DeviceArray) else None
            return _core.Operand(run.image_of(array, own or second_layout(array, layout, value.axes)))

        pipeline, borrowed = core_of(self._steps, layout, lent)
        if not self._borrows:
            self._last_core = layout, pipeline
        return pipeline, borrowed
