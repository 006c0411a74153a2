"""Prints an image's size, format and texels. The layouts are those of abi/image.h."""

# gdb's module exists only inside gdb.
# mypy: allow-subclassing-any, disable-error-code="import"

from __future__ import annotations

import itertools
import re
import struct
from typing import Iterator, Sequence

import gdb

VIEW = struct.Struct("4I3Q")
ORDERS = ("R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA "
          "ABGR").split()
TYPES = ("SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 SIGNED_INT8 "
         "SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT UNORM_INT24 "
         "UNORM_INT_101010_2").split()
# The first bit and the bits of each component.
PACKED = {"UNORM_SHORT_565": [(11, 5), (5, 6), (0, 5)], "UNORM_SHORT_555": [(10, 5), (5, 5), (0, 5)],
          "UNORM_INT_101010": [(20, 10), (10, 10), (0, 10)],
          "UNORM_INT_101010_2": [(22, 10), (12, 10), (2, 10), (0, 2)]}
ABSENT = 7


def decode(type_name: str, field: int, bits: int) -> float:
    signed = field - (field >> (bits - 1) << bits)
    if type_name.startswith("UNORM"):
        return field / ((1 << bits) - 1)
    if type_name.startswith("SNORM"):
        return max(signed / ((1 << (bits - 1)) - 1), -1)
    if type_name.endswith("FLOAT"):
        return float(struct.unpack("<e" if bits == 16 else "<f", field.to_bytes(bits // 8, "little"))[0])
    return signed if type_name.startswith("SIGNED") else field


def to_linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


class Image:
    """The first mipmap level of one."""

    def __init__(self, kind: str, address: int):
        self.kind = kind
        self.format, width, height, depth, row_pitch, slice_pitch, self.start = VIEW.unpack(
            gdb.selected_inferior().read_memory(address, VIEW.size))
        self.order, self.type = ORDERS[self.format & 31], TYPES[self.format >> 5 & 31]
        self.texel_bytes = self.format >> 15 & 31
        # The size and the pitch for each of its coordinates.
        self.axes = [(width, self.texel_bytes)] + [(height, row_pitch)] * ("1d" not in kind)
        self.axes += [(depth, slice_pitch)] * ("3d" in kind or "array" in kind)

    def texel(self, place: Sequence[int]) -> gdb.Value:
        """As read_imagef, read_imagei or read_imageui gives it."""
        address = self.start + sum(at * pitch for at, (_, pitch) in zip(place, self.axes))
        stored = int.from_bytes(gdb.selected_inferior().read_memory(address, self.texel_bytes).tobytes(), "little")
        colour: list[float] = [0, 0, 0, 1]
        for component in range(4):
            slot, bits = self.format >> (29 - 3 * component) & 7, 8 << (self.format >> 13 & 3)
            if slot != ABSENT:
                first, bits = PACKED[self.type][component] if self.type in PACKED else (slot * bits, bits)
                value = decode(self.type, stored >> first & (1 << bits) - 1, bits)
                colour[component] = to_linear(value) if self.order.startswith("s") and component < 3 else value
        code, name = {"SIGNED": ("i", "int"), "UNSIGNED": ("I", "unsigned int")}.get(
            self.type.partition("_")[0], ("f", "float"))
        return gdb.Value(struct.pack(f"4{code}", *colour), gdb.lookup_type(name).vector(3))

    def to_string(self) -> str:
        return f"{self.kind}_t of {' by '.join(str(size) for size, _ in self.axes)}, CL_{self.order}, CL_{self.type}"

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        for reverse in itertools.product(*(range(size) for size, _ in reversed(self.axes))):
            yield f"({', '.join(map(str, reverse[::-1]))})", self.texel(reverse[::-1])


def image_of(value: gdb.Value) -> Image | None:
    """Clang describes an image as a pointer to a struct that has no members."""
    kind = value.type.strip_typedefs()
    name = kind.target().strip_typedefs().tag if kind.code == gdb.TYPE_CODE_PTR else None
    found = re.fullmatch(r"opencl_(image\w+)_(ro|wo|rw)_t", name or "")
    try:
        return Image(found[1], int(value)) if found else None
    except (gdb.error, IndexError):
        return None  # It has not been set yet.


class Texel(gdb.Function):
    """Read one texel of an image.

Usage: $texel(IMAGE, X [, Y [, Z]])"""

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        image = image_of(arguments[0]) if arguments else None
        if image is None:
            raise gdb.GdbError("The first argument must be an image.")
        place = [int(at) for at in arguments[1:]]
        if len(place) != len(image.axes) or not all(0 <= at < size for at, (size, _) in zip(place, image.axes)):
            raise gdb.GdbError(f"The {image.to_string()} has no texel ({', '.join(map(str, place))}).")
        return image.texel(place)


def install() -> None:
    gdb.pretty_printers.append(image_of)
    Texel("texel")
