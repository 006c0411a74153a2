#!/usr/bin/env python3
"""Writes the C file that defines what index.h declares: the shards, and their functions' names and traits.

It also gathers the sources' SCL_FOR_PROGRAMS blocks into the header that every program sees after Clang's own. That
declares what Clang lacks. It is parsed for each build, so it must stay short.
"""

import argparse
import hashlib
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROW = re.compile(r'^SCL_(?:PRIMITIVE|HOST)\(\w+, "?([\w.]+)"?,([^)]*)\)', re.M)
DEFINITION = re.compile(r"^define (internal )?[^@\n]*@([\w.]+)\((.*?)^}", re.M | re.S)
FOR_PROGRAMS = re.compile(r"^#ifdef SCL_FOR_PROGRAMS\n(.*?)^#endif /\* SCL_FOR_PROGRAMS \*/", re.M | re.S)
POLL = re.compile(r"= (?:atomicrmw|cmpxchg|load atomic) |^ +fence ", re.M)


@dataclass
class Function:
    name: str
    shard: int
    is_internal: bool
    body: str


def source_name(symbol: str) -> str:
    """The name that all overloads of a built-in share."""
    mangled = re.match(r"_Z(\d+)(.*)", symbol)
    return mangled[2][:int(mangled[1])].removeprefix("element_") if mangled else symbol


class Traits:
    """Follows calls down to primitives. One into another shard may be of any overload of its name."""

    def __init__(self, tables: list[Path], functions: list[Function]) -> None:
        self.rows = {symbol: frozenset(re.findall(r"SCL_TRAIT_\w+", traits))
                     for table in tables for symbol, traits in ROW.findall(table.read_text(encoding="utf-8"))}
        self.by_symbol = {(function.shard, function.name): function for function in functions}
        self.overloads: dict[str, list[Function]] = defaultdict(list)
        for function in functions:
            self.overloads[source_name(function.name)] += [] if function.is_internal else [function]

    def of_primitive(self, symbol: str) -> frozenset[str]:
        for row, traits in self.rows.items():
            if symbol == row or (row.endswith("_") and symbol.startswith(row)):
                return traits
        sys.exit(f"a built-in function calls {symbol}, which is in neither abi/primitives.def nor abi/host.def")

    def of_function(self, function: Function) -> set[str]:
        traits: set[str] = set()
        pending, seen = [function], set()
        while pending:
            caller = pending.pop()
            if (caller.shard, caller.name) in seen:
                continue
            seen.add((caller.shard, caller.name))
            traits |= {"SCL_TRAIT_POLLS"} if POLL.search(caller.body) else set()
            for symbol in set(re.findall(r"@([\w.]+)\(", caller.body)):
                if (caller.shard, symbol) in self.by_symbol:
                    pending.append(self.by_symbol[caller.shard, symbol])
                elif symbol.startswith(("__scl_", "scl_host_")):
                    traits |= self.of_primitive(symbol)
                else:
                    pending += self.overloads.get(source_name(symbol), [])
        return traits


def embed(number: int, shard: Path) -> str:
    return (f"/* The digest tells compiler caches of a change: {hashlib.sha256(shard.read_bytes()).hexdigest()} */\n"
            f'__asm__(".pushsection .rodata; .balign 4; shard_{number}:; "\n'
            f'        ".incbin \\"{shard.resolve()}\\"; .popsection");\n'
            f'extern const char shard_{number}[] __attribute__((visibility("hidden")));\n')


def gather_declarations() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.cl"))
    blocks = [block for source in sources for block in FOR_PROGRAMS.findall(source.read_text(encoding="utf-8"))]
    return "#define __SCL_DECLARE __attribute__((__overloadable__, __convergent__))\n" + "".join(blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--disassembler", required=True)
    parser.add_argument("--tables", type=Path, nargs="+", required=True)
    parser.add_argument("--shards", type=Path, nargs="+", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--declarations", type=Path, required=True)
    options = parser.parse_args()
    options.declarations.write_text(gather_declarations(), encoding="utf-8")

    functions = [Function(name, number, bool(internal), body) for number, shard in enumerate(options.shards)
                 for internal, name, body in DEFINITION.findall(
                     subprocess.check_output([options.disassembler, shard, "-o", "-"], text=True))]
    traits = Traits(options.tables, functions)
    overloads = sorted((function for function in functions if not function.is_internal), key=lambda f: f.name)
    rows, offset = "", 0
    for overload in overloads:
        rows += f"    {{{offset}, {overload.shard}, {' | '.join(sorted(traits.of_function(overload))) or 0}}},\n"
        offset += len(overload.name) + 1
    blobs = "".join(embed(number, shard) for number, shard in enumerate(options.shards))
    shards = "".join(f"    {{shard_{n}, {shard.stat().st_size}}},\n" for n, shard in enumerate(options.shards))
    names = "".join(f'    "{overload.name}\\0"\n' for overload in overloads)
    options.output.write_text(f'#include "builtins/index.h"\n{blobs}'
                              f"const struct scl_shard scl_shards[] = {{\n{shards}}};\n"
                              f"const uint32_t scl_shard_count = {len(options.shards)};\n"
                              f"const char scl_overload_names[] =\n{names};\n"
                              f"const struct scl_overload scl_overloads[] = {{\n{rows}}};\n"
                              f"const uint32_t scl_overload_count = {len(overloads)};\n", encoding="utf-8")


if __name__ == "__main__":
    main()
