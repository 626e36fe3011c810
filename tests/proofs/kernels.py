"""Seeded random kernels that index by ids, loops and guards. Some are safe and many are not."""
from random import Random

IDS = ("get_global_id(0)", "get_global_id(0)", "get_local_id(0)", "get_local_id(0)",
       "get_group_id(0)", "get_global_id(1)", "get_local_id(1)")
SIZES = ("n", "m", "get_local_size(0)", "get_global_size(0)", "get_num_groups(0)")
TYPES = ("int", "int", "uint", "uint", "long", "ulong", "uchar", "short")
HUGE = ("0x40000000", "0x7fffffff", "0x80000000u", "0xffffffffu", "65536")
BARRIERS = ("CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
            "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.ids = self.random.sample(IDS, 2)
        self.names: list[str] = []
        self.count = 0

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def size(self) -> str:
        return self.pick(*SIZES, "1", "2", "3", "4", "8", "16", "64")

    def atom(self) -> str:
        return self.pick(*self.ids, *self.names[-3:], *self.names[-1:])

    def index(self, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.3:
            return self.atom()
        a, b, size = self.index(depth - 1), self.index(depth - 1), self.size()
        return "(" + self.pick(
            f"{a} * {size} + {b}", f"{a} * {size} + {b}", f"{a} + {size}", f"{a} + {size}",
            f"{a} - {size}", f"{size} - 1 - {a}", f"{a} / {size}", f"{a} % {size}",
            f"{a} & ({size} - 1)", f"{a} ^ {self.pick(size, self.atom())}", f"{a} >> 1",
            f"{a} << 1 | 1", f"{a} & ~3", f"2 * {a} - {a} % {size}", f"{a} * {self.pick(*HUGE)}",
            f"min((int){a}, (int){size})", f"max((uint){a}, (uint){size})", f"abs((int){a})",
            f"({self.pick(*TYPES)}){a}", f"{self.test()} ? {a} : {b}", f"in[{a}]",
            f"{a} / {size} * m + {a} % {size}", "atomic_inc(count)") + ")"

    def test(self) -> str:
        a, size = self.pick(self.atom(), self.atom(), self.index(1), "n"), self.size()
        return "(" + self.pick(f"{a} < {size}", f"{a} < {size}", f"{a} >= {size}", f"{a} == 0",
                               f"{a} != {size}", f"{a} < {self.atom()}", f"{a} % {size} == 0",
                               "in[0] > 3", "tile[0] > 3") + ")"

    def access(self) -> str:
        array = self.pick("out", "out", "tile", "tile", "scratch")
        place = self.index()
        step = self.pick(self.size(), self.atom())
        return self.pick(f"{array}[{place}] = sum++;", f"{array}[{place}] += sum++;",
                         f"{array}[{place}] += {array}[{place} + {step}];",
                         f"sum += {array}[{place}];", f"atomic_inc(&{array}[{place}]);",
                         f"vstore2((int2)(sum++), {place}, {array});")

    def fresh_name(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def loop(self, depth: int) -> str:
        name, kind, size = self.fresh_name(), self.pick(*TYPES[:6]), self.size()
        head = self.pick(f"0; {name} < {size}; {name}++", f"0; {name} <= {size}; {name} += 3",
                         f"{self.atom()}; {name} < n; {name} += {self.size()}",
                         f"{size}; {name} > 0; {name} >>= 1", f"{size}; {name} > 0; {name}--",
                         f"1; {name} < {size}; {name} *= 2")
        self.names.append(name)
        body = self.block(depth - 1, self.pick("", "", f"if {self.test()} break;",
                                               f"if {self.test()} continue;"))
        self.names.pop()
        return f"for ({kind} {name} = {head}) {body}"

    def statement(self, depth: int) -> str:
        kind = self.pick("access", "access", "barrier", "barrier", "name",
                         *(("if", "if", "loop", "loop", "return") if depth else ()))
        if kind == "name":
            value, name = self.index(), self.fresh_name()
            text = f"{self.pick(*TYPES)} {name} = {value};"
            if self.random.random() < 0.3:
                text += f" if {self.test()} {name} = {self.index(1)};"
            self.names.append(name)
            return text
        if kind == "if":
            return f"if {self.test()} {self.block(depth - 1)}" + \
                self.pick("", f" else {self.block(depth - 1)}")
        if kind == "loop":
            return self.loop(depth)
        return {"access": self.access(), "barrier": f"barrier({self.pick(*BARRIERS)});",
                "return": f"if {self.test()} return;"}[kind]

    def block(self, depth: int, extra: str = "") -> str:
        known = len(self.names)
        statements = [self.statement(depth) for _ in range(self.random.randrange(1, 4))]
        statements.insert(self.random.randrange(len(statements) + 1), extra)
        del self.names[known:]
        return "{\n" + "\n".join(filter(None, statements)) + "\n}"


def random_kernel(seed: int) -> str:
    writer = Writer(seed)
    return (f"kernel void k(global int *out, global const int *in, global int *count,\n"
            f"              local int *scratch, int n, {writer.pick('int', 'uint')} m) {{\n"
            f"local int tile[64];\nint sum = {writer.ids[0]} * 977 + {writer.ids[1]};\n"
            f"{writer.block(2, writer.access())}\n}}\n")
