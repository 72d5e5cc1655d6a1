"""Found paths as functions that PyTorch's autograd goes through. Only this module needs PyTorch.

>>> permittivity = torch.tensor(5.0, requires_grad=True)
>>> rfsim.torch.gain_db(paths, {"materials.concrete.permittivity": permittivity}).sum().backward()

Values that are no tensors, or need no gradient, are set as by `FoundPaths.evaluate`. The result is on the device of
the first tensor. A tuple of keys takes one tensor with a number for each, which is quicker for many.
"""

from collections.abc import Mapping
from typing import Any

import torch

from ._found import FoundPaths, Quantity

Key = str | tuple[str, ...]
Values = Mapping[Key, Any] | Mapping[str, Any]


class _Quantity(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, job: tuple[Any, ...], values: Any, *tensors: Any) -> Any:
        context.job = *job, [(tensor.shape, tensor.dtype, tensor.device) for tensor in tensors]
        return torch.from_numpy(values)

    @staticmethod
    def backward(context: Any, by: Any) -> tuple[Any, ...]:
        derivatives, of, channel, keys, kinds = context.job
        if torch.is_grad_enabled():
            raise RuntimeError("rfsim has first derivatives only")
        by_key = derivatives.gradient(by.resolve_conj().numpy(), of, **channel)
        slopes = (by_key[key] if isinstance(key, str) else [by_key[each] for each in key] for key in keys)
        return None, None, *(_like(slope, *kind) for slope, kind in zip(slopes, kinds, strict=True))


def _like(slope: Any, shape: Any, dtype: Any, device: Any) -> Any:
    """Weights may be complex, real, or pairs of real and imaginary parts."""
    values = torch.as_tensor(slope, dtype=torch.complex128)
    if not dtype.is_complex:
        values = values.real if values.numel() == shape.numel() else torch.view_as_real(values)
    return values.reshape(shape).to(device, dtype)


def _quantity(paths: FoundPaths, values: Values, of: Quantity, channel: dict[str, Any]) -> tuple[Any, Any]:
    """With the delays, if it is `cir`."""
    tensors = {key: value for key, value in values.items() if torch.is_tensor(value)}
    learned = {key: tensor for key, tensor in tensors.items() if tensor.requires_grad and torch.is_grad_enabled()}
    changes: dict[str, Any] = {}
    for key, value in values.items():
        if not isinstance(key, str):
            changes.update(zip(key, torch.as_tensor(value, dtype=torch.float64).reshape(-1).tolist(), strict=True))
        elif key in tensors:
            changes[key] = value.tolist() if key.endswith("weights") else value.item()
        else:
            changes[key] = value
    names = [name for key in learned for name in ([key] if isinstance(key, str) else key)]
    derivatives = paths.differentiate(names, changes)
    results, delays = derivatives.results, None
    if of == "cir":
        array, delays = results.cir(**channel)
    else:
        array = results.tensor("links.gain_db") if of == "gain_db" else results.cfr(**channel)
    job = derivatives, of, channel, list(learned)
    result = _Quantity.apply(job, array, *learned.values())  # type: ignore[no-untyped-call, unused-ignore]
    return result.to(next((tensor.device for tensor in tensors.values()), "cpu")), delays


def gain_db(paths: FoundPaths, values: Values) -> Any:
    """`links.gain_db`: [tx, rx]."""
    return _quantity(paths, values, "gain_db", {})[0]


def cir(paths: FoundPaths, values: Values, **channel: Any) -> tuple[Any, Any]:
    """The amplitudes and delays of `Results.cir`, which takes `channel`."""
    amplitudes, delays = _quantity(paths, values, "cir", channel)
    return amplitudes, torch.from_numpy(delays).to(amplitudes.device)


def cfr(paths: FoundPaths, values: Values, **channel: Any) -> Any:
    """`Results.cfr`, which takes `channel`."""
    return _quantity(paths, values, "cfr", channel)[0]
