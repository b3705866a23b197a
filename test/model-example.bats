# examples/model, from its exported files on, with a made-up layer in place of a download.
load helpers/common

setup() {
    enter_test_folder
    local weights
    weights=$(seq -s, -f '%.1f' -40 39)
    cat >model.mlir <<END
func.func @model(%x: tensor<80xf32>, %y: tensor<80xf32>) -> tensor<80xf32> {
  %weights = arith.constant dense<[$weights]> : tensor<80xf32>
  %scaled = arith.mulf %x, %weights : tensor<80xf32>
  %result = arith.addf %scaled, %y : tensor<80xf32>
  return %result : tensor<80xf32>
}
END
    cat >draw.mlir <<'END'
func.func @draw(%x: tensor<80xf32>, %y: tensor<80xf32>) -> (tensor<80xf32>, tensor<80xf32>) {
  return %x, %y : tensor<80xf32>, tensor<80xf32>
}
END
    for trial in 0 1 2; do
        ir-run draw.mlir --seed $trial --output model.$trial.input0.npy --output model.$trial.input1.npy
        ir-run model.mlir --input model.$trial.input0.npy --input model.$trial.input1.npy \
            --output model.$trial.output.npy
    done
}

check_model() {
    MAKEFLAGS='' make -s -C "$root/examples/model" OUT="$PWD" BIN="$build/bin" CFLAGS='-O1 -Wall -Wextra -Werror'
}

@test "the example runs a model from mapped weights, and notices a wrong answer or file" {
    run -0 check_model
    [ "$(grep -c 'relative error .*, right' <<<"$output")" = 3 ]

    cp model.0.output.npy model.2.output.npy
    run -2 check_model
    [[ $output == *"model.2.output.npy: relative error"*"WRONG"* ]]

    printf 'x' | dd of=model.weights bs=1 seek=100 conv=notrunc 2>/dev/null
    run -1 ./main model.weights model.0.input?.npy model.0.output.npy
    [[ $output == *"damaged or from another build"* ]]
}
