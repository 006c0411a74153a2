"""Shows work-items, switches between them, and keeps a step with one.

A work-item that waits at a barrier is a suspended fiber. To show one, an unwinder passes its registers off as those of
the running frame's caller, so nothing in the process changes.
"""

# gdb's module exists only inside gdb.
# mypy: allow-subclassing-any, disable-error-code="import"

from __future__ import annotations

import functools
import itertools
import math
import os
import struct
from typing import Any, Callable, Iterable, Iterator, NamedTuple

import gdb
import gdb.unwinder

from . import focus

Id = tuple[int, ...]

# What a suspended context holds from its address up, and the stack pointer's name, as in runtime/arch/*/context.S.
CONTEXTS = {
    "i386:x86-64": (["r15", "r14", "r13", "r12", "rbx", "rbp", "rip"], "rsp"),
    "aarch64": ([""] * 8 + [f"x{number}" for number in range(19, 30)] + ["pc"], "sp"),
}

# struct fiber of runtime/host/fibers.c, which lies at the top of its stack: its context, and where it waits.
FIBER = struct.Struct("Q12xI8x")
FIBER_ENDED = 0xFFFFFFFF


class Item(NamedTuple):
    """The record that compiler/debug/debug.c keeps in a work-item's frame."""

    global_id: Id
    local_id: Id
    group_id: Id
    local_size: Id
    enqueued_size: Id
    global_size: Id
    global_offset: Id
    group_count: Id
    arena: int
    arena_bytes: int


class State:
    shown: Id | None = None  # The waiting work-item whose frames stand in for the running one's.
    context = 0  # Its suspended context.
    running_sp = 0
    followed: Id | None = None  # While set, no other work-item stops at a breakpoint.
    conditions: list[tuple[gdb.Breakpoint, str | None]] = []  # The user's own, meanwhile.
    end: gdb.Breakpoint | None = None  # Keeps a step from leaving the kernel.


def read(address: int, layout: struct.Struct) -> tuple[int, ...]:
    return layout.unpack(gdb.selected_inferior().read_memory(address, layout.size))


def frames_from(frame: gdb.Frame | None) -> Iterator[gdb.Frame]:
    while frame is not None:
        yield frame
        frame = frame.older()


def is_kernel(frame: gdb.Frame) -> bool:
    symtab = frame.find_sal().symtab
    return symtab is not None and symtab.objfile.filename.startswith("<in-memory")


def item_in(frame: gdb.Frame) -> Item | None:
    block = frame.block()
    while block.function is None and block.superblock is not None:
        block = block.superblock
    for symbol in block:
        if symbol.name.endswith("global_id") and symbol.type.tag == "softcl_id":
            words = read(int(symbol.value(frame).address), struct.Struct("26Q"))
            ids: list[Any] = [words[i:i + 3] for i in range(0, 24, 3)]
            return Item(*ids, *words[24:])
    return None


def item_from(frame: gdb.Frame) -> Item | None:
    return next(filter(None, (item_in(at) for at in frames_from(frame) if is_kernel(at))), None)


def is_running(wanted: Id | None) -> bool:
    item = item_from(gdb.newest_frame())
    return item is not None and item.global_id == wanted


def kernel_frames() -> list[gdb.Frame]:
    """Those of the work-item that is shown, innermost first."""
    frames: Iterable[gdb.Frame] = frames_from(gdb.newest_frame())
    if State.shown is not None:
        frames = itertools.dropwhile(lambda frame: int(frame.read_register("sp")) == State.running_sp, frames)
    return [frame for frame in frames if is_kernel(frame)]


@functools.lru_cache(maxsize=None)
def find_return(start: int, end: int) -> int | None:
    instructions = gdb.newest_frame().architecture().disassemble(start, end - 1)
    returns = [instruction["addr"] for instruction in instructions if instruction["asm"].startswith("ret")]
    return int(gdb.find_pc_line(returns[-1]).pc) if returns else None


def closing_brace(kernel: gdb.Frame) -> list[int]:
    """Its address, unless the kernel never returns."""
    block = kernel.block()
    while not block.superblock.is_static:
        block = block.superblock
    address = find_return(block.start, block.end)
    return [] if address is None else [address]


class FiberUnwinder(gdb.unwinder.Unwinder):
    def __call__(self, pending: Any) -> Any:
        if State.shown is None or int(pending.read_register("sp")) != State.running_sp:
            return None
        registers, stack_pointer = CONTEXTS[pending.architecture().name()]
        layout, word = struct.Struct(f"{len(registers)}Q"), pending.read_register("sp").type

        class FrameId:
            # gdb takes a caller whose stack is lower than its callee's for corruption.
            sp, pc = gdb.Value(1).cast(word), pending.read_register("pc")

        caller = pending.create_unwind_info(FrameId)
        for name, value in [*zip(registers, read(State.context, layout)), (stack_pointer, State.context + layout.size)]:
            if name:
                caller.add_saved_register(name, gdb.Value(struct.pack("Q", value), pending.read_register(name).type))
        return caller


