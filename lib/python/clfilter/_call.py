"""What a call says beside its image and its steps."""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.typing import DTypeLike

from ._context import Context
from ._missing import Missing

Tables = dict[str, Any]


class Call(NamedTuple):
    """As in Pipeline.run()."""

    axes: str | None = None
    output: Any = None
    type: DTypeLike | None = None
    device: Context | str | None = None
    progress: Callable[[float], object] | None = None
    missing: Missing = Missing()
    tables: Tables | None = None

    @property
    def only_gives_a_result(self) -> bool:
        return self.output is None and self.progress is None and self.tables is None
