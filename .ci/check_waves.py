"""Fails if the compiler let the waves' instructions into code that any CPU may run."""

import platform
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def functions(file: Path) -> dict[str, str]:
    """The code of each function in an object file, by mangled name."""
    listing = subprocess.run(["objdump", "-d", "--no-show-raw-insn", file], capture_output=True, text=True, check=True)
    parts = re.split(r"^[0-9a-f]+ <(.+)>:$", listing.stdout, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def faults(build: Path) -> Iterator[str]:
    for target in ("avx2", "avx512"):
        for source in (f"{target}.cpp", f"{target}_bounce.cpp"):
            for name, body in functions(build / f"sim/CMakeFiles/rfsim_sim.dir/cpu/wave/{source}.o").items():
                if target not in name and re.search(r":\s+v[a-z]", body):
                    yield f"{source}: {name} is shared but uses AVX; see sim/cpu/wave/for_target.hpp"


if __name__ == "__main__" and platform.machine() == "x86_64":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
