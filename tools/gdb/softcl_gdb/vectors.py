"""Lets `print` take the components of a vector by their names, as in v.x, v.xy and v.s3.

gdb knows those in its mode for OpenCL C, but there gdb 13 inverts the result of &&. So kernels are described as C, and
`print` is replaced by a command that rewrites the components before gdb reads the expression.
"""

# gdb's module exists only inside gdb.
# mypy: allow-subclassing-any, disable-error-code="import"

from __future__ import annotations

import re

import gdb

# A string or a character, or else the name after a dot.
SELECTOR = re.compile(r'"(?:\\.|[^"\\])*"|'
                      r"'(?:\\.|[^'\\])*'|\.\s*([xyzw]+|[rgba]+|[sS][0-9a-fA-F]+|lo|hi|even|odd)\b")


def operand_start(text: str) -> int:
    """Where the postfix expression starts that the text ends with."""
    depth = 0
    for end in range(len(text), 0, -1):
        character = text[end - 1]
        depth += (character in ")]") - (character in "([")
        is_part = character.isalnum() or character in "_$.([" or "->" in text[max(end - 2, 0):end + 1]
        if depth < 0 or (depth == 0 and not is_part):
            return end
    return 0


def width_of(operand: str) -> int:
    """The number of its components, or 0 if it is no vector."""
    try:
        # ptype has no effects, but it cannot tell what a function of gdb's gives.
        is_ours = operand.startswith(("$_softcl_pick(", "$texel("))
        kind = str(gdb.parse_and_eval(operand).type) if is_ours else gdb.execute(f"ptype {operand}", to_string=True)
    except gdb.error:
        return 0
    found = re.search(r"vector_size\((\d+)\)\)\)( &)?$", kind)
    return int(found[1]) if found else 0


def indices_of(selector: str, width: int) -> list[int]:
    # The halves of a vector of three are those of a vector of four.
    whole = list(range(width + (width == 3)))
    halves = {"lo": whole[:len(whole) // 2], "hi": whole[len(whole) // 2:], "even": whole[::2], "odd": whole[1::2]}
    if selector in halves:
        return halves[selector]
    if selector[0] in "sS":
        indices = [int(digit, 16) for digit in selector[1:]]
    else:
        indices = ["xyzwrgba".index(letter) % 4 for letter in selector]
    if max(indices) >= width:
        raise gdb.GdbError(f"A vector of {width} has no component .{selector}.")
    return indices


def rewrite(expression: str) -> str:
    done, end = "", 0
    for found in SELECTOR.finditer(expression):
        done, end = done + expression[end:found.start()], found.end()
        start = operand_start(done)
        width = width_of(done[start:]) if found[1] else 0
        indices = indices_of(found[1], width) if width else []
        if len(indices) > 1:
            done = f"{done[:start]}$_softcl_pick({done[start:]}, {', '.join(map(str, indices))})"
        else:
            done += f"[{indices[0]}]" if indices else found[0]
    return done + expression[end:]


class Pick(gdb.Function):
    """Makes a vector of some of another's components."""

    def invoke(self, vector: gdb.Value, *indices: gdb.Value) -> gdb.Value:
        element = vector.type.strip_typedefs().target()
        byte = gdb.selected_inferior().architecture().integer_type(8, False)
        stored = vector.cast(byte.vector(vector.type.sizeof - 1))
        picked = bytes(int(stored[int(index) * element.sizeof + i]) for index in indices for i in range(element.sizeof))
        return gdb.Value(picked, element.vector(len(indices) - 1))


class Print(gdb.Command):
    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            # Under this name, gdb's own command is still there.
            gdb.execute(f"call {rewrite(argument)}", from_tty)
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def install() -> None:
    Pick("_softcl_pick")
    own_help = gdb.execute("help print", to_string=True).removeprefix("print, inspect, p\n")
    Print.__doc__ = own_help + "\nA vector's components can be named as in OpenCL C: v.x, v.xy, v.s3, v.lo."
    Print("print", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
