"""Found paths as functions that PyTorch's autograd goes through. Only this module needs PyTorch.

>>> permittivity = torch.tensor(5.0, requires_grad=True)
>>> rfsim.torch.gain_db(paths, {"materials.concrete.permittivity": permittivity}).sum().backward()

Values that are no tensors, or need no gradient, are set as by `FoundPaths.evaluate`. The result is on the device of
the first tensor.
"""

from collections.abc import Mapping
from typing import Any

import torch

from ._found import Derivatives, FoundPaths, Quantity


class _Quantity(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, derivatives: Derivatives, of: Quantity, channel: dict[str, Any], *tensors: Any) -> Any:
        context.job = derivatives, of, channel, [(tensor.shape, tensor.dtype, tensor.device) for tensor in tensors]
        results = derivatives.results
        if of == "gain_db":
            return torch.tensor(results.links.gain_db)
        return torch.from_numpy(results.cir(**channel)[0] if of == "cir" else results.cfr(**channel))

    @staticmethod
    def backward(context: Any, by: Any) -> tuple[Any, ...]:
        derivatives, of, channel, kinds = context.job
        if torch.is_grad_enabled():
            raise RuntimeError("rfsim has first derivatives only")
        slopes = derivatives.gradient(by.resolve_conj().numpy(), of, **channel).values()
        return None, None, None, *(_like(slope, *kind) for slope, kind in zip(slopes, kinds, strict=True))


def _like(slope: Any, shape: Any, dtype: Any, device: Any) -> Any:
    """Weights may be complex, real, or pairs of real and imaginary parts."""
    values = torch.as_tensor(slope, dtype=torch.complex128)
    if not dtype.is_complex:
        values = values.real if values.numel() == shape.numel() else torch.view_as_real(values)
    return values.reshape(shape).to(device, dtype)


def _quantity(
    paths: FoundPaths, values: Mapping[str, Any], of: Quantity, channel: dict[str, Any]
) -> tuple[Any, Derivatives]:
    tensors = {key: value for key, value in values.items() if torch.is_tensor(value)}
    learned = {key: tensor for key, tensor in tensors.items() if tensor.requires_grad and torch.is_grad_enabled()}
    plain = {key: tensor.tolist() if key.endswith("weights") else tensor.item() for key, tensor in tensors.items()}
    derivatives = paths.differentiate(learned, {**values, **plain})
    result = _Quantity.apply(derivatives, of, channel, *learned.values())  # type: ignore[no-untyped-call, unused-ignore]
    return result.to(next((tensor.device for tensor in tensors.values()), "cpu")), derivatives


def gain_db(paths: FoundPaths, values: Mapping[str, Any]) -> Any:
    """`links.gain_db`: [tx, rx]."""
    return _quantity(paths, values, "gain_db", {})[0]


def cir(paths: FoundPaths, values: Mapping[str, Any], **channel: Any) -> tuple[Any, Any]:
    """The amplitudes and delays of `Results.cir`, which takes `channel`."""
    amplitudes, derivatives = _quantity(paths, values, "cir", channel)
    return amplitudes, torch.from_numpy(derivatives.results.cir(**channel)[1]).to(amplitudes.device)


def cfr(paths: FoundPaths, values: Mapping[str, Any], **channel: Any) -> Any:
    """`Results.cfr`, which takes `channel`."""
    return _quantity(paths, values, "cfr", channel)[0]
