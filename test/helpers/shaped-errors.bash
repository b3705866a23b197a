# each_wrong_op CHECK: for each ARGUMENTS|OP|MESSAGE of data/shaped-errors.txt, writes a function
# with the op on its second line to wrong.mlir, and calls CHECK MESSAGE.
each_wrong_op() {
    local arguments op message
    while IFS='|' read -r -u 9 arguments op message; do
        printf 'func.func @f(%s) {\n%s\nreturn\n}\n' "$arguments" "$op" >wrong.mlir
        "$1" "$message" || {
            echo "not refused with \"$message\": $op"
            return 1
        }
    done 9<"${data:?}/shaped-errors.txt"
}
