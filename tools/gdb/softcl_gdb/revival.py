"""Keeps a breakpoint in a kernel from being lost with the kernel's code.

gdb disables such a breakpoint when the code goes, as at a new run, or when the application releases its program.
"""

# gdb's module exists only inside gdb.
# mypy: disable-error-code="import"

from __future__ import annotations

from typing import Any

import gdb

from . import focus

# By their numbers: the breakpoints that are in kernels and that the user wants, and those that gdb has since disabled.
live: set[int] = set()
lost: set[int] = set()


def on_change(point: gdb.Breakpoint) -> None:
    if point.number in live and not point.enabled and not point.locations:
        lost.add(point.number)
    is_wanted = point.enabled or point in focus.State.asleep
    (live.add if is_wanted and any(map(focus.is_in_kernel, point.locations)) else live.discard)(point.number)


def on_new_code(_event: Any) -> None:
    for point in gdb.breakpoints():
        if point.number in lost and point.locations:
            lost.remove(point.number)
            point.enabled = True


def install() -> None:
    gdb.events.breakpoint_created.connect(on_change)
    gdb.events.breakpoint_modified.connect(on_change)
    gdb.events.new_objfile.connect(on_new_code)
