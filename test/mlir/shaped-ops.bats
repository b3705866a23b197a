# The linalg, tensor, memref, bufferization and ml_program dialects, held against MLIR's own.
load ../helpers/common
load ../helpers/shaped-errors

# Both what ir-fmt makes of FILE, and what it makes of FILE's generic form, are FILE to MLIR.
assert_same_module() {
    "$MLIR_OPT" "$1" >expected.mlir
    ir-fmt "$1" | "$MLIR_OPT" | diff -u expected.mlir -
    "$MLIR_OPT" --mlir-print-op-generic "$1" | ir-fmt | "$MLIR_OPT" | diff -u expected.mlir -
}

# A dead op in its body makes ir-fmt write a named op as a generic, with our loops and maps.
assert_same_loops() {
    "$MLIR_OPT" --mlir-print-op-generic "$1" |
        sed 's/"linalg.yield"/%dead = arith.constant 0 : i8 &/' | ir-fmt >ours.mlir
    grep -q linalg.generic ours.mlir
    run ! grep -E 'linalg\.(matmul|conv|transpose|broadcast|contract|elementwise)' ours.mlir
    "$MLIR_OPT" --linalg-generalize-named-ops --cse "$1" >expected.mlir
    "$MLIR_OPT" --linalg-generalize-named-ops --cse ours.mlir | diff -u expected.mlir -
}

named_ops() {
    awk -v input="$1" -v output="$2" -v attrs="${3-}" -f "$root/test/helpers/named-ops.awk" \
        "$root/share/linalg/ops.txt"
}

@test "every row gives the same module" {
    for dialect in linalg tensor memref; do
        assert_same_module "$data/$dialect-ops.mlir"
    done
}

@test "every named op has MLIR's body, for each kind of conversion" {
    for types in "f32 f32" "i32 i32" "i1 i1" "i8 i32" "i64 i16" "f16 f32" "f64 bf16" "i8 f32" "f32 i8"; do
        for attrs in "" "{cast = #linalg.type_fn<cast_unsigned>}"; do
            named_ops "${types% *}" "${types#* }" "$attrs" >named.mlir
            # A body that differs from ours would come back as a linalg.generic.
            assert_same_module named.mlir
        done
    done
}

@test "every named op has MLIR's loops and maps" {
    for element in f32 i32; do
        named_ops $element $element >named.mlir
        assert_same_loops named.mlir
    done
}

@test "transposes, broadcasts and ops with their own maps have MLIR's loops and maps" {
    # MLIR's generalization drops tags.
    sed -E 's/( attrs =)? \{ir.tag = "[a-z]*"\}//' "$data/linalg-ops.mlir" >untagged.mlir
    assert_same_loops untagged.mlir
}

@test "every kind of linalg.elementwise has MLIR's body" {
    for element in f32 i32; do
        named_ops $element $element | grep -B1 -A2 --no-group-separator -E \
            "linalg\.($(awk '$3 ~ /^\*/ && $1 != "copy" { print $1 }' "$root/share/linalg/ops.txt" | paste -sd'|')) " |
            sed -E 's/linalg\.(max|min) /linalg.\1_signed /; s/linalg\.(\w+) /linalg.elementwise kind=#linalg.elementwise_kind<\1> /' >kinds.mlir
        grep -q 'kind<add>' kinds.mlir
        assert_same_module kinds.mlir
    done
}

mlir_refuses() {
    ! "$MLIR_OPT" wrong.mlir >/dev/null 2>&1
}

@test "MLIR refuses the wrong ops too" {
    each_wrong_op mlir_refuses
}
