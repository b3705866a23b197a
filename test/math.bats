#!/usr/bin/env bats
# The inline math functions of ir-math(7).
load helpers/common

# apply NAME TYPE OP...: a function of %x, %y and the constants below, which returns each OP's result.
apply() {
    local op i=0 results='' types='' integers=${2%x*}xi32\>
    echo "func.func @$1(%x: $2, %y: $2) -> ($(yes "$2" | head -n $(($# - 2)) | paste -sd,)) {"
    echo "%three = arith.constant dense<3.0> : $2"
    echo "%minus_five = arith.constant dense<-5> : $integers"
    for op in "${@:3}"; do
        [[ $op == fpowi* ]] && op+=" : $2, $integers" || op+=" : $2"
        echo "%r$((++i)) = math.$op"
        results+=",%r$i" types+=",$2"
    done
    echo "return ${results#,} : ${types#,} }"
}

all=('exp %x' 'exp2 %x' 'expm1 %x' 'log %x' 'log2 %x' 'log10 %x' 'log1p %x' 'tanh %x' 'erf %x'
    'sin %x' 'cos %x' 'rsqrt %x' 'powf %x, %y')
calls='math\.(exp|log|tanh|erf|pow|fpowi)'

# within_4_ulp TARGET...
within_4_ulp() {
    run -0 "$root/test/math/measure" "$*" 16381
    echo "$output"
    [ "${#lines[@]}" -eq 13 ]
}

@test "a sample of all floats is within 4 ULP without vectors" {
    within_4_ulp scalar
}

@test "a sample is within 4 ULP on sse4 and avx2" {
    require_target avx2
    within_4_ulp sse4 avx2
}

@test "a sample is within 4 ULP on avx512" {
    require_target avx512
    within_4_ulp avx512
}

@test "a sample is within 4 ULP on neon and sve" {
    require_target sve
    within_4_ulp neon sve
}

@test "the measurement fails a function that is only 12 bits good" {
    require_target avx2
    printf '%s\n' '#include <immintrin.h>' \
        '#define _mm256_sqrt_ps(x) _mm256_rcp_ps(_mm256_rsqrt_ps(x))' >rough.h
    CFLAGS='-include rough.h' run -1 "$root/test/math/measure" avx2 16381 rsqrt
    [[ $output == 'rsqrt '*' at '* ]]
}

@test "ir-lower-vector leaves arithmetic that means the same, in f32, f16 and bf16" {
    for type in 2x17xf32 5xf16 9xbf16; do
        apply "of_$type" "vector<$type>" "${all[@]}"
    done >in.mlir
    for target in scalar sse4 avx2 avx512; do
        transforms in.mlir ir-lower-vector --target $target
        [ "$(grep -Ev 'math.exp2' out.mlir | grep -Ec "$calls")" -eq 0 ]
        ir-emit-c -v out.mlir 2>&1 >out.c | (! grep 'math.* stays scalar')
        run -1 grep -E '\b(exp|exp2|log|tanh|erf|pow)f\(' out.c
    done
}

@test "strict mode, f64 and scalar code keep libm" {
    apply f 'vector<8xf32>' 'exp %x' | ir-emit-c --target avx2 --fp strict | grep -q 'expf('
    apply f 'vector<4xf64>' 'exp %x' | ir-emit-c -v --target avx2 2>notes | grep -q 'exp('
    grep -q 'math.exp stays scalar' notes
    apply f 'vector<9xf32>' 'exp %x' |
        sed 's/^return/%s = vector.extract %x[0] : f32 from vector<9xf32> %t = math.tanh %s : f32 \
            vector.print %t : f32 &/' | ir-lower-vector --target avx2 | grep -q 'math.tanh .*: f32'
}

# three_ways FUNCTION: whether it differs between a register, lone lanes and pairs.
three_ways() {
    local f=$1
    cat <<END
  %${f}_0 = math.$f %x : vector<16xf32>
  %${f}_1 = math.$f %column : vector<16x1xf32>
  %${f}_2 = math.$f %short : vector<8x2xf32>
  %${f}_3 = vector.shape_cast %${f}_1 : vector<16x1xf32> to vector<16xf32>
  %${f}_4 = vector.shape_cast %${f}_2 : vector<8x2xf32> to vector<16xf32>
  %${f}_5 = arith.cmpf one, %${f}_0, %${f}_3 : vector<16xf32>
  %${f}_6 = arith.cmpf one, %${f}_0, %${f}_4 : vector<16xf32>
  %${f}_7 = arith.ori %${f}_5, %${f}_6 : vector<16xi1>
  %$f = vector.reduction <or>, %${f}_7 : vector<16xi1> into i1
END
}

