# Reads share/linalg/ops.txt and writes a function on memrefs for each op that is defined for the
# element types `input` and `output`. `attrs` goes to the ops that take a cast.

function memref(indices, element,    rank, text) {
    gsub(/\[..\]|\(..\)/, "x", indices)
    for (rank = indices == "*" ? 2 : length(indices); rank > 0; rank--)
        text = text "?x"
    return "memref<" text element ">"
}

function is_defined(name, body) {
    if (name ~ /unsigned/)
        return output ~ /^i/ && output != "i1" && (name ~ /pooling/ || input == output)
    if (name ~ /^(add|mul|max|min|select|fill)$/)
        return input == output
    if (name ~ /^(sub|div)$/)
        return input == output && output != "i1"
    if (body ~ /\(/ && name != "copy")
        return input == output && output ~ /f/
    return body != "quantized" || output != "i1"
}

function input_type(name, indices, position) {
    if (name == "fill_rng_2d")
        return position < 3 ? "f64" : "i32"
    if (indices == "_")
        return input
    return memref(indices, name == "select" && position == 1 ? "i1" : input)
}

function window_steps(indices,    count) {
    count = gsub(/\[/, "", indices)
    if (!count)
        return ""
    return "{strides = dense<[" substr("2,3,4", 1, 2 * count - 1) "]> : tensor<" count "xi64>, " \
        "dilations = dense<[" substr("5,6,7", 1, 2 * count - 1) "]> : tensor<" count "xi64>}"
}

/^[a-z]/ && is_defined($1, $4) {
    split($3, sides, "->")
    count = split(sides[1], inputs, ",")
    arguments = values = types = ""
    for (i = 1; i <= count; i++) {
        type = input_type($1, inputs[i], i)
        arguments = arguments "%x" i ": " type ", "
        values = values (i > 1 ? ", " : "") "%x" i
        types = types (i > 1 ? ", " : "") type
    }
    init = memref(sides[2], output)
    print "func.func @" $1 "(" arguments "%y: " init ") {"
    print "  linalg." $1, ($4 ~ /^cast/ || $5 ? attrs : window_steps($3)),
        "ins(" values " : " types ") outs(%y : " init ")"
    print "  return\n}"
}
