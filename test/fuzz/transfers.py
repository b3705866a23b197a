"""A nest of loops that reads and writes small, often overlapping places of one buffer."""

from choices import Choices

ROWS, COLUMNS, LANES = 3, 8, 4
VECTOR = f"vector<{LANES}xi32>"


class TransferNest:
    def __init__(self, choices: Choices, kind: str) -> None:
        self.choices, self.kind = choices, kind
        self.type = f"{kind}<{ROWS}x{COLUMNS}xi32>"
        self.lines: list[str] = []
        self.count = 0

    def name(self) -> str:
        self.count += 1
        return f"%n{self.count}"

    def emit(self, text: str) -> str:
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def place(self, indices: list[str]) -> tuple[str, str]:
        """The indices, and what follows the operands: a mask, and whether it is in bounds."""
        row = self.choices.pick(["%k0", "%k0", "%k1", "%k2", *indices[-1:]])
        column = self.choices.pick([0, 0, 0, 4, 2, 6])
        mask = ", %mask" if self.choices.chance(10) else ""
        return f"[{row}, %k{column}]", mask + (" {in_bounds = [true]}" if column < 6 else "")

    def update(self, buffer: str, total: str, indices: list[str]) -> tuple[str, str]:
        at, tail = self.place(indices)
        read = self.emit(f"vector.transfer_read {buffer}{at}, %pad{tail} : {self.type}, {VECTOR}")
        turned = self.emit(f"vector.shuffle {read}, {total} [3, 4, 1, 2] : {VECTOR}, {VECTOR}")
        total = self.emit(f"arith.subi {turned}, {total} : {VECTOR}")
        if self.choices.chance(30):
            return buffer, total
        at, tail = self.place(indices) if self.choices.chance(15) else (at, tail)
        write = f"vector.transfer_write {total}, {buffer}{at}{tail} : {VECTOR}, {self.type}"
        if self.kind == "tensor":
            return self.emit(write), total
        self.lines.append(write)
        return buffer, total

    def loop(self, buffer: str, total: str, indices: list[str]) -> tuple[str, str]:
        index, wide, carried, whole, result = (self.name() for _ in range(5))
        trips = self.choices.pick(["%k3", "%k2", "%unknown", "%k1"])
        spreads, is_carried = self.choices.chance(25), self.kind == "tensor"
        pair, types = f"vector<2x{LANES}xi32>", f", {self.type}" * is_carried
        start = self.emit(f"vector.broadcast {total} : {VECTOR} to {pair}")
        self.lines.append(
            f"{result}{f', {whole}' * is_carried} = scf.for {index} = %k0 to {trips} step %k1 "
            f"iter_args({wide} = {start}{f', {carried} = {buffer}' * is_carried}) "
            f"-> ({pair}{types}) {{"
        )
        inner = carried if is_carried else buffer
        total = self.emit(f"vector.extract {wide}[1] : {VECTOR} from {pair}")
        for _ in range(1 + self.choices.below(3)):
            step = self.loop if len(indices) < 2 and self.choices.chance(25) else self.update
            inner, total = step(inner, total, [*indices, index])
        wide = self.emit(
            f"vector.broadcast {total} : {VECTOR} to {pair}"
            if spreads
            else f"vector.insert {total}, {wide}[1] : {VECTOR} into {pair}"
        )
        self.lines += [f"scf.yield {wide}{f', {inner}' * is_carried} : {pair}{types}", "}"]
        total = self.emit(f"vector.extract {result}[1] : {VECTOR} from {pair}")
        return whole if is_carried else buffer, total

    def build(self, buffer: str) -> str:
        """Fills `lines`, and returns the buffer as it is afterwards."""
        load = "tensor.extract" if self.kind == "tensor" else "memref.load"
        self.lines += [
            *[f"%k{n} = arith.constant {n} : index" for n in range(7)],
            "%pad = arith.constant 5 : i32",
            f"%start = arith.constant dense<[1, 2, 3, 4]> : {VECTOR}",
            f"%mask = vector.create_mask %k3 : vector<{LANES}xi1>",
            f"%corner = {load} {buffer}[%k0, %k0] : {self.type}",
            "%any = arith.index_castui %corner : i32 to index",
            "%unknown = arith.remui %any, %k3 : index",
        ]
        buffer, total = self.loop(buffer, "%start", [])
        return self.update(buffer, total, [])[0]
