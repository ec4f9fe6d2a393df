"""hushgrid on a Ray cluster. It needs the `ray` extra, and never starts a cluster of its own."""

from ._measure import ClusterMeasurement, measure
from ._psi import ClusterIntersection, psi
from ._stage import apply

__all__ = ["ClusterIntersection", "ClusterMeasurement", "apply", "measure", "psi"]
