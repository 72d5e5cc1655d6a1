"""Prints CMAKE_CUDA_ARCHITECTURES for this machine's GPUs, as far as the nvcc named can compile for them."""

import ctypes
import re
import subprocess
import sys

MAJOR_ATTRIBUTE, MINOR_ATTRIBUTE = 75, 76  # CUdevice_attribute, in cuda.h.


def capabilities() -> set[int]:
    """Asks the driver itself, since a Jetson may have no nvidia-smi, and an old one does not tell."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return set()
    count, device, major, minor = (ctypes.c_int() for _ in range(4))
    if driver.cuInit(0) != 0 or driver.cuDeviceGetCount(ctypes.byref(count)) != 0:
        return set()
    found = set()
    for index in range(count.value):
        driver.cuDeviceGet(ctypes.byref(device), index)
        driver.cuDeviceGetAttribute(ctypes.byref(major), MAJOR_ATTRIBUTE, device)
        driver.cuDeviceGetAttribute(ctypes.byref(minor), MINOR_ATTRIBUTE, device)
        found.add(10 * major.value + minor.value)
    return found


def advice(card: int) -> str:
    if card < 35:
        return "no toolkit that compiles rfsim does"
    return f"CUDA {'11.8' if card < 50 else '12'} does, see docs/hardware.md"


def main(nvcc: str) -> None:
    listed = subprocess.run([nvcc, "--list-gpu-code"], capture_output=True, text=True).stdout
    known = [int(number) for number in re.findall(r"^sm_(\d+)$", listed, re.MULTILINE)]
    cards, chosen = capabilities(), set()
    if not cards:
        print("No GPU was found. docs/install.md says how to build for another machine's.", file=sys.stderr)
    for card in sorted(cards):
        # The driver compiles an older architecture's PTX for a card that the toolkit does not know yet.
        if older := [architecture for architecture in known if architecture <= card]:
            chosen.add(max(older))
        else:
            print(f"{nvcc} does not compile for compute capability {card / 10}; {advice(card)}.", file=sys.stderr)
    print(";".join(map(str, sorted(chosen))))


if __name__ == "__main__":
    main(sys.argv[1])
