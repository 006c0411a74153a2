"""Random expressions of OpenCL C that are defined for every input."""

from dataclasses import dataclass, field

INPUT_WORDS = 1 << 14
BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64, "ulong": 64}
REALS = ["float", "double"]
SCALARS = [*BITS, "int", "uint", "uint", "float", "float", "double"]
VECTORS = ["uchar2", "uchar3", "uchar4", "short2", "short3",
           "int2", "uint3", "uint4", "ulong2", "float2", "float3", "float4", "float8", "double2"]
INPUTS = {"uchar": "bytes", "short": "shorts", "uint": "words", "ulong": "longs", "float": "reals"}
TABLES = [("uchar", "byte_table", 253), ("short", "short_table", 21), ("uint", "word_table", 200),
          ("float", "real_table", 9)]  # Constants: a type, a name and a length.


def element(kind):
    return kind.rstrip("0123456789")


def width(kind):
    return int(kind[len(element(kind)):] or 1)


def suffix(kind):
    return kind[len(element(kind)):]


@dataclass
class Index:
    """An integer expression that stays between two bounds, and so needs no mask to be an address."""

    text: str
    low: int
    high: int


@dataclass
class Scope:
    variables: list = field(default_factory=list)  # (type, an lvalue)
    indices: list = field(default_factory=list)
    uniforms: list = field(default_factory=list)  # The indices that a whole group agrees on.
    arrays: list = field(default_factory=list)  # (element type, a pattern for an element, length)
    functions: list = field(default_factory=list)  # (result type, name, parameter types)

    def inner(self):
        return Scope(*(list(part) for part in vars(self).values()))


