"""What the cluster has."""

import ray

from .._errors import InputError


def resources() -> list[dict[str, float]]:
    """The resources of each live node that runs work."""
    if not ray.is_initialized():
        raise InputError("connect to a cluster with ray.init() first")
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    working = [node for node in nodes if node.get("CPU", 0) >= 1]
    if not working:
        raise InputError("no node of the cluster has a CPU to give")
    return working
