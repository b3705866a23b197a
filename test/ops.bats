# The arith, math, index, ub, vector and affine ops, and the spellings of earlier MLIR releases.
load helpers/common

# Writes program.mlir, which prints a line for each row of arithmetic.txt, and `expected`.
# With "call", the operands are function arguments, which nothing can fold.
arithmetic_program() {
    awk -F ' [|] ' -v how="$1" '
        /^#/ { next }
        {
            count = split($2, values, ", ")
            constants = parameters = names = types = ""
            for (i = 1; i <= count; i++) {
                name = "%" substr("abc", i, 1)
                type = split(values[i], halves, " : ") == 2 ? halves[2] : "i1"
                comma = i > 1 ? ", " : ""
                constants = constants name " = arith.constant " values[i] "\n"
                parameters = parameters comma name ": " type
                names = names comma name
                types = types comma type
            }
            if (how != "call")
                parameters = names = types = ""
            print "func.func private @row" NR "(" parameters ") {"
            print (how == "call" ? "" : constants) ($1 ~ /_extended|sincos/ ? "%s, %r" : "%r") " = " $1
            print "vector.print %r : " $3 "\nreturn\n}"
            calls = calls "scf.execute_region {\n" constants
            calls = calls "func.call @row" NR "(" names ") : (" types ") -> ()\nscf.yield\n}\n"
            print $4 >"expected"
        }
        END { print "func.func @main() {\n" calls "return\n}" }
    ' "$data/ops/arithmetic.txt" >program.mlir
    [ -s expected ]
}

# A filter simplifies the functions that it changes, so each gets an unused op to tile.
simplified() {
    ir-fmt "$1" | awk '
        $1 == "return" {
            print "%unused = tensor.empty() : tensor<2xf32>"
            print "linalg.copy ins(%unused : tensor<2xf32>) outs(%unused : tensor<2xf32>) -> tensor<2xf32>"
        }
        { print }
    ' | ir-tile --target scalar --sizes 1
}

# A function whose second line is the op.
function_with() {
    echo 'func.func @f(%x: f32, %n: i32, %i: index, %v: vector<4xf32>, %k: vector<4xi1>,' \
        '%w: vector<3x4xf32>, %m: memref<?x?xf32>, %sparse: memref<8xf32, strided<[2]>>) {'
    printf '%s\nreturn\n}\n' "$1"
}

@test "every op is printed, and reads back to the same text" {
    for name in scalar vector affine; do
        ir-fmt "$data/ops/$name.mlir" >"$name.mlir"
        ir-fmt "$name.mlir" | diff -u "$name.mlir" -
    done
    sed '1d; $d; s/^  //' scalar.mlir | diff -uB "$data/ops/scalar.mlir" -
    sed -nE 's/^OP\([A-Z_]+, "([a-z_.]+)".*/\1/p' "$root"/lib/dialect/{vector,affine}/ops.def >names
    [ -s names ]
    while read -r op; do
        grep -qwF "$op" vector.mlir affine.mlir
    done <names
}

@test "an op that breaks a rule is refused at its line, with the rule" {
    while IFS='|' read -r op message; do
        run -1 --separate-stderr ir-fmt <<<"$(function_with "$op")"
        [ -z "$output" ]
        grep ':2:.* error: ' <<<"$stderr" | grep -qF "${message# }" || {
            echo "$stderr"
            false
        }
    done < <(grep -v '^#' "$data/ops/errors.txt")
}

@test "arithmetic at its edges gives the stated values when interpreted" {
    arithmetic_program call
    ir-run program.mlir | diff -u expected -
}

@test "arithmetic at its edges gives the same values in C" {
    arithmetic_program call
    ir-run --native program.mlir | diff -u expected -
}

@test "arithmetic at its edges folds to the same values" {
    arithmetic_program inline
    simplified program.mlir >folded.mlir
    ir-run folded.mlir | diff -u expected -
    # Ops with two results stay, and so does the one whose result is NaN.
    grep -E '= (arith|math|index)\.' folded.mlir | grep -vE 'constant|_extended|sincos' >left
    [ "$(grep -o 'arith\.[a-z]*' left)" = arith.minimumf ]
}

@test "a division by zero is not folded, and stops the interpreter" {
    cat >zero.mlir <<'END'
func.func @main() {
  %zero = arith.constant 0 : i32
  %r = arith.remui %zero, %zero : i32
  vector.print %r : i32
  return
}
END
    simplified zero.mlir >folded.mlir
    grep -q arith.remui folded.mlir
    run -1 --separate-stderr ir-run zero.mlir
    [[ $stderr == zero.mlir:3:* ]]
}

@test "identities and moves of vector elements fold away, and the results stay" {
    simplified "$data/ops/folds.mlir" >folded.mlir
    diff -u "$data/ops/folds.folded.mlir" folded.mlir
    assert_same_results "$data/ops/folds.mlir" folded.mlir
}

@test "old spellings are read as their present forms" {
    ir-fmt "$data/ops/legacy.mlir" | diff -u "$data/ops/legacy.present.mlir" -
}

@test "an old expand_shape is refused where its sizes are not all known" {
    run -1 --separate-stderr ir-fmt <<<"$(function_with \
        'memref.expand_shape %m [[0], [1, 2]] : memref<?x?xf32> into memref<?x?x2xf32>')"
    [[ $stderr == *:2:*output_shape* ]]
}

@test "arith takes no signed or unsigned integer types" {
    fails_with 1 ui8 ir-fmt <<<'func.func @f(%a: ui8) { %r = arith.addi %a, %a : ui8 return }'
    fails_with 1 si8 ir-fmt <<<'func.func @f(%a: si8) { %r = arith.extsi %a : si8 to i32 return }'
}