class Expressions:
    def __init__(self, random):
        self.random = random

    def pick(self, *choices):
        return self.random.choice(choices)

    def index(self, scope, depth=2, pool=None):
        pool = pool or scope.indices
        if depth == 0 or self.random.random() < 0.25:
            return self.random.choice(pool)
        a, b = self.index(scope, depth - 1, pool), self.index(scope, depth - 1, self.pick(pool, scope.uniforms))
        n, most = self.pick(1, 2, 3, 4, 5, 8, 16, 17, 64), max(-a.low, a.high, -b.low, b.high)
        ones = (1 << most.bit_length()) - 1
        choices = [
            Index(f"({a.text} + {b.text})", a.low + b.low, a.high + b.high),
            Index(f"({a.text} - {b.text})", a.low - b.high, a.high - b.low),
            Index(f"((int)(words[(uint){a.text} / {self.pick(4, 16, 32, 64)} % 64] & 31) + {b.text})",
                  b.low, b.high + 31) if pool is not scope.uniforms else a,
            Index(f"({a.text} - {n})", a.low - n, a.high - n),
            Index(f"({a.text} * {n})", a.low * n, a.high * n),
            Index(f"({n} - {a.text})", n - a.high, n - a.low),
            Index(f"({a.text} / {n})", -most, most),
            Index(f"({a.text} >> {n % 6})", -most, most),
            Index(f"({a.text} % (1 + (int)abs({b.text})))", -most, most),
            Index(f"({a.text} / (1 + (int)abs({b.text})))", -most, most),
            Index(f"({a.text} & {n * 4 - 1})", 0, n * 4 - 1),
            Index(f"({a.text} & -{n})", a.low - 2 * n, a.high + 2 * n),
            Index(f"({a.text} {self.pick('^', '|', '&')} {b.text})", -ones - 1, ones),
            Index(f"{self.pick('min', 'max')}({a.text}, {b.text})", -most, most),
            Index(f"clamp({a.text}, {n % 3}, {n * 4})", 0, n * 4),
            Index(f"({a.text} {self.pick('<', '==', '>')} {n} ? {b.text} : {a.text})", -most, most),
            Index(f"min((int)abs({a.text} - {n}), {n * 9} - {a.text})", min(0, n * 9 - a.high), most + n),
            Index(f"({a.text} < {n} ? {2 * n} - {a.text} : {a.text})", -most, most + 2 * n),
            Index(f"mirror({a.text}, {n * 5})", 0, n * 5),
            Index(f"(int)({a.text} * {self.pick(0.3, 0.75, 1.5)}f)", -2 * most, 2 * most),
            Index(f"({a.text} / {n + 18} * 40 + {a.text} % {n + 18})", -3 * most, 3 * most),
            Index(f"((int)((ulong){a.text} + {n} * get_work_dim() / 16 * (1UL << 32)) + {n})", a.low + n, a.high + n),
            Index(f"(int)(uchar)({a.text} + {n * 15})", 0, 255),
            Index(f"(int)(char)({a.text} + {n * 7})", -128, 127),
            Index(f"(int)((uint){a.text} + {n}u)", a.low + n, a.high + n),
        ]
        return self.random.choice([c for c in choices if max(-c.low, c.high) < INPUT_WORDS // 32] or [a])

    def address(self, scope):
        """An index that is valid for any input, even with sixteen elements for each."""
        at = self.index(scope, 3)
        cast = self.pick("", "", "(uint)", "(size_t)", "(long)")
        return f"({cast}{at.text} + {-min(at.low, 0)})"

    def load(self, scope, kind):
        source = self.random.choice(list(INPUTS)) if element(kind) not in INPUTS else element(kind)
        pointer, at = INPUTS[source], self.address(scope)
        if self.random.random() < 0.15:
            at = f"({self.value(scope, 'uint', 1)} % 512)"
        if width(kind) == 1:
            return self.convert(f"{pointer}[{self.pick(1, 1, 1, 2, 3)} * {at}]", source, kind)
        loaded = self.pick(f"vload{width(kind)}({at}, {pointer})",
                           f"((global const {source}{width(kind)} *){pointer})[{at}]")
        return self.convert(loaded, source + suffix(kind), kind)

    def convert(self, text, source, kind):
        if source == kind:
            return text
        saturate = element(kind) in BITS and (element(source) in REALS or self.random.random() < 0.2)
        return f"convert_{kind}{'_sat' if saturate else ''}({text})"

    def leaf(self, scope, kind):
        roll = self.random.random()
        same = [name for other, name in scope.variables if other == kind]
        if same and roll < 0.5:
            return self.random.choice(same)
        if roll < 0.65:
            return self.load(scope, kind)
        if width(kind) > 1:
            return f"({kind})({', '.join(self.leaf(scope, element(kind)) for _ in range(self.pick(1, width(kind))))})"
        if roll < 0.69:
            source, table, length = self.random.choice(TABLES)
            at = self.pick(self.index(scope, 1).text, self.load(scope, "uint"))
            start = self.random.randrange(length - 7)
            at = self.pick(f"(uint){at} % {length}", f"{start} + ({at} & 7)", f"{start} + ((uint){at} >> 29)")
            return self.convert(f"{table}[{at}]", source, kind)
        if roll < 0.75:
            return f"({kind}){self.index(scope).text}"
        if roll < 0.85 and scope.arrays:
            source, text = self.array_element(scope)
            return self.convert(text, source, kind)
        if roll < 0.93 and scope.variables:
            source, name = self.random.choice(scope.variables)
            component = f".s{self.random.randrange(width(source))}" if width(source) > 1 else ""
            return self.convert(name + component, element(source), kind)
        return f"({kind}){self.random.randrange(-9, 100) if kind in BITS else self.pick('0.5f', '-3.25f', '1e-3f')}"

    def array_element(self, scope):
        kind, pattern, length = self.random.choice(scope.arrays)
        at = self.pick(self.index(scope, 1).text, self.index(scope, 1, scope.uniforms).text,
                       str(self.random.randrange(length)))
        return kind, pattern.format(f"(uint){at} % {length}")

    def integer(self, scope, kind, depth):
        a, b = self.value(scope, kind, depth - 1), self.value(scope, kind, depth - 1)
        # Unsigned arithmetic, at least as wide as int, cannot overflow.
        safe = ("ulong" if BITS[element(kind)] == 64 else "uint") + suffix(kind)
        wrapped = f"(convert_{safe}({a}) {self.pick(*'++--*^|&')} convert_{safe}({b}))"
        return self.pick(
            f"convert_{kind}{wrapped}", f"convert_{kind}{wrapped}", f"convert_{kind}{wrapped}",
            f"({kind})({a} {self.pick('/', '%')} ({kind})({b} & ({kind})63 | ({kind})1))",
            # The last term is 0. It keeps Clang from folding a division by zero, which would leave it undefined.
            f"({kind})({a} {self.pick('/', '%')} ({kind})({self.index(scope, 1, scope.uniforms).text} "
            f"{self.pick('- 3', '* 40503', '+ 1')} + (int)get_work_dim() / 4))",
            f"({kind})({a} >> ({kind})({b} & ({kind})7))",
            f"{self.pick('min', 'max', 'rotate', 'add_sat', 'sub_sat', 'mul_hi', 'hadd')}({a}, {b})",
            f"{self.pick('clz', 'popcount')}({a})",
            self.reinterpreted(scope, kind, depth) or a)

    def reinterpreted(self, scope, kind, depth):
        pairs = [("uint", "uchar4"), ("int", "short2"), ("long", "int2"), ("uint4", "ulong2"), ("uchar4", "short2")]
        others = [a if b == kind else b for a, b in pairs if kind in (a, b)]
        return others and f"as_{kind}({self.value(scope, self.random.choice(others), depth - 1)})"

    def real(self, scope, kind, depth):
        a, b, c = (self.value(scope, kind, depth - 1) for _ in range(3))
        function = self.pick("sin", "cos", "exp", "log", "tanh", "atan", "cbrt", "sqrt", "rsqrt", "floor", "fabs",
                             "log2", "log1p")
        return self.pick(f"({a} {self.pick(*'+-*/')} {b})", f"({a} {self.pick(*'+-*')} {b})", f"({a} * {b} + {c})",
                         f"fma({a}, {b}, {c})", f"{self.pick('pow', 'fmod')}({a}, {b})" if width(kind) < 4 else a,
                         f"({a} < {b} ? {a} : {c})",
                         f"{function}({a})" if width(kind) < 3 else f"(-{a})")

    def value(self, scope, kind, depth=2):
        roll = self.random.random()
        if depth <= 0 or roll < 0.2:
            return self.leaf(scope, kind)
        if roll < 0.3:
            a, b = self.value(scope, kind, depth - 1), self.value(scope, kind, depth - 1)
            return f"({kind})({self.condition(scope, depth - 1)} ? {a} : {b})"
        if roll < 0.36 and width(kind) > 1:
            picks = "".join(str(self.random.randrange(width(kind))) for _ in range(width(kind)))
            return f"({self.value(scope, kind, depth - 1)}).s{picks}"
        return self.integer(scope, kind, depth) if element(kind) in BITS else self.real(scope, kind, depth)

    def uniform_condition(self, scope):
        return f"({self.index(scope, 1, scope.uniforms).text} % {self.pick(2, 3)} {self.pick('==', '!=')} 0)"

    def condition(self, scope, depth=2):
        roll = self.random.random()
        if roll < 0.2:
            return self.uniform_condition(scope)
        if roll < 0.5:
            return f"({self.index(scope, 1).text} {self.pick('<', '>', '==', '!=')} {self.index(scope, 1).text})"
        if roll < 0.65 and depth > 0:
            return f"({self.condition(scope, depth - 1)} {self.pick('&&', '||')} {self.condition(scope, depth - 1)})"
        if roll < 0.7:
            return f"{self.pick('any', 'all')}({self.leaf(scope, 'uint4')} > {self.leaf(scope, 'uint4')})"
        if roll < 0.8:
            return f"({self.leaf(scope, 'float')} < {self.leaf(scope, 'float')})"
        return f"({self.value(scope, 'uint', depth - 1)} % {self.pick(2, 3, 7, 40)} {self.pick('==', '!=')} 0)"
