"""Random kernels whose results do not depend on the order of their work-items, each with a launch."""

import math
from dataclasses import dataclass, replace
from random import Random

from expressions import BITS, INPUTS, SCALARS, TABLES, VECTORS, Expressions, Index, Scope, element, width

SLOTS = 8  # Words of each output that belong to one work-item.
LOCK, GUARDED, NEVER_SET = 64, 65, 66  # Among the counters.
COUNTERS = 67
STRIP_BYTES = 96
INPUT_PARAMETERS = ", ".join(f"global const {kind} *{name}" for kind, name in INPUTS.items())
INPUT_ARGUMENTS = ", ".join(INPUTS.values())
PRELUDE = """\
typedef struct { uchar tag; uint count; float weights[3]; } record;
int mirror(int i, int last) { while (i < 0 || i > last) i = i < 0 ? -i : 2 * last - i; return i; }
/* NaNs may differ in their payloads. */
uint __attribute__((overloadable)) bits(double x) { return isnan(x) ? 7 : as_uint2(x).x ^ as_uint2(x).y; }
uint __attribute__((overloadable)) bits(float x) { return isnan(x) ? 7 : as_uint(x); }
uint __attribute__((overloadable)) bits(ulong x) { return x ^ x >> 32; }
"""
PRELUDE += "".join(f"constant {kind} {name}[{length}] = "
                   f"{{{', '.join(str(i * i * 77 % 251) for i in range(length))}}};\n"
                   for kind, name, length in TABLES)


@dataclass
class Case:
    source: str
    options: str
    offset: list
    global_size: list
    local_size: list
    scalars: list

    @property
    def items(self):
        return math.prod(self.global_size)


@dataclass(frozen=True)
class Place:
    """What a statement may do where it stands."""

    depth: int
    together: bool  # The whole group gets here, so there may be a barrier.
    jumps: tuple = ()
    in_kernel: bool = True


def digest(kind, text):
    parts = [f"{text}.s{i}" for i in range(width(kind))] if width(kind) > 1 else [text]
    return " + 3 * ".join(f"bits({'(ulong)' if element(kind) in BITS else ''}{part})" for part in parts)


