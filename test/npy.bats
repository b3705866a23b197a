# .npy files against NumPy itself. run.bats has the checks that need no Python.
load helpers/common

@test "what NumPy writes is read, and NumPy reads what is written" {
    require_numpy
    "$python" "$root/test/helpers/npy_round_trip.py"
}

@test "an array of the wrong shape or type is named in NumPy's words" {
    require_numpy
    "$python" - <<'END'
import numpy as np
for name, array in dict(
    doubles=np.ones((2, 3)), turned=np.ones((3, 2), "f4"), scalar=np.float32(1),
    complex=np.ones((2, 3), "c8"), truths=np.ones((2, 3), bool), words=np.full((2, 3), "word"),
    records=np.ones((2, 3), [("shape", "f4")]), objects=np.full((2, 3), None),
).items():
    np.save(name, array)
np.savez("archive", np.ones((2, 3), "f4"))
END
    echo 'func.func @f(%x: tensor<2x3xf32>) -> tensor<2x3xf32> { return %x : tensor<2x3xf32> }' >f.mlir
    while read -r file message; do
        fails_with 1 "cannot read '$file': $message" ir-run f.mlir --input "$file"
    done <<'END'
doubles.npy the elements are float64 ('<f8'), but argument 0 (%x) is tensor<2x3xf32>; convert them to float32
turned.npy the shape is 3x2, but argument 0 (%x) is tensor<2x3xf32>
scalar.npy the shape is that of a scalar
complex.npy the elements are complex64
truths.npy the elements are bool
words.npy the elements are '<U4'
records.npy the elements are 'records'
objects.npy the elements are '|O'
archive.npz not a .npy file
END
}
