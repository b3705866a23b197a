"""Prints a contraction: 'ik,kj->ij' ELEMENT SUM_ELEMENT SIZE..., sized in alphabetical order."""

import re
import sys

spec, element, total, *sizes = sys.argv[1:]
a, b, c = re.split(",|->", spec)
size = dict(zip(sorted(set(a + b)), sizes, strict=True))
loops = ", ".join(sorted(size, key=lambda loop: (loop not in c, loop)))
maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(dims)})>" for dims in (a, b, c))
lhs, rhs, out = (
    f"tensor<{''.join(size[dim] + 'x' for dim in dims)}{scalar}>"
    for dims, scalar in ((a, element), (b, element), (c, total))
)
print(f"""func.func @kernel(%a: {lhs}, %b: {rhs}, %c: {out}) -> {out} {{
  %r = linalg.contract indexing_maps = [{maps}]
    ins(%a, %b : {lhs}, {rhs}) outs(%c : {out}) -> {out}
  return %r : {out}
}}""")
