"""A batch operation as a stage of Ray Data."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import ray

from .. import _native, _operation
from .._errors import DeviceError, InputError
from .._operation import FilePath
from .._rows import STATUS_TEXTS
from ._cluster import resources


class Hushgrid:
    """An actor. It keeps its engine, and so its kernels and tables, from batch to batch."""

    def __init__(
        self,
        operation: str,
        settings: Mapping[str, str],
        sources: list[str | bytes],
        device: str,
        threads: int,
    ) -> None:
        self._operation = _operation.prepare(operation, settings)
        self._sources, self._device, self._threads = sources, device, threads
        self._may_lack_message = settings.get("suite") == "proof" and sources[-1] == "message"

    def __call__(self, table: Any) -> Any:
        sources = self._sources
        if self._may_lack_message and "message" not in table.column_names:
            sources = sources[:-1]
        for name in sources:
            if isinstance(name, str) and name not in table.column_names:
                raise InputError(f"there is no column {name!r}; found {table.column_names}")
        inputs = [table[name] if isinstance(name, str) else name for name in sources]
        codes, outputs = _operation.apply(self._operation, inputs, self._device, self._threads)
        # One type, whether or not a batch's cells happen to have one length.
        results = [rows.to_arrow().cast(pa.large_binary()) for rows in outputs]
        results.append(pa.array(STATUS_TEXTS, pa.string()).take(codes))
        for name, result in zip([*self._operation.outputs, "status"], results):
            if name in table.column_names:
                raise InputError(f"the result would replace the column {name!r}; rename that first")
            table = table.append_column(name, result)
        return table


def apply(
    dataset: Any,
    operation: str,
    curve: FilePath | None = None,
    /,
    *,
    columns: Mapping[str, str | bytes] | None = None,
    device: str = "auto",
    batch_size: int | None = None,
    **settings: Any,
) -> Any:
    """Add an operation's output columns and `status` to a `ray.data.Dataset`.

    The inputs are the binary columns of their names. `columns` maps an input to another column's
    name, or to one `bytes` for all rows. There is an actor for each GPU; or for each node if there
    are none, or `device` is "cpu".
    """
    if not _native.Operation.is_by_row(operation):
        raise InputError(f"{operation} does not work row by row, so it cannot be a stage")
    # A curve's file is read here, since the workers may not see it.
    spelled = dict(_operation.spelled({"curve": curve, **settings}))
    names, columns = _operation.prepare(operation, spelled).inputs, columns or {}
    if unknown := sorted(columns.keys() - names):
        raise InputError(f"{operation} has no input {unknown[0]!r}; it has {names}")
    sources = [columns.get(name, name) for name in names]
    if not any(isinstance(source, str) for source in sources):
        raise InputError("at least one input must be a column")

    gpus, actors, threads = _placement(device)
    return dataset.map_batches(
        Hushgrid,
        fn_constructor_args=(operation, spelled, sources, "cuda:0" if gpus else "cpu", threads),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors, initial_size=actors),
        # Threads are not reserved, so that the stages around this one always have room.
        num_cpus=0,
        num_gpus=gpus,
        batch_size=batch_size or (1 << 20 if gpus else 1 << 16),
        batch_format="pyarrow",
        zero_copy_batch=True,
    )


def _placement(device: str) -> tuple[int, int, int]:
    """Each actor's GPUs, the number of actors, and each one's threads."""
    if device not in ("auto", "cpu", "cuda"):
        raise InputError('the device is "auto", "cpu" or "cuda"; Ray chooses the cards')
    nodes = resources()
    cards = sum(int(node.get("GPU", 0)) for node in nodes)
    if cards == 0 and device == "cuda":
        raise DeviceError("no node of the cluster has a GPU")
    threads = int(min(node["CPU"] for node in nodes))
    return (1, cards, threads) if cards and device != "cpu" else (0, len(nodes), threads)
