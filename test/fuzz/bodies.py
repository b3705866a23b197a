"""Random scalar bodies for linalg.generic."""

from choices import Choices

Scalar = tuple[str, str]  # a value's name and its type


def is_float(element: str) -> bool:
    return not element.startswith("i")


def width(element: str) -> int:
    return int(element.lstrip("bfi"))


class Body:
    def __init__(self, choices: Choices, is_exact: bool) -> None:
        """Unless `is_exact`, rounding may differ, so nothing may jump on a float's last bit."""
        self.choices, self.is_exact = choices, is_exact
        self.lines: list[str] = []

    def emit(self, text: str) -> str:
        self.lines.append(f"%t{len(self.lines)} = {text}")
        return f"%t{len(self.lines) - 1}"

    def constant(self, number: int, element: str) -> str:
        return self.emit(f"arith.constant {number}{'.0' if is_float(element) else ''} : {element}")

    def cast(self, scalar: Scalar, to: str) -> str:
        name, element = scalar
        if element == to:
            return name
        if element == "index":
            return self.cast((self.emit(f"arith.index_cast {name} : index to i32"), "i32"), to)
        grows = width(to) > width(element)
        if is_float(element) and is_float(to):
            op = "extf" if grows else "truncf"
        elif is_float(element) or is_float(to):
            op = "sitofp" if is_float(to) else "fptosi"
        else:
            op = self.choices.pick(["extsi", "extui"]) if grows else "trunci"
        return self.emit(f"arith.{op} {name} : {element} to {to}")

    def binary(self, a: str, b: str, element: str) -> str:
        if is_float(element):
            op = self.choices.pick(["mulf", "addf", "subf", "maximumf", "minnumf", "select"])
            compare = "arith.cmpf olt"
        else:
            op = self.choices.pick(["muli", "addi", "subi", "xori", "maxsi", "divui", "select"])
            compare = "arith.cmpi slt"
        if op == "divui":
            b = self.emit(f"arith.maxui {b}, {self.constant(1, element)} : {element}")
        if op != "select":
            return self.emit(f"arith.{op} {a}, {b} : {element}")
        less = self.emit(f"{compare}, {a}, {b} : {element}")
        other = self.constant(3, element) if self.is_exact or not is_float(element) else b
        return self.emit(f"arith.select {less}, {a}, {other} : {element}")

    def expression(self, scalars: list[Scalar], element: str) -> str:
        values = [self.cast(scalar, element) for scalar in scalars]
        value = values[0] if values else self.constant(2, element)
        for other in values[1:]:
            value = self.binary(value, other, element)
        if self.choices.chance(25):
            value = self.binary(value, self.constant(self.choices.below(4), element), element)
        if is_float(element) and not self.is_exact and self.choices.chance(15):
            # Each starts with a bounded function, so that none magnifies an earlier rounding.
            chain = self.choices.pick(["tanh", "erf", "tanh exp", "erf cos", "tanh exp log1p"])
            for op in chain.split():
                value = self.emit(f"math.{op} {value} : {element}")
        return value

    def combine(self, total: str, term: str, element: str) -> str:
        """Mostly a combiner that may be reordered, but also ones that may not."""
        floats, integers = ["addf", "addf", "maximumf", "subf"], ["addi", "addi", "maxsi", "muli"]
        op = self.choices.pick(floats if is_float(element) else [*integers, "xori", "subi"])
        a, b = (term, total) if self.choices.chance(30) else (total, term)
        return self.emit(f"arith.{op} {a}, {b} : {element}")

    def argmax(self, best: Scalar, place: Scalar, term: str, loop: int) -> list[str]:
        compare = "arith.cmpf ogt" if is_float(best[1]) else "arith.cmpi sgt"
        wins = self.emit(f"{compare}, {term}, {best[0]} : {best[1]}")
        here = self.cast((self.emit(f"linalg.index {loop} : index"), "index"), place[1])
        return [
            self.emit(f"arith.select {wins}, {term}, {best[0]} : {best[1]}"),
            self.emit(f"arith.select {wins}, {here}, {place[0]} : {place[1]}"),
        ]
