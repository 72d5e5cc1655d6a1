"""Radio coverage maps and multipath channels by ray tracing, on the GPU or the CPU.

>>> simulator = rfsim.Simulator("scene.yaml")
>>> simulator.move_transmitter("mast", [10, 20, 35])
>>> simulator.solve().map.rsrp_dbm
"""

from ._core import InputError, devices
from ._core import version as _version
from ._found import Derivatives, FoundPaths
from ._results import Links, Map, Measurements, Paths, Results, SceneWarning
from ._simulator import Simulator
from ._tensors import Tensor
from ._trace import Accuracy, Trace

__version__ = _version()
__all__ = [
    "Accuracy",
    "Derivatives",
    "FoundPaths",
    "InputError",
    "Links",
    "Map",
    "Measurements",
    "Paths",
    "Results",
    "SceneWarning",
    "Simulator",
    "Tensor",
    "Trace",
    "devices",
]