class KernelFilter:
    """Leaves the driver's frames out of a kernel's backtrace."""

    name, priority, enabled = "softcl", 100, True

    def filter(self, decorated: Iterable[Any]) -> Iterable[Any]:
        wanted = kernel_frames()
        return (frame for frame in decorated if frame.inferior_frame() in wanted) if wanted else decorated


class Stays(gdb.Function):
    """Whether a breakpoint may stop the program while softcl follows one work-item."""

    def invoke(self) -> int:
        return int(not is_kernel(gdb.newest_frame()) or is_running(State.followed))


def follow(global_id: Id, goals: list[gdb.Breakpoint]) -> None:
    """Until the next stop, the user's breakpoints pass over all other work-items, as the goals do."""
    State.followed = global_id
    for point in gdb.breakpoints():
        if point.type == gdb.BP_BREAKPOINT and point.visible and not point.pending and point.enabled:
            State.conditions.append((point, point.condition))
            point.condition = "$_softcl_stays()" + (f" && ({point.condition})" if point.condition else "")
    focus.follow(global_id, goals + [point for point, _ in State.conditions])


def show_running() -> None:
    State.shown = None
    gdb.invalidate_cached_frames()


def on_stop(event: Any) -> None:
    for point, condition in State.conditions:
        # After an exit the kernel's variables are gone, and gdb would refuse a condition that names them.
        if point.is_valid():
            gdb.execute(f"condition -force {point.number} {condition or ''}", to_string=True)
    State.conditions, State.followed = [], None
    if State.end is not None:
        if isinstance(event, gdb.BreakpointEvent) and event.breakpoints == [State.end]:
            gdb.execute("with print frame-info source-line -- frame")
        State.end.delete()
        State.end = None
    if isinstance(event, gdb.SignalEvent):
        frames = kernel_frames()
        if frames and frames[0] != gdb.newest_frame():
            frames[0].select()
            gdb.execute("frame")


def on_resume(_: Any) -> None:
    State.shown = None


class Goal(gdb.Breakpoint):
    def __init__(self, address: int, global_id: Id):
        super().__init__(f"*{address:#x}", internal=True)
        self.silent, self.global_id = True, global_id

    def stop(self) -> bool:
        return is_running(self.global_id)


def run_until(global_id: Id, addresses: Iterable[int]) -> None:
    # One that waits comes back to its place before the driver hears of its turn.
    is_waiting = State.shown is not None
    show_running()
    goals = [Goal(address, global_id) for address in set(addresses)]
    follow(global_id, [] if is_waiting else goals)
    try:
        gdb.execute("continue")
    finally:
        for goal in goals:
            goal.delete()


class BeforeStep(gdb.Command):
    """Keeps the next step in the kernel, with the work-item that is shown. The stepping commands run this first."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        if State.shown is not None:
            run_until(State.shown, [kernel_frames()[0].pc()])
        item = item_from(gdb.newest_frame()) if gdb.selected_thread() else None
        if item is None:
            return
        ends = closing_brace(kernel_frames()[-1])
        if gdb.newest_frame().pc() in ends:
            raise gdb.GdbError(f"Work-item {item.global_id} is at the kernel's end. "
                               "Go on with 'continue' or 'work-item N'.")
        if State.followed is None:
            State.end = Goal(ends[0], item.global_id) if ends else None
            follow(item.global_id, [State.end] if State.end else [])


def linear(place: Iterable[int], sizes: Id) -> int:
    x, y, z = place
    return (z * sizes[1] + y) * sizes[0] + x


def show_waiting(running: Item, global_id: Id, index: int) -> bool:
    """Returns False if the work-item has not started."""
    stack_bytes = running.arena_bytes // math.prod(running.enqueued_size)
    State.context, place = read(running.arena + (index + 1) * stack_bytes - FIBER.size, FIBER)
    if place == FIBER_ENDED:
        raise gdb.GdbError(f"Work-item {global_id} has ended.")
    State.shown, State.running_sp = global_id, int(gdb.newest_frame().read_register("sp"))
    gdb.invalidate_cached_frames()
    if not kernel_frames():
        show_running()
    return State.shown is not None


def switch_to(global_id: Id) -> None:
    frames = kernel_frames()
    goals = [frames[0].find_sal().pc, *closing_brace(frames[-1])]
    show_running()
    running = item_from(gdb.newest_frame())
    if running is None or global_id == running.global_id:
        return
    place = [at - offset for at, offset in zip(global_id, running.global_offset)]
    if not all(0 <= at < size for at, size in zip(place, running.global_size)):
        raise gdb.GdbError(f"The launch has no work-item {global_id}.")
    group = tuple(at // size for at, size in zip(place, running.enqueued_size))
    local = tuple(at % size for at, size in zip(place, running.enqueued_size))
    if group == running.group_id and running.arena_bytes:
        if show_waiting(running, global_id, linear(local, running.local_size)):
            return
    elif (group[::-1], local[::-1]) < (running.group_id[::-1], running.local_id[::-1]):
        raise gdb.GdbError(f"Work-item {global_id} has ended.")
    run_until(global_id, goals)


class WorkItem(gdb.Command):
    """Show the current work-item, or switch to another.

