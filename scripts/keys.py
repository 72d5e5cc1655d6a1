"""Brings the schema and docs/keys.md up to date with the table of keys in sim/scene.

    python3 scripts/keys.py [--check] [PROGRAM]

The table's keys are written into the schema, whose other keys are edited there. The page is made from the schema.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCHEMA, PAGE = ROOT / "schema/scene.schema.json", ROOT / "docs/keys.md"
Schema = dict[str, Any]
Row = tuple[str, str, str]

HEAD = """# Keys of a scene

This page lists every key of a scene file. [The scene file](scene.md) explains how they work together, and which
units a number may carry. Keys that occur in many places, such as those of an antenna or a position, come last.
`scripts/keys.py` makes this page from the [schema](../schema/scene.schema.json).
"""


def homes_of(part: str, schema: Schema) -> list[Schema]:
    """The mappings of the schema that have the keys of one part of the table."""
    top, shared = schema["properties"], schema["$defs"]
    table_defaults = [
        branch["properties"]["defaults"]
        for devices in ("transmitters", "receivers")
        for branch in top[devices]["anyOf"]
        if "defaults" in branch.get("properties", {})
    ]
    elsewhere = {
        "": [schema],
        "transmitter": [top["transmitters"]["anyOf"][0]["items"], table_defaults[0]],
        "antenna": [shared["antenna"], *table_defaults],
        "sector": [shared["antenna"], *table_defaults],
        "array": [shared["antenna"]["properties"]["array"]],
        "steering": [shared["beam"]],
        "material": [top["materials"]["additionalProperties"]],
        "random": [top["receivers"]["anyOf"][-1]["properties"]["random"]],
    }
    return elsewhere.get(part) or [top[part]]


def entry_for(key: Schema) -> Schema:
    entry: Schema = {"description": key["help"]}
    if key["kind"] == "choice":
        entry["enum"] = key["choices"]
    elif key["kind"] == "flag":
        entry["type"] = "boolean"
    else:
        entry |= {"$ref": f"#/$defs/{key['kind']}", "x-range": key["range"]}
    return entry | ({"default": key["default"]} if "default" in key else {"x-default": key["if_unset"]})


def as_json(value: object, indent: int = 0, used: int = 0) -> str:
    """On one line where that is short enough, as a key's own entry always is."""
    line = json.dumps(value, ensure_ascii=False)
    is_entry = isinstance(value, dict) and not any(isinstance(part, dict) for part in value.values())
    if not isinstance(value, dict | list) or used + len(line) <= 140 or (is_entry and "anyOf" not in value):
        return line
    inner = indent + 2
    named = (
        [(f'"{key}": ', part) for key, part in value.items()] if isinstance(value, dict) else [("", v) for v in value]
    )
    parts = [" " * inner + name + as_json(part, inner, inner + len(name)) for name, part in named]
    return line[0] + "\n" + ",\n".join(parts) + "\n" + " " * indent + line[-1]


def range_in_words(text: str) -> str:
    """With long numbers as a scene may write them, such as 1e13."""
    text = re.sub(r"\b(\d)(0{6,})\b", lambda number: f"{number[1]}e{len(number[2])}", text)
    text = re.sub(r"e\+?(-?)0?", r"e\1", text.replace("the limit of ", ""))
    return text[0].upper() + text[1:]


def row_for(name: str, entry: Schema, shared: Schema) -> Row:
    entry = shared.get(entry.get("$ref", "").rpartition("/")[2], {}) | entry
    default = entry.get("default", "")
    shown = f"{default:g}" if isinstance(default, float) else json.dumps(default).strip('"')
    if shown and (unit := re.search(r"\d( [^\d ]\S*)$", entry.get("x-range", ""))):
        shown += unit[1]
    sentences = [entry.get("description", "")]
    if "enum" in entry:
        sentences.append("One of " + ", ".join(f"`{choice}`" for choice in entry["enum"]))
    if "x-range" in entry:
        sentences.append(range_in_words(entry["x-range"]))
    meaning = ". ".join(filter(None, sentences)).replace("*", r"\*").replace("|", r"\|")
    return f"`{name}`", f"`{shown}`" if shown else entry.get("x-default", ""), meaning


def mappings(title: str, part: object) -> Iterator[tuple[str, Schema]]:
    """Each mapping with fixed keys, and a heading for it."""
    if not isinstance(part, dict):
        return
    if "properties" in part:
        yield title, part
        for name, entry in part["properties"].items():
            yield from mappings(f"{title} › `{name}`" if title else f"`{name}`", entry)
    branches = part.get("anyOf", [])
    for branch in branches:
        is_told_by_key = sum("properties" in each or "items" in each for each in branches) > 1 and "required" in branch
        yield from mappings(f"{title} with `{branch['required'][0]}`" if is_told_by_key else title, branch)
    for holder in ("items", "additionalProperties"):
        yield from mappings(title, part.get(holder))


def page_for(schema: Schema) -> str:
    shared = schema["$defs"]
    found = [*mappings("", schema), *(each for name in shared for each in mappings(f"Any `{name}`", shared[name]))]
    antenna = [row_for(name, entry, shared) for name, entry in shared["antenna"]["properties"].items()]
    text, tables = HEAD, {"Any `antenna`": antenna}
    for title, mapping in found:
        rows = [row_for(name, entry, shared) for name, entry in mapping["properties"].items()]
        text += f"\n## {title or 'At the top'}\n\n"
        if len(rows) > 1 and len({row[1:] for row in rows}) == 1:
            text += f"{', '.join(row[0] for row in rows)}. {rows[0][2]}".rstrip(". ") + ".\n"
            continue
        for other, other_rows in tables.items():
            if other != title and len(known := [row for row in rows if row in other_rows]) > 4:
                text += f"These keys are as under {other}: {', '.join(row[0] for row in known)}.\n\n"
                rows = [row for row in rows if row not in known]
        if rows:
            text += "| Key | Default | Meaning |\n|---|---|---|\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
        tables[title] = rows
    return text.replace("\n\n\n", "\n\n").rstrip() + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default=ROOT / "build/rfsim")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is out of date")
    arguments = parser.parse_args()
    table = json.loads(subprocess.run([arguments.program, "--keys"], check=True, capture_output=True).stdout)
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    for part, keys in table.items():
        for home in homes_of(part, schema):
            home["properties"] |= {name: entry_for(key) for name, key in keys.items()}
    for file, text in ((SCHEMA, as_json(schema) + "\n"), (PAGE, page_for(schema))):
        if not arguments.check:
            file.write_text(text, encoding="utf-8")
        elif file.read_text(encoding="utf-8") != text:
            sys.exit(f"{file.relative_to(ROOT)} is out of date; run python3 scripts/keys.py")


if __name__ == "__main__":
    main()
