# Options from flags and from YAML, seen through ir-tile.
load helpers/common

setup() {
    enter_test_folder
    dense=$root/examples/dense.mlir
    ir-tile --op linalg.matmul --sizes 6,16 --set-tag inner "$dense" >expected.mlir
}

# The option file, written by printf, has the effect of the flags above.
reads_as_expected() {
    printf '%b' "$1" >options.yaml
    ir-tile -c options.yaml "${@:2}" "$dense" | cmp - expected.mlir
}

is_refused() {
    printf '%b' "$1" >options.yaml
    fails_with 1 "options.yaml:$2" ir-tile -c options.yaml "$dense"
}

@test "an option file does what the flags do, however it is saved" {
    grep -q 'tensor<6x256xf32>\|tensor<?x256xf32>' expected.mlir
    reads_as_expected 'op: linalg.matmul\nsizes: [6, 16]\nset-tag: inner\n'
    reads_as_expected '\xEF\xBB\xBFop: linalg.matmul\r\nsizes:\r\n- 6\r\n- 16\r\nset-tag: inner'
    reads_as_expected '{"op": ["linalg.matmul"],\t"sizes": ["6", 0x10], "set-tag": "inner"}'
    reads_as_expected '---\n# größe\nop: linalg.matmul\nsizes: [6, 16,]\nset-tag: inner\n---\n'
    reads_as_expected '<<: {sizes: [1], op: linalg.matmul}\nsizes: [6, 16]\nset-tag: inner\n'
}

@test "flags win over the file, wherever they stand" {
    reads_as_expected 'op: linalg.fill\nsizes: [1, 2, 3]\nset-tag: inner' --sizes=6,16 --op linalg.matmul
    ir-tile --sizes 6,16 --op linalg.matmul -c options.yaml "$dense" | cmp - expected.mlir
    reads_as_expected '# nothing yet\n' --op linalg.matmul --sizes '[6, 16]' --set-tag inner
}

@test "a repeated flag adds names and replaces numbers" {
    reads_as_expected '' --op linalg.matmul --op linalg.dot --sizes 9 --sizes '6, 16' --set-tag inner
}

@test "--no-FLAG turns off what the file turned on" {
    echo '{tag: absent, untagged: yes, sizes: 8}' >options.yaml
    ir-tile -c options.yaml "$dense" | grep -q scf.for
    fails_with 1 "nothing matches" ir-tile -c options.yaml --no-untagged "$dense"
}

@test "a wrong key or value is located, with a suggestion" {
    is_refused 'op: x\nsises: [6]' "2:1: error: unknown key 'sises'; did you mean 'sizes'?"
    is_refused 'set_tag: x' "1:1: *did you mean 'set-tag'?"
    is_refused 'interface: contration' "1:12: *did you mean 'contraction'?"
    is_refused 'sizes: [6, -1]' "1:12: *0 or more, not '-1'"
    is_refused 'sizes: [6.5]' "1:9: *whole numbers"
    is_refused 'sizes: 6 16' "1:8: *not '6 16'"
    is_refused 'sizes: [99999999999999999999]' "1:9: *below 2^63"
    is_refused 'sizes:\nop: x' "1:7: *not nothing"
    is_refused 'interchange: [0, 2]' "1:14: *each of 0 to 1 once"
    is_refused 'untagged: maybe' "1:11: *true or false"
    is_refused 'target: avx3' "1:9: error: "
    is_refused 'result-type: tensor<4x' "1:1: *takes a type"
    is_refused '- sizes: [6]' "1:1: error: expected options"
}

@test "the same mistakes in flags are bad usage" {
    fails_with 2 "not '-1'" ir-tile --sizes 6,-1 "$dense"
    fails_with 2 "not ''" ir-tile --sizes 6,,1 "$dense"
    fails_with 2 "each of 0 to 1 once" ir-tile --interchange 1,1 "$dense"
    fails_with 2 "takes a type" ir-tile --result-type 'tensor<4x' "$dense"
}

@test "wrong YAML is located, in bytes even after UTF-8 and CRLF" {
    is_refused 'sizes: [6, 16\n' "1:8: error: invalid YAML"
    is_refused 'sizes:\n\t- 6\n' "2:1: *use spaces"
    is_refused '# größe €\r\nop: x\r\nop: y\r\n' "3:1: *the key 'op' is repeated"
    is_refused 'op: x\nsizes:\xC2\xA0[6]\nset-tag: y' "*no-break spaces"
    is_refused '\x60\x60\x60yaml\nop: x' "1:1: *remove the backticks"
    is_refused 'name: %x' "1:7: *in quotes"
    is_refused 'sizes: *none' "1:8: *no anchor &none"
    is_refused 'op: x\n---\nop: y' "3:1: *one YAML document"
    is_refused 'op: "a\\0b"' "1:5: *NUL"
    is_refused 'op: \xFF' "1:5: *UTF-8"
}

@test "nesting and alias expansion are limited" {
    is_refused "attrs: $(printf '[%.0s' $(seq 5000))" "1:*nested more than 64 levels"
    text='a0: &a0 [x, x, x, x]\n' chain='a0: &a0 []\n'
    for i in $(seq 70); do
        last="*a$((i - 1))"
        text+="a$i: &a$i [$last, $last, $last, $last]\n"
        chain+="a$i: &a$i [$last]\n"
    done
    is_refused "$text" "*aliases expand to more than"
    is_refused "$chain" "*nested more than 64 levels"
    is_refused 'op: &self [*self]' "*no anchor &self"
}

@test "a key that is long once it is escaped survives being written as a flag" {
    local key
    key=$(printf '"%.0s' {1..600})
    echo 'func.func @f() { return }' >f.mlir
    printf -- "- tile: {attrs: {'%s': 1}}\n" "$key" >long.yaml
    ir-compile -c long.yaml --print-pipeline f.mlir >pipe.sh
    fails_with 1 'nothing matches' sh pipe.sh
}

@test "a key with Unicode's line breaks and controls survives being written as a flag" {
    echo 'func.func @f() { return }' >f.mlir
    for escape in '\N' '\L' '\P' '\x81' '\uFFFE'; do
        printf -- '- tile: {attrs: {"a%sb": 1}}\n' "$escape" >odd.yaml
        ir-compile -c odd.yaml --print-pipeline f.mlir >pipe.sh
        fails_with 1 'nothing matches' sh pipe.sh
    done
}
