"""Points that were validated once."""

from typing import final

from . import _native


@final
class Points:
    """What `hushgrid.points` gives. Each device keeps them from its first use until they are freed."""

    def __init__(self, points: _native.Points, device: str, threads: int | None) -> None:
        self._points = points
        # Calls that take them run here, unless they say otherwise.
        self._place = {"device": device, "threads": threads}

    @property
    def curve(self) -> str:
        """The name of their curve."""
        return self._points.curve

    def __len__(self) -> int:
        return len(self._points)

    def __repr__(self) -> str:
        return f"<Points: {len(self)} on {self.curve}>"