class Writer(Expressions):
    def __init__(self, seed):
        super().__init__(Random(seed))
        self.count = 0
        self.sees_groups = self.random.random() < 0.6
        self.returns_early = self.random.random() < 0.25
        dimensions = self.pick(1, 1, 2, 2, 3)
        rows = self.pick(1, 2, 3, 4, 7, 8, 8, 16, 16, 20, 32, 37, 64) if dimensions > 1 else self.pick(
            1, 3, 8, 16, 17, 32, 50, 64, 64, 128, 131)
        self.local = [rows, self.pick(1, 2, 3, 4, 8) if rows < 32 else self.pick(1, 2, 4), self.pick(1, 2)][:dimensions]
        self.sizes = [size * self.pick(1, 2, 3) for size in self.local]
        while math.prod(self.sizes) > 500:
            self.sizes[max(range(dimensions), key=lambda d: self.sizes[d] > self.local[d])] = 0
            self.sizes = [size or self.local[d] for d, size in enumerate(self.sizes)]
            if self.sizes == self.local:
                break
        if self.random.random() < 0.25:
            self.sizes = [size - self.random.randrange(local) for size, local in zip(self.sizes, self.local)]
        self.sub_group = self.pick(0, 0, 0, 8, 16, 16, 32, 64) * self.sees_groups
        if self.sees_groups and self.random.random() < 0.12:  # Columns, which the driver joins.
            self.local, self.sub_group = [1, self.pick(2, 5, 8), self.pick(1, 2)], 0
            self.sizes = [self.pick(9, 16, 21, 32), self.local[1] * self.pick(1, 2) - self.pick(0, 0, 1), self.local[2]]
        elif self.sees_groups and self.random.random() < 0.1:  # And single work-items, if there are enough of them.
            self.local, self.sizes, self.sub_group = [1], [self.pick(35, 64, 131, 256, 500)], 0
        self.record_type = self.pick("uint", "float", "float", "uchar", "short"), self.pick(2, 3, 4, 4)
        self.items, self.group = math.prod(self.sizes), math.prod(self.local)

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def call(self, scope, function):
        """Its arguments differ in shape from call to call, and its pointers in what they point to."""
        _, name, parameters = function
        index = self.index(scope, 1)
        at = index.text if max(-index.low, index.high) <= 512 else f"{index.text} % 64"
        words = self.pick("table", "table", "table", "spare", f"{self.condition(scope, 0)} ? table : spare")
        own = self.pick("planes + me", f"rows + me * {SLOTS}", "pairs + 2 * (uint)me")
        in_kernel = any(index.text == "g0" for index in scope.indices)
        values = ", ".join(self.value(scope, parameter, 1) for parameter in parameters)
        return (f"{name}({INPUT_ARGUMENTS}, {at}, {words}, &sum, records[{self.pick(0, 1, 'sum % 3')}], "
                f"{self.condition(scope, 0)}, {own if in_kernel else 'own'}, {values})")

    def assignment(self, scope):
        if scope.functions and self.random.random() < 0.2:
            function = self.random.choice(scope.functions)
            kind, call = function[0], self.call(scope, function)
            if kind == "record":
                return f"records[2] = {call}; sum += records[2].count + records[2].tag;"
            if kind == "bool":
                return f"sum += 1 + {call};"
            return f"{call};" if kind == "void" else f"{{ {kind} got = {call}; sum += {digest(kind, 'got')}; }}"
        if scope.arrays and self.random.random() < 0.25:
            kind, target = self.array_element(scope)
            return f"{target} = {self.value(scope, kind)};"
        kind, target = self.random.choice(scope.variables)
        callable_ = [function for function in scope.functions if function[0] == kind]
        if callable_ and self.random.random() < 0.7:
            return f"{target} = {self.call(scope, self.random.choice(callable_))};"
        if width(kind) > 1 and self.random.random() < 0.3:
            return f"{target}.s{self.random.randrange(width(kind))} = {self.value(scope, element(kind))};"
        return f"{target} = {self.value(scope, kind)}; sum = sum * 31 + {digest(kind, target)};"

    def store(self, scope):
        slot = self.pick(self.random.randrange(SLOTS), f"(uint){self.index(scope, 1).text} % {SLOTS}")
        word, count, total = self.value(scope, "uint"), self.pick(2, 3, 4), self.items
        return self.pick(
            f"planes[{slot} * {total} + me] += {word};",
            f"planes[{slot} * {total} + me] = {word};",
            f"rows[me * {SLOTS} + {slot}] ^= {word};",
            f"vstore{count}(convert_uint{count}({self.value(scope, 'uint4')}.s{'0123'[:count]}), 0, "
            f"rows + me * {SLOTS});",
            f"((global uint4 *)rows)[2 * me + 1] += {self.value(scope, 'uint4')};",
            f"pairs[2 * me] = {word}; pairs[2 * me + 1] += sum;",
            f"pairs[{2 * total} + {total - 1} - me] += {word};",
            f"vstore3({self.value(scope, 'uint3')}, me, pairs + {3 * total});",
            f"small[me] += {word};",
            f"vstore3({self.value(scope, 'uchar3')}, {total - 1} - me, small + {8 * total});",
            f"{{ uint at = (uint)(3 * me) - (uint)n0 - 2; global uchar *to = small + {11 * total}; "
            f"to[at + n0 + 2] = {word}; to[at + n0 + 3] = sum; to[at + n0 + 4] ^= 5; }}",
            f"vstore3({self.value(scope, 'uchar4')}.xyz, me, small + {total});",
            f"vstore4({self.value(scope, 'uchar4')}, me, small + {4 * total});",
            f"sum += atomic_add(&planes[me], {word});",
            f"atomic_add(&counters[{self.pick(0, f'{word} % 16')}], {self.value(scope, 'uint', 1)});",
            f"atomic_{self.pick('max(&counters[16', 'xor(&counters[32', 'or(&counters[48')}"
            f" + (uint){self.index(scope, 1).text} % 16], {word});",
            f"atomic_{self.pick('add', 'sub')}(&counters[(me + {self.pick(0, 3)}) / {self.pick(4, 7, 32)} % 16], "
            f"{word});",
            "for (uint seen = 0, found; (found = atomic_cmpxchg(counters + 1, seen, seen + sum)) != seen;) "
            "seen = found;"
            if self.random.random() < 0.1 else f"records[{self.pick(0, 1, 'me & 1')}] = records[sum % 3];")

    def records(self, scope):
        """Vectors whose components flow side by side from loads to a store, so that they may stay packed."""
        base, count = self.record_type
        kind, source, name = f"{base}{count}", INPUTS[base], self.name("r")

        def load(shift=""):
            at = f"{self.pick('me', 'me', '(999 - me)', self.address(scope))}{shift}"
            return self.pick(f"vload{count}({at}, {source})", f"((global const {kind} *){source})[{at}]")

        def step(shift=""):
            scalar = self.pick(f"({base})n1", f"({base})(sum % 9)", f"({base})3")
            mixed = f"({kind})({', '.join([self.pick(scalar, f'({base})n0', f'({base})1') for _ in range(count)])})"
            return self.pick(f"{name} = {name} * {self.pick(scalar, mixed)} + {load(shift)};",
                             f"{name} = {self.pick('min', 'max')}({name}, {load(shift)});",
                             f"{name} = {name} > {mixed} ? {name} - {mixed} : {load(shift)};",
                             f"{name} += {load(shift)}.s{'0123'[:count][::self.pick(1, -1)]};",
                             f"{name}.s{self.random.randrange(count)} = {scalar};",
                             f"sum += bits({'(ulong)' * (base in BITS)}{name}.s{self.random.randrange(count)});")

        steps = "".join(self.pick(step(), step(), f"if ({self.condition(scope, 1)}) {step()}",
                                  f"for (int k = 0; k < {self.pick('n0', 'me % 3')}; k++) {step(' + k')}")
                        for _ in range(self.pick(1, 2, 4)))
        store = f"vstore{count}({name}, me, (global {base} *)(small + {16 * self.items}));"
        return f"{{ {kind} {name} = {load()}; {steps} {self.pick(store, store, f'sum += {digest(kind, name)};')} }}"

    def waiting(self, scope):
        """A loop that waits for other work-items, or one that only might."""
        word, lock = self.value(scope, "uint", 1), f"(volatile global uint *)counters + {LOCK}"
        choices = [f"for (uint i = {word} % 700; i > 0 && !((volatile global uint *)counters)[{NEVER_SET}]; i--) "
                   "sum += i;"]
        # The work-items of a sub-group that works together cannot wait for each other.
        if not self.sub_group:
            take = self.pick(f"atomic_cmpxchg({lock}, 0, 1)", f"atomic_xchg({lock}, 1)",
                             f"*({lock}) || atomic_cmpxchg({lock}, 0, 1)")
            choices += [f"{{ uint term = {word}; while ({take}) {{}} counters[{GUARDED}] += term; "
                        f"atomic_xchg({lock}, 0); }}"] * 2
        return self.random.choice(choices)

    def first_items(self, scope):
        """Steps between barriers in which the first work-items of each row act, and perhaps some others."""
        wait, step = "barrier(CLK_LOCAL_MEM_FENCE);", self.name("step")

        def act():
            place = self.pick("get_local_id(0)", "(int)get_local_id(0)", "(uint)get_local_id(0)")
            place = place.replace("local", self.pick("local", "local", "global"))
            place = place.replace("0", str(int(self.local[0] == 1)))
            bound = self.pick(step, step, f"{step} - 3", 0, 9, "n1", "(int)get_local_id(1) * 8", "agreed[me]")
            test = self.pick(*(f"{place} {relation} {bound}" for relation in ("<", "<", "<=", "==", ">")),
                             f"{bound} > {place}", f"!({place} >= {bound})")
            test = self.pick(test, test, test, f"{test} && n0 != 3", f"sum % 5 && {test}", f"{test} || n0 == 3")
            work = self.pick(*[f"own[slot] += cells[members - 1 - slot] + {step};"] * 4, "sum += own[slot]++;")
            return f"if ({test}) {work} " + self.pick("", "", "", "", "else own[slot] ^= 5;", f"else {{ {act()} }}"
                                                      if self.random.random() < 0.3 else "")

        return (f"{{ int {step} = {self.pick('n1', 32)}; {wait} for (; {step} > 0; {step} /= 2) {{ {act()} "
                f"{self.pick('', act())} {wait} }} {act()} {wait} sum += own[slot]; }}")

    def exchange(self, scope):
        wait, kind = "barrier(CLK_LOCAL_MEM_FENCE);", self.pick("int", "uint", "long", "float")
        word, other = self.value(scope, "uint"), f"(uint){self.index(scope).text} % members"
        choices = [wait,
                   f"cells[slot] = {word}; {wait} sum += cells[{other}]; {wait}",
                   f"if ({self.condition(scope)}) scratch[slot] += {word}; {wait} sum ^= scratch[{other}]; {wait}",
                   f"atomic_add(&cells[{other}], {word}); {wait} sum += cells[slot]; {wait}"]
        if not self.returns_early:
            choices += [self.first_items(scope)] * 2
            collective = self.pick("reduce", "scan_inclusive", "scan_exclusive") + self.pick("_add", "_min", "_max")
            operand = f"({kind})({word} % 1000)" + " / -7.0f" * (kind == "float")
            middle = ", ".join(f"get_local_size({d}) / 2" for d in range(len(self.local)))
            choices += [f"sum += {digest(kind, f'work_group_{collective}({operand})')};",
                        f"sum += work_group_broadcast({word}, {middle});",
                        f"sum += work_group_{self.pick('any', 'all')}({self.condition(scope)}) != 0;"]
        if not self.sub_group and not self.returns_early:
            turn = "(volatile local uint *)own"
            choices += [f"{wait} if (slot == 0) own[0] = members - 1; {wait} while (*({turn}) != slot) {{}} "
                        f"sum += cells[0]; cells[0] = sum; atomic_dec({turn}); {wait}"]
        if self.sub_group and not self.returns_early:
            lane, first = f"{word} % get_sub_group_size()", "slot - get_sub_group_local_id()"
            choices += [f"sum += sub_group_shuffle(sum, {lane});",
                        f"sum += sub_group_broadcast({word}, get_sub_group_size() / 2);",
                        f"sum += {digest(kind, f'sub_group_{collective}({operand})')};",
                        f"own[slot] = sum; sub_group_barrier(CLK_LOCAL_MEM_FENCE); "
                        f"sum += own[{first} + {lane}]; {wait}"]
        return self.random.choice(choices)

    def cooperation(self, scope):
        """For whichever work-items of a sub-group get here."""
        kind = self.pick("uchar", "uint", "ulong", "float", "double")
        operation = self.pick("add", "mul", "min", "max", *(["xor", "and"] if kind in BITS else []))
        operand = f"({kind})({self.value(scope, 'uint', 1)} % 1000)"
        return "sum = sum * 5 + " + self.pick(
            digest(kind, f"sub_group_non_uniform_{self.pick('reduce', 'scan_inclusive', 'scan_exclusive')}"
                         f"_{operation}({operand})"),
            digest(kind, f"sub_group_clustered_reduce_{operation}({operand}, {self.pick(1, 2, 8)})"),
            digest(kind, f"sub_group_broadcast_first({operand})"),
            f"bits(as_ulong(sub_group_ballot({self.condition(scope)}).xy))",
            f"sub_group_elect() + sub_group_non_uniform_all_equal({self.index(scope, 1).text})",
            "get_sub_group_id() * 64 + get_sub_group_local_id()") + ";"

    def generic_access(self, scope):
        places = ["planes + me", f"table + (uint){self.index(scope, 1).text} % 6", "&records[1].count", "variable + me"]
        a, b, c = (f"(uint *)({self.random.choice(places + ['own + slot'] * 2 * self.sees_groups)})" for _ in range(3))
        return (f"{{ uint *p = {self.condition(scope, 1)} ? {a} : {self.condition(scope, 1)} ? {b} : {c};\n"
                f"sum += (*p += {self.value(scope, 'uint', 1)})"
                f"{self.pick('', ' + !to_local(p) + 2 * !to_global(p)')}; }}")

    def row_walk(self, scope):
        """A short loop along a stretch of memory that is the work-item's own."""
        kind = self.random.choice(list(INPUTS))
        count = self.pick(1, 1, 2, 4)
        vector = kind + (str(count) if count > 1 else "")
        room = STRIP_BYTES // count // (BITS.get(kind, 32) // 8)
        trips, mix = self.pick(room, room - 1, f"min(n1, {room})"), self.pick("+=", "= sum * 3 +")
        source = f"({INPUTS[kind]} + {self.pick('me % 64 * 130', 'me * 24', self.address(scope))})"
        strip = f"((global {kind} *)(strips + me * {STRIP_BYTES // 8}))"

        def at(row):
            return f"{row}[i]" if count == 1 else f"vload{count}(i, {row})"

        def each(body):
            return f"for (int i = 0; i < {trips}; i++) {{ {body} }}"

        def total(row):
            return each(f"{vector} x = {at(row)}; sum {mix} {digest(vector, 'x')};")

        made = self.pick(at(source), f"({vector})(sum % 100 + i)", f"{at(strip)} / ({vector})2")
        fill = each(f"{strip}[i] = {made};" if count == 1 else f"vstore{count}({made}, i, {strip});")
        return total(source) if kind == "float" or self.random.random() < 0.4 else fill + total(strip)

    def sums_in_memory(self, scope):
        """A loop that adds to the work-item's own words on some trips, and may reach them in other ways too."""
        counter, inner = self.name("i"), scope.inner()
        inner.indices.append(Index(counter, 0, 40))
        places = [f"rows[me * {SLOTS} + {slot}]" for slot in range(3)] + ["planes[me]", "small[me]"]
        places += ["own[slot]"] * self.sees_groups

        def update():
            place = self.random.choice(places)
            return self.pick(*[f"{place} += {self.value(inner, 'uint', 1)};"] * 8, f"sum += {place};",
                             f"{place} = sum;", f"rows[me * {SLOTS} + {counter} % {SLOTS}]++;",
                             f"((global uchar *)rows)[me * {4 * SLOTS} + 1]++;")

        def guarded():
            updates = " ".join(update() for _ in range(self.pick(1, 2, 3)))
            test = self.condition(self.pick(scope, inner), 1)
            return self.pick(*[f"if ({test}) {{ {updates} }}"] * 3, updates, f"if ({test}) {{ {updates} break; }}")

        body = "\n".join(guarded() for _ in range(self.pick(1, 1, 2)))
        return f"for (int {counter} = 0; {counter} < {self.pick('n1', 37, 'me % 7')}; {counter}++) {{\n{body}\n}}"

    def ordered_loop(self, scope):
        """A long loop whose trips are independent but for a few last steps, which must keep their order."""
        counter, state, inner = self.name("i"), self.name("state"), scope.inner()
        inner.indices += [Index(counter, 0, 70)] * 3
        inner.variables.append(("uint", state))
        inner.arrays = []
        kind = self.pick("float", "float", "float3", "double", "uint", "uchar")
        term = self.pick(self.value(inner, kind), f"({kind})(1 / (1 + exp(reals[{counter}] + (float)({state} % 3))))")
        order = f"sum = sum * 3 + {digest(kind, 'term')};"
        last = self.pick(order, f"{order} records[{counter} % 3].weights[1] += 0.5f;",
                         f"{order} rows[me * {SLOTS} + ({counter} & 3)] = sum;",
                         f"if (sum & 1) table[{counter} % 6] ^= {digest(kind, 'term')};")
        read = self.pick("", "", f"term += ({kind})(records[{counter} % 3].count % 99);",
                         f"term += ({kind})(rows[me * {SLOTS} + ({counter} + 1 & 3)] % 99);",
                         f"term += ({kind})(table[({counter} + 1) % 6] % 99);",
                         f"term += ({kind})records[({counter} + 1) % 3].weights[1] != term;" * (kind == "uint"))
        body = f"{kind} term = {term}; {read} {last}"
        if self.random.random() < 0.6:
            body = f"if ({self.pick(self.condition(inner), f'reals[{counter} * 3] > 1')}) {{ {body} }}"
        advance = self.pick("", "", f", {state} >>= 1", f", {state} = {state} * 69069 + 1", f", {state} += 7")
        bound = self.pick(32, 64, 33, "n1", "n1 + 30", "(int)(me % 70)")
        header = self.pick(*[f"int {counter} = 0; {counter} < {bound}; {counter}++"] * 2,
                           f"int {counter} = {bound}; {counter} > 0; {counter} -= {self.pick(1, 2)}")
        return f"{{ uint {state} = sum;\nfor ({header}{advance}) {{ {body} }}\nsum += {state}; }}"

    def loop(self, scope, place):
        counter, inner = self.name("i"), scope.inner()
        together = place.together and self.random.random() < 0.6
        bound = self.index(scope, 1, scope.uniforms if together or self.random.random() < 0.3 else None)
        inner.indices.append(Index(counter, 0, 5))
        if together:
            inner.uniforms.append(inner.indices[-1])
        jumps = ("break;", "continue;", *(jump for jump in place.jumps if jump.startswith(("return", "goto"))))
        body = self.block(inner, replace(place, depth=place.depth - 1, together=together,
                                         jumps=() if together else jumps))
        if together and self.random.random() < 0.3:
            body = f"{{ if ({self.uniform_condition(inner)}) {self.pick('break', 'continue')}; {body} }}"
        limit = f"(int)(abs({bound.text}) % 5)"
        # Nothing says where work-items meet in a loop that has two ways in.
        if not together and not self.sub_group and self.random.random() < 0.15:
            label, step = self.name("middle"), self.assignment(scope)
            return (f"{{ int {counter} = 0; if ({self.condition(scope)}) goto {label};\n"
                    f"do {{ {step} {label}: {body} }} while ({counter}++ < {limit}); }}")
        return f"for (int {counter} = 0; {counter} < {limit}; {counter}++) {body}"

    def state_machine(self, scope, place):
        """Cycles with several entries, one inside another. gotos.py has those with barriers and sub-group calls."""
        labels, fuel = [self.name("state") for _ in range(self.pick(3, 4, 5))], self.name("fuel")
        inside = replace(place, depth=0, together=False, in_kernel=place.in_kernel and not self.sub_group)

        def jump():
            return f"if ({fuel}-- > 0 && ({self.condition(scope)})) goto {self.random.choice(labels)};"

        states = "".join(f"{label}: {self.block(scope, inside, 1)}\n{jump()}\n" for label in labels)
        return f"{{ int {fuel} = 9;\n{jump()}\n{jump()}\n{states}}}"

    def branch(self, scope, place):
        together = place.together and self.random.random() < 0.4
        inside = replace(place, depth=place.depth - 1, together=together)
        roll = self.random.random()
        if roll < 0.15:
            chooser = self.index(scope, 1, scope.uniforms if together else None)
            cases = "".join(f"case {n}: {self.block(scope, inside)} {self.pick('break;', 'break;', '')}\n"
                            for n in range(3))
            return f"switch ({chooser.text} & 3) {{\n{cases}}}"
        if roll < 0.25 and not together:
            label = self.name("past")
            return f"{self.block(scope, replace(inside, jumps=(*place.jumps, f'goto {label};')))} {label}: ;"
        condition = self.uniform_condition(scope) if together else self.condition(scope)
        other = f" else {self.block(scope, inside)}" if roll < 0.6 else ""
        return f"if ({condition}) {self.block(scope, inside)}{other}"

    def statement(self, scope, place):
        if self.sub_group and place.in_kernel and self.random.random() < 0.15:
            return self.cooperation(scope)
        roll = self.random.random()
        if roll < 0.02 and place.depth:
            return self.state_machine(scope, place)
        if roll < 0.15 and place.depth:
            return self.loop(scope, place)
        if roll < 0.35 and place.depth:
            return self.branch(scope, place)
        if roll < 0.47 and place.jumps:
            return f"if ({self.condition(scope)}) {{ {self.assignment(scope)} {self.random.choice(place.jumps)} }}"
        if roll < 0.55 and place.together:
            return self.exchange(scope)
        if roll < 0.7 and place.in_kernel:
            return self.store(scope) if self.random.random() < 0.85 else self.generic_access(scope)
        if 0.7 <= roll < 0.73 and place.in_kernel:
            return self.row_walk(scope)
        if 0.73 <= roll < 0.745 and place.in_kernel:
            return self.waiting(scope)
        if 0.745 <= roll < 0.775 and place.in_kernel:
            return self.sums_in_memory(scope)
        if 0.775 <= roll < 0.8 and place.in_kernel:
            return self.ordered_loop(scope)
        if 0.83 <= roll < 0.88 and place.in_kernel:
            return self.records(scope)
        if roll < 0.83:
            walker = self.random.choice(scope.indices)
            return f"walk = {self.pick(walker.text, 'min(walk + 1, 500)', 'max(walk - 3, 0)')};"
        return self.assignment(scope)

    def block(self, scope, place, length=None):
        statements = [self.statement(scope, place) for _ in range(length or self.pick(1, 1, 2, 3))]
        return "{\n" + "\n".join(statements) + "\n}"

    def declarations(self, scope, count):
        text = f"int walk = {scope.indices[0].text};\n"
        scope.indices.append(Index("walk", -512, 512))
        for _ in range(count):
            kind, name = self.random.choice(self.pick(SCALARS, SCALARS, VECTORS)), self.name("v")
            text += f"{kind} {name} = {self.value(scope, kind, 1)};\n"
            scope.variables.append((kind, name))
        return text

    def function(self, functions):
        result, name = self.pick("uint", "float", "uint4", "record", "void", "bool"), self.name("f")
        parameters = [self.random.choice(SCALARS + VECTORS) for _ in range(self.pick(1, 2))]
        scope = Scope([(kind, f"p{i}") for i, kind in enumerate(parameters)], [Index("at", -512, 512)],
                      [Index("2", 2, 2)], [("uint", "table[{}]", 6)], list(functions))
        if self.random.random() < 0.5:
            scope.indices.append(Index("(int)(get_global_id(0) - get_global_offset(0))", 0, self.sizes[0] - 1))
        if self.sees_groups:
            scope.indices.append(Index("(int)get_local_id(0)", 0, self.local[0] - 1))
        start = ("uint sum = *total + given.count++, spare[6] = {3, at};\nrecord records[3] = {given, {at, sum}};\n"
                 + self.declarations(scope, 2))
        returned = ({"record": "records[sum & 1]", "void": "(void)0", "bool": "flag != (sum & 1)"}.get(result)
                    or self.value(scope, result, 1))
        leave = f"return *own += sum + spare[1], *total = sum, {returned};"
        body = self.block(scope, Place(2, False, (leave,), in_kernel=False), 3)
        functions.append((result, name, parameters))
        listed = ", ".join(f"{kind} p{i}" for i, kind in enumerate(parameters))
        attribute = self.pick("", *["__attribute__((noinline)) "] * 3)
        return (f"{attribute}{result} {name}({INPUT_PARAMETERS}, int at, uint *table, uint *total, record given, "
                f"bool flag, global uint *own, {listed})\n{{\n{start}{body}\n{leave}\n}}\n")

    def ids(self, scope):
        text, linear = "", "0"
        for d, size in reversed(list(enumerate(self.sizes))):
            text += f"int g{d} = get_global_id({d}) - get_global_offset({d});\n"
            linear = f"({linear}) * {self.pick(size, f'(int)get_global_size({d})')} + g{d}"
            scope.indices.append(Index(f"g{d}", 0, size - 1))
        text += f"{self.pick('int', 'uint', 'size_t')} me = {linear};\n"
        scope.indices += [Index("g0", 0, self.sizes[0] - 1), Index("(int)me", 0, self.items - 1)]
        # A group agrees on this although no compiler can tell.
        scope.uniforms += [Index("n0", 0, 9), Index("n1", 0, 40), Index("3", 3, 3), Index("agreed[me]", 0, 9)]
        if self.sees_groups:
            text += (f"local uint cells[{self.group}], own[{self.group}];\nint slot = get_local_linear_id();\n"
                     "uint members = get_local_size(0) * get_local_size(1) * get_local_size(2);\n"
                     "cells[slot] = scratch[slot] = own[slot] = slot;\nbarrier(CLK_LOCAL_MEM_FENCE);\n")
            scope.indices += [Index("slot", 0, self.group - 1), Index("(int)get_local_id(0)", 0, self.local[0] - 1)]
            scope.uniforms.append(Index("(int)get_group_id(0)", 0, (self.sizes[0] - 1) // self.local[0]))
        scope.indices += scope.uniforms[:2]
        return text

    def case(self):
        scope = Scope()
        functions = "".join(self.function(scope.functions) for _ in range(self.pick(0, 0, 1, 2, 3)))
        text = self.ids(scope)
        if self.returns_early:
            text += f"if ({self.pick(f'me >= {self.items * 3 // 4}', self.condition(scope))}) return;\n"
        text += ("uint sum = 0, table[6] = {1, 2, me}, spare[6] = {me};\n"
                 "record records[3] = {{1, me}, {2, n0, {0.5f}}};\n"
                 f"short wide[40] = {{0}};\n{self.declarations(scope, self.pick(2, 3, 5))}")
        arrays = [("uint", "table[{}]", 6), ("uint", "records[{}].count", 3), ("uchar", "records[{}].tag", 3),
                  ("float", "records[1].weights[{}]", 3), ("short", "wide[{}]", 40)]
        scope.arrays = self.random.sample(arrays, self.pick(0, 1, 2))
        finish = f"planes[me + {(SLOTS - 1) * self.items}] += sum;"
        jumps = () if self.sees_groups else (f"return (void)({finish[:-1]});",)
        text += self.block(scope, Place(3, self.sees_groups, jumps), self.pick(3, 5, 8))
        for kind, pattern, length in scope.arrays:
            text += f"\nfor (int i = 0; i < {length}; i++) sum = sum * 7 + {digest(kind, pattern.format('i'))};"
        text += "".join(f"\nsum = sum * 7 + {digest(kind, name)};" for kind, name in scope.variables)
        outputs = ("global uint *planes, global uint *rows, global uint *pairs, global uchar *small, "
                   "global uint *counters")
        start = f"global uint variable[{self.items}];\n" * ("variable" in text)
        start += f"global ulong strips[{self.items * STRIP_BYTES // 8}];\n" * ("strips" in text)
        start += f"__attribute__((intel_reqd_sub_group_size({self.sub_group}))) " * bool(self.sub_group)
        source = (f"{PRELUDE}{functions}{start}kernel void k({outputs}, {INPUT_PARAMETERS}, global const int *agreed, "
                  f"int n0, int n1{', local uint *scratch' if self.sees_groups else ''})\n{{\n{text}\n{finish}\n}}\n")
        offset = [self.pick(0, 0, 5, 1000, (1 << 31) - 3 if self.random.random() < 0.2 else 0) for _ in self.sizes]
        options = "-w -cl-std=CL3.0" + self.pick("", "", "", " -cl-mad-enable", " -cl-opt-disable")
        return Case(source, options, offset, self.sizes, self.local,
                    [self.random.randrange(10), self.random.randrange(41)])
