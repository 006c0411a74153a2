"""Lets work-items run at full speed past the breakpoints that cannot stop them.

gdb takes a fraction of a millisecond to pass over a breakpoint, so a condition that holds for work-item 500,000 would
take minutes to reach. So the driver is told which ids the breakpoints are for. It stops once as it leaves those
work-items, and once as it comes to one. In between, the breakpoints are *asleep*: disabled until the next stop.
"""

# gdb's module exists only inside gdb.
# mypy: allow-subclassing-any, disable-error-code="import"

from __future__ import annotations

import re
import struct
from typing import Any, Sequence

import gdb

# struct scl_debugger_focus of runtime/diagnose/debugger/interface.h. A box has a range for each of these.
IDS = [f"{kind}_id.{axis}" for kind in ("global", "local", "group") for axis in "xyz"]
MOST_BOXES, GREATEST = 16, 2 ** 64 - 1
WORD = struct.Struct("Q")
Box = list[tuple[int, int]]

NAME, NUMBER = r"(\b(?:softcl_)?(?:global|local|group)_id)\s*\.\s*([xyz])", r"(0x[0-9a-fA-F]+|[1-9]\d*|0)[uUlL]*"
RELATIONS = {"==": (0, 0), "<": (None, -1), "<=": (None, 0), ">": (1, None), ">=": (0, None)}


class State:
    address = 0  # Of the driver's struct, or 0 if no kernel has been loaded.
    notice: gdb.Breakpoint | None = None
    followed: tuple[Box, list[gdb.Breakpoint]] | None = None  # Takes the place of the conditions until the next stop.
    sleepers: list[gdb.Breakpoint] = []  # Those that the boxes are for.
    asleep: list[gdb.Breakpoint] = []
    is_switching = False


def terms_of(condition: str) -> list[str]:
    """Parts of a condition that must all hold for it to hold."""
    depth, flat = 0, ""
    for character in condition:
        depth -= character in ")]"
        flat += character if depth == 0 else " "
        depth += character in "(["
    if re.search(r"\|\||[?,\"']|(?<![=!<>])=(?!=)|<<=|>>=", flat):
        return []
    if re.fullmatch(r"\s*\( *\)\s*", flat):
        return terms_of(condition.strip()[1:-1])
    left = flat.find("&&")
    return [condition.strip()] if left < 0 else terms_of(condition[:left]) + terms_of(condition[left + 2:])


def is_ours(point: gdb.Breakpoint, name: str) -> bool:
    """A kernel, or the host, may have a variable of its own by that name."""
    for location in point.locations:
        block = gdb.block_for_pc(location.address)
        symbol = gdb.lookup_symbol(name, block)[0] if block else None
        if symbol is not None and symbol.type.tag != "softcl_id":
            return False
    return True


def is_in_kernel(location: Any) -> bool:
    symtab = gdb.find_pc_line(location.address).symtab
    return symtab is not None and symtab.objfile.filename.startswith("<in-memory")


def box_of(point: gdb.Breakpoint) -> Box | None:
    """Holds every work-item for which the condition can be true. None if it names no ids."""
    everything = [(0, GREATEST)] * len(IDS)
    box = list(everything)
    for term in terms_of(point.condition or ""):
        if found := re.fullmatch(rf"{NAME}\s*([<>=]=|[<>])\s*{NUMBER}", term):
            name, axis, relation, number = found.groups()
        elif found := re.fullmatch(rf"{NUMBER}\s*(==)\s*{NAME}", term):
            number, relation, name, axis = found.groups()
        elif re.search(r"\+\+|--|[^=!<>]=[^=]|<<=|>>=|\w\s*\(", term):
            break  # It may have an effect, which later terms do not prevent.
        else:
            continue
        index, (below, above) = IDS.index(f"{name.removeprefix('softcl_')}.{axis}"), RELATIONS[relation]
        least, most = box[index]
        if is_ours(point, name):
            box[index] = (least if below is None else min(max(least, int(number, 0) + below), GREATEST),
                          most if above is None else max(min(most, int(number, 0) + above), 0))
    return None if box == everything else box


def switch(points: list[gdb.Breakpoint], enabled: bool) -> None:
    State.is_switching = True
    for point in points:
        if point.is_valid():
            point.enabled = enabled
    State.is_switching = False


def wake() -> None:
    switch(State.asleep, True)
    State.asleep = []


def tell_driver(_event: Any = None) -> None:
    if not State.address or State.is_switching:
        return
    wake()
    if State.followed is not None:
        boxes, State.sleepers = [State.followed[0]], State.followed[1]
    else:
        narrow = [(box, point) for point in gdb.breakpoints()
                  if point.type == gdb.BP_BREAKPOINT and point.enabled and (box := box_of(point))][:MOST_BOXES]
        boxes, State.sleepers = [box for box, _ in narrow], [point for _, point in narrow]
    words = [0, len(boxes), *(bound for box in boxes for bounds in box for bound in bounds)]
    gdb.selected_inferior().write_memory(State.address, b"".join(map(WORD.pack, words)))


def follow(global_id: Sequence[int], points: list[gdb.Breakpoint]) -> None:
    """Until the next stop, those of these breakpoints that are in kernels are only for one work-item."""
    box = [(at, at) for at in global_id] + [(0, GREATEST)] * (len(IDS) - len(global_id))
    State.followed = box, [point for point in points if any(map(is_in_kernel, point.locations))]
    tell_driver()


class Notice(gdb.Breakpoint):
    def stop(self) -> bool:
        wake()
        if WORD.unpack(gdb.selected_inferior().read_memory(State.address, WORD.size))[0]:
            State.asleep = [point for point in State.sleepers if point.is_valid() and point.enabled]
            switch(State.asleep, False)
        return False


def on_new_code(event: Any) -> None:
    if not event.new_objfile.filename.startswith("<in-memory") or not gdb.selected_inferior().pid:
        return
    if not State.address:
        try:
            address = int(gdb.parse_and_eval("(unsigned long) &scl_debugger_focus"))
        except gdb.error:
            return  # Some other compiler has made the code.
        State.notice, State.address = Notice("scl_debugger_notice", internal=True), address
    tell_driver()


def on_stop(_event: Any) -> None:
    State.followed = None
    tell_driver()


def on_exit(_event: Any) -> None:
    State.address, State.followed = 0, None
    wake()
    if State.notice is not None:
        State.notice.delete()
        State.notice = None


def on_change(point: gdb.Breakpoint) -> None:
    # A count of hits changes too, while the program runs and the boxes still hold.
    if point.visible and not State.asleep:
        tell_driver()


def install() -> None:
    gdb.events.new_objfile.connect(on_new_code)
    gdb.events.stop.connect(on_stop)
    gdb.events.exited.connect(on_exit)
    gdb.events.breakpoint_created.connect(on_change)
    gdb.events.breakpoint_modified.connect(on_change)
