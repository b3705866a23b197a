"""Ops that give the rarer rows of ir-vectorize something to do."""

from programs import Program, Value, add_convolution, add_elementwise, add_padding


def table_index(p: Program, dim: int, lines: list[str], sizes: list[int]) -> int:
    """Defines %at{dim}, and returns the size that it needs."""
    loop = p.choices.below(len(sizes))
    size = max(sizes[loop], 1)
    text, needed = p.choices.pick(
        [
            ("2", 3),
            ("d0", size),
            ("d0 * 2 + 1", 2 * size),
            (f"{size - 1} - d0", size),
            ("d0 mod 3", 3),
        ]
    )
    lines.append(f"%i{dim} = linalg.index {loop} : index")
    lines.append(f"%at{dim} = affine.apply affine_map<(d0) -> ({text})>(%i{dim})")
    return needed


def add_lookup(p: Program) -> None:
    sizes = p.sizes(1 + p.choices.below(2))
    lines: list[str] = []
    dims = range(1 + p.choices.below(2))
    table = p.operand([table_index(p, dim, lines, sizes) for dim in dims], p.element)
    read = "tensor.extract" if p.kind == "tensor" else "memref.load"
    lines.append(f"%x = {read} {table.name}[{', '.join(f'%at{d}' for d in dims)}] : {table.type()}")
    loops = ", ".join(f"d{loop}" for loop in range(len(sizes)))
    kinds = ", ".join('"parallel"' for _ in sizes)
    maps = f"indexing_maps = [affine_map<({loops}) -> ({loops})>]"
    body = "\n    ".join([f" {{\n  ^bb0(%o: {p.element}):", *lines])
    region = f"{body}\n    linalg.yield %x : {p.element}\n  }}"
    head = f"linalg.generic {{{maps}, iterator_types = [{kinds}]}}"
    p.values += p.structured(head, "", [p.init(sizes, p.element, False)], region)


def stage(p: Program, part: Value, width: int) -> tuple[str, str, str, str]:
    """A buffer of `width`, and a view of its start as long as `part`, each with its type."""
    whole, size = f"memref<{width}x{p.element}>", part.shape[0]
    buffer = p.emit(f"memref.alloca() : {whole}")
    start = f"memref<{size}x{p.element}, strided<[1]>>"
    view = p.emit(f"memref.subview {buffer}[0] [{size}] [1] : {whole} to {start}")
    return buffer, whole, view, start


def add_staging(p: Program) -> None:
    """Copies in and out of buffers round a read and a write."""
    if p.kind != "memref":
        return
    width = p.choices.pick([4, 8, 9])
    source, target = (p.argument([1 + p.choices.below(width)], p.element) for _ in range(2))
    zero, vector = p.emit("arith.constant 0 : index"), f"vector<{width}x{p.element}>"
    seven = p.emit("arith.constant 7 : i8")
    convert = "arith.sitofp" if p.element.startswith("f") else "arith.extsi"
    fill = seven if p.element == "i8" else p.emit(f"{convert} {seven} : i8 to {p.element}")
    buffer, whole, name, kind = stage(p, source, width)
    p.lines.append(f"linalg.fill ins({fill} : {p.element}) outs({buffer} : {whole})")
    p.lines.append(f"memref.copy {source.name}, {name} : {source.type()} to {kind}")
    read = p.emit(f"vector.transfer_read {buffer}[{zero}], {fill} : {whole}, {vector}")
    buffer, whole, name, kind = stage(p, target, width)
    p.lines.append(f"vector.transfer_write {read}, {buffer}[{zero}] : {vector}, {whole}")
    p.lines.append(f"memref.copy {name}, {target.name} : {kind} to {target.type()}")
    p.values.append(target)


def provoke_vectorizing(p: Program, words: list[str]) -> None:
    """`words` are those of the ir-vectorize commands."""
    steps = {
        "conv": [add_convolution],
        "extract": [add_lookup],
        "pad": [add_padding],
        "--padding": [add_padding, add_elementwise],
        "copy": [add_staging],
        "forward": [add_staging],
    }
    for word in dict.fromkeys(words):
        for step in steps.get(word, []):
            step(p)