@test "a result does not depend on the element's position" {
    cat >in.mlir <<END
func.func @f(%s: f32) -> (i1, i1, i1) {
  %row = vector.broadcast %s : f32 to vector<16xf32>
  %steps = arith.constant dense<[$(seq -f %.2f -s, 0.13 0.31 5)]> : vector<16xf32>
  %x = arith.mulf %row, %steps : vector<16xf32>
  %column = vector.shape_cast %x : vector<16xf32> to vector<16x1xf32>
  %short = vector.shape_cast %x : vector<16xf32> to vector<8x2xf32>
$(for f in exp tanh rsqrt; do three_ways "$f"; done)
  return %exp, %tanh, %rsqrt : i1, i1, i1
}
END
    ir-lower-vector in.mlir -o out.mlir
    [ "$(count 'math.tanh' out.mlir)" -eq 0 ]
    assert_same_results in.mlir out.mlir
    assert_same_results_native in.mlir out.mlir
}

@test "small constant powers become products, and sincos both formulas" {
    for type in 8xf32 4xf64 8xf16; do
        apply "of_$type" "vector<$type>" 'powf %x, %three' 'fpowi %x, %minus_five'
    done >in.mlir
    transforms in.mlir ir-lower-vector --target avx2
    [ "$(count 'math\.' out.mlir)" -eq 0 ]
    [ "$(count_in of_8xf32 arith.mulf out.mlir)" -eq 4 ]
    apply f 'vector<8xf32>' 'sincos %x' | sed 's/%r1 =/%s, %r1 =/' >in.mlir
    transforms in.mlir ir-lower-vector --target avx2
    [ "$(count sincos out.mlir)" -eq 0 ]
}

@test "exp, tanh and erf are short and have no branch" {
    for case in avx2:exp:15 avx512:exp:13 avx2:tanh:16 avx2:erf:15; do
        IFS=: read -r target name most <<<"$case"
        apply f 'vector<8xf32>' "$name %x" | ir-lower-vector --target "$target" >out.mlir
        [ "$(grep ' = ' out.mlir | grep -Evc 'constant|bitcast|module')" -le "$most" ]
    done
    apply f 'vector<8xf32>' 'exp %x' | ir-emit-c --target avx512 | grep -q scalef
}

@test "a target's own row goes before the formula" {
    printf '%s\n' 'extends: avx2' "tables: {f32: {math.tanh: my_tanh(\$0)}}" >mine.yaml
    apply f 'vector<8xf32>' 'tanh %x' | ir-emit-c --target mine.yaml | grep -q 'my_tanh('
}

@test "scalable vectors stay scalable, huge angles included" {
    emulate_arm 512
    cat >in.mlir <<'END'
func.func @f(%x: memref<37xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %end = arith.constant 37 : index
  %pad = arith.constant 0.0 : f32
  %far = arith.constant dense<2.0e5> : vector<[4]xf32>
  %vscale = vector.vscale
  %step = arith.muli %vscale, %c4 : index
  scf.for %i = %c0 to %end step %step {
    %left = arith.subi %end, %i : index
    %on = vector.create_mask %left : vector<[4]xi1>
    %a = vector.transfer_read %x[%i], %pad, %on {in_bounds = [true]} : memref<37xf32>, vector<[4]xf32>
    %angle = arith.mulf %a, %far : vector<[4]xf32>
    %sine = math.sin %angle : vector<[4]xf32>
    %r = math.exp %sine : vector<[4]xf32>
    vector.transfer_write %r, %x[%i], %on {in_bounds = [true]} : vector<[4]xf32>, memref<37xf32>
  }
  return
}
END
    ir-emit-c --target sve in.mlir | grep -q svcntb
    cat >caller.c <<'END'
#include <math.h>
int f(float *x);
int main(void)
{
    float x[37], wrong = 0;
    for (int i = 0; i < 37; i++)
        x[i] = i * 0.03f;
    f(x);
    for (int i = 0; i < 37; i++)
        wrong += !(fabs(x[i] - exp(sin(i * 0.03f * 2e5f))) < 2e-6);
    return wrong != 0;
}
END
    ir-emit-c --target sve in.mlir -o f.c
    $CC -O1 f.c caller.c -o f -lm
    $RUNNER ./f
}
