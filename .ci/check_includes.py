"""Fails if an #include goes against the order of the folders, or code or a library is where it does not belong."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BELOW_APP = {"base", "geometry", "sim", "cuda", "io"}
MAY_INCLUDE = {
    "base": set(),
    "geometry": {"base"},
    "sim": {"base", "geometry"},
    "cuda": {"base", "geometry", "sim"},
    "io": {"base", "geometry", "sim"},
    "app": BELOW_APP,
    "bench": BELOW_APP | {"app"},
    "cli": BELOW_APP | {"app", "bench"},
    "python": BELOW_APP | {"app", "bench"},
}
# Inside these, a folder may include itself and those before it. "" is the files that lie in none.
INNER_ORDER = {
    "sim": [
        "kernel",
        "scene",
        "physics",
        "device",
        "plan",
        "map",
        "paths",
        "network",
        "analysis",
        "cpu",
        "backend",
        "",
    ],
    "io": [
        "format",
        "document",
        "geo",
        "table",
        "antenna",
        "sections",
        "sources",
        "scene",
        "picture",
        "results",
        "report",
        "",
    ],
}
# The folder that each public header belongs to, where that is not sim/.
PUBLIC = {
    "error.hpp": "base",
    "version.hpp": "base",
    "geometry.hpp": "geometry",
    "material_kinds.hpp": "geometry",
    "kernel/cross_section.hpp": "geometry",
    "kernel/vec.hpp": "geometry",
    "scene_file.hpp": "io",
    "calibration.hpp": "io",
    "job.hpp": "io",
    "rfsim.hpp": "app",
}
# Both back ends compile kernel headers, which may therefore not allocate or use host libraries.
NOT_IN_KERNELS = re.compile(r"(vector|string|memory|functional|map)$|(Eigen|tbb|fmt|embree\d)/")
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def inner_rank(file: Path) -> int | None:
    """The place of a file's folder in INNER_ORDER; None if it has none."""
    order, inner = INNER_ORDER[file.parts[0]], file.parts[1] if len(file.parts) > 2 else ""
    return order.index(inner) if inner in order else None


def fault(file: Path, quote: str, header: str) -> str | None:
    """Why a file, named from the root, may not include a header; None if it may."""
    folder, target = file.parts[0], header.split("/")[0]
    if folder == "include":
        is_own = quote == '"' and (ROOT / file.parent / header).is_file()
        return None if is_own or header.isidentifier() else f"a public header may not include {header}"
    if target == "rfsim":
        target = PUBLIC.get(header.removeprefix("rfsim/"), "sim")
    ours = quote == '"' or (target in MAY_INCLUDE and target != "cuda")
    if ours and target != folder and target not in MAY_INCLUDE[folder]:
        return f"{folder}/ may not include {header}"
    if folder in INNER_ORDER and header.startswith(f"{folder}/"):
        own, other = inner_rank(file), inner_rank(Path(header))
        if own is None or other is None or other > own:
            return f"{file.parent}/ may not include {header}; INNER_ORDER in .ci/check_includes.py has the order"
    if "kernel" in file.parts and ("/kernel/" not in header if ours else NOT_IN_KERNELS.match(header)):
        return f"a kernel header may not include {header}"
    return None


def faults(root: Path) -> Iterator[str]:
    for folder in (*MAY_INCLUDE, "include"):
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in {".cpp", ".hpp", ".cu", ".cuh"}:
                continue
            file = path.relative_to(root)
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if (match := INCLUDE.match(line)) and (cause := fault(file, match[1], match[2])):
                    yield f"{file}:{number}: {cause}"
                if "RF_HD" in line and "kernel" not in file.parts and "cpu" not in file.parts:
                    yield f"{file}:{number}: device code belongs in a kernel/ folder"


if __name__ == "__main__":
    sys.exit("\n".join(faults(ROOT)) or None)