Usage: work-item [X [Y [Z]]]

The numbers are a global id. A work-item that waits at a barrier is shown there, and nothing runs.
If it has not started, the program runs until it reaches the current line, or else its end."""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.dont_repeat()
        if not gdb.selected_thread() or not kernel_frames():
            raise gdb.GdbError("This thread is not running a kernel.")
        try:
            numbers = [int(gdb.parse_and_eval(word)) for word in argument.replace(",", " ").split()]
        except (gdb.error, ValueError, OverflowError) as error:
            raise gdb.GdbError(f"A global id is made of numbers: {error}") from None
        if len(numbers) > 3:
            raise gdb.GdbError("A global id has at most three numbers.")
        if numbers:
            switch_to(tuple(numbers + [0] * (3 - len(numbers))))
        frames = kernel_frames() if gdb.selected_thread() else []
        item = item_from(frames[0]) if frames else None
        if item is not None:
            frames[0].select()
            state = "waiting" if State.shown is not None else "running"
            print(f"Work-item {item.global_id}, {item.local_id} of group {item.group_id}, is {state}.")
            gdb.execute("frame")


def position() -> str:
    """That of the work-item that is shown."""
    frame = kernel_frames()[0]
    line = frame.find_sal()
    return f"in {frame.name()} at {os.path.basename(line.symtab.filename)}:{line.line}"


def describe(running: Item, global_id: Id, index: int) -> str:
    show_running()
    if global_id == running.global_id:
        return f"running {position()}"
    if not running.arena_bytes:
        return "ended" if index < linear(running.local_id, running.local_size) else "not started"
    try:
        return f"waiting {position()}" if show_waiting(running, global_id, index) else "not started"
    except gdb.GdbError:
        return "ended"


class ListWorkItems(gdb.Command):
    """List the work-items of the current work-group, and where each waits.

Usage: info work-items

A star marks the one that is shown. "work-item X Y Z" switches to another."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        if not gdb.selected_thread() or not kernel_frames():
            raise gdb.GdbError("This thread is not running a kernel.")
        shown, context, level = State.shown, State.context, gdb.selected_frame().level()
        try:
            show_running()
            running = item_from(gdb.newest_frame())
            rows = [] if running is None else list(self.rows(running, shown or running.global_id))
        finally:
            State.shown, State.context = shown, context
            gdb.invalidate_cached_frames()
            next(itertools.islice(frames_from(gdb.newest_frame()), level, None)).select()
        rows.insert(0, (" ", "Global id", "Local id", "State"))
        widths = [max(map(len, column)) for column in zip(*rows)]
        for row in rows:
            print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())

    @staticmethod
    def rows(running: Item, marked: Id) -> Iterator[tuple[str, ...]]:
        for index, reverse in enumerate(itertools.product(*map(range, running.local_size[::-1]))):
            local_id = reverse[::-1]
            global_id = tuple(at - own + step for at, own, step in zip(running.global_id, running.local_id, local_id))
            mark = "*" if global_id == marked else " "
            yield mark, str(global_id), str(local_id), describe(running, global_id, index)


def install() -> None:
    connections: list[tuple[Any, Callable[[Any], None]]] = [
        (gdb.events.stop, on_stop), (gdb.events.exited, on_stop), (gdb.events.cont, on_resume),
        (gdb.events.new_objfile, lambda _: find_return.cache_clear())]
    for registry, handler in connections:
        registry.connect(handler)
    gdb.unwinder.register_unwinder(None, FiberUnwinder("softcl"))
    gdb.frame_filters["softcl"] = KernelFilter()
    Stays("_softcl_stays")
    WorkItem("work-item", gdb.COMMAND_RUNNING)
    ListWorkItems("info work-items", gdb.COMMAND_STATUS)
    BeforeStep("softcl-before-step", gdb.COMMAND_OBSCURE)
    for command in ["next", "step", "finish", "until", "advance"]:
        gdb.execute(f"define hook-{command}\nsoftcl-before-step\nend")
    gdb.execute("skip -rfunction ^scl_host_", to_string=True)
