"""What the user asked a page to show."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from larmor.errors import MissingOutput, OutputError, OutputWarning

Part = TypeVar("Part")


@dataclass(frozen=True)
class Choices:
    series: Sequence[str] | None = None
    fields: Sequence[str] | None = None
    plane: str | None = None
    fit: Sequence[float] | None = None
    time: str | None = None  # "linear" or "log"
    profiles: Sequence[str] | None = None


class Gatherer:
    """A damaged output costs only its own panel, unless that panel was asked for."""

    def __init__(self) -> None:
        self.failures: list[OutputError] = []

    def __call__(
        self, make: Callable[..., list[Part]], *arguments: Any, required: object = False
    ) -> list[Part]:
        try:
            return make(*arguments)
        except OutputError as error:
            if required:
                raise
            if not isinstance(error, MissingOutput):
                self.failures.append(error)
            return []

    def warn(self) -> None:
        for message in dict.fromkeys(map(str, self.failures)):
            warnings.warn(f"{message}. Its panel is left out", OutputWarning, stacklevel=2)
