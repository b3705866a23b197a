# Turns a list of cases into a program that runs each on all pairs of 16 awkward values of its
# type, and prints a checksum of the bits. Set `lengths` to vector lengths, where 0 means scalars.
#
# A case is: TYPES | RESULT TYPE | OPS, which define %r from %a, %b, %c, %d (%b without zeros), the
# mask %m and the position %i. In them <T> is the type at this length, <E> its element, <R> the
# result's, <M> the mask's, <N> the length, and <lanes:K> lanes that step by K through two vectors.
# <B> is the type of %A and %R, the buffers of %a and of the result. A fourth field is the only length
# to try. Vectors over `register_bits` are skipped, and with `any_zero` -0 counts as +0.
# An element takes 32 bits or more, except in files named packed, which use `packed_lengths`.

function width(type) { return type == "index" ? 64 : type == "bf16" ? 16 : substr(type, 2) + 0 }
function is_float(type) { return type ~ /f/ }
function shaped(type, n) { return n ? "vector<" n "x" type ">" : type }
function buffer(type) { return "memref<256x" type ">" }

function floats(type) {
    if (type == "f16") return "0x7C00, 0xFC00, 0x7E00, 0x0001, 65504.0, 0.333"
    if (type == "bf16") return "0x7F80, 0xFF80, 0x7FC0, 0x0001, 3.0e38, 0.333"
    if (type == "f32") return "0x7F800000, 0xFF800000, 0x7FC00000, 0x00000001, 3.0e38, 0.333"
    return "0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0x0000000000000001," \
        " 1.00000005960464478, -2147483648.5"
}

function define_type(type,    stored, table, bits) {
    if (type in defined) return
    defined[type]
    stored = is_float(type) ? type : "i64"
    table = is_float(type) \
        ? "0.0, -0.0, 1.0, -1.0, 2.5, -3.5, 0.5, 127.6, -300.25, 40000.0, " floats(type) \
        : "0, 1, -1, 2, -7, 3, 31, 64, -128, 32767, -2147483648, 2147483647, -32768," \
          " 9223372036854775807, -9223372036854775808, 1157425104234217473"
    bits = "i" width(type)
    print "memref.global \"private\" @table_" type " : memref<16x" stored "> = dense<[" table "]>"
    print "func.func private @fill_" type "(%to: " buffer(type) ", %by: index, %times: index, %zero: i1) {"
    print "  %table = memref.get_global @table_" type " : memref<16x" stored ">"
    print "  affine.for %i = 0 to 256 {"
    print "    %q = arith.divui %i, %by : index\n    %k = arith.muli %q, %times : index"
    print "    %c16 = arith.constant 16 : index\n    %j = arith.remui %k, %c16 : index"
    print "    %v = memref.load %table[%j] : memref<16x" stored ">"
    if (!is_float(type)) {
        print "    %w = " (type == "i64" ? "arith.ori %v, %v : i64" \
            : (type == "index" ? "arith.index_cast" : "arith.trunci") " %v : i64 to " type)
        print "    %none = arith.constant 0 : " type "\n    %one = arith.constant 1 : " type
        print "    %is = arith.cmpi eq, %w, %none : " type
        print "    %spare = arith.select %zero, %none, %one : " type
        print "    %x = arith.select %is, %spare, %w : " type
    }
    print "    memref.store " (is_float(type) ? "%v" : "%x") ", %to[%i] : " buffer(type) "\n  }\n  return\n}"

    print "func.func private @show_" type "(%from: " buffer(type) ") {"
    print "  %start = arith.constant 0 : i64\n  %factor = arith.constant 1099511628211 : i64"
    print "  %sum = affine.for %i = 0 to 256 iter_args(%s = %start) -> i64 {"
    print "    %v = memref.load %from[%i] : " buffer(type)
    if (is_float(type)) {
        print "    %zero = arith.constant 0.0 : " type "\n    %marker = arith.constant 77.0 : " type
        print "    %is_nan = math.isnan %v : " type "\n    %is_zero = arith.cmpf oeq, %v, %zero : " type
        print "    %u = arith.select %is_zero, " (any_zero ? "%zero" : "%v") ", %v : " type
        print "    %n = arith.select %is_nan, %marker, %u : " type
        print "    %b = arith.bitcast %n : " type " to " bits
    } else {
        print "    %b = " (type == "index" ? "arith.index_cast %v : index to i64" : "arith.ori %v, %v : " type)
    }
    print "    %w = " (bits == "i64" ? "arith.ori %b, %b : i64" : "arith.extui %b : " bits " to i64")
    print "    %m = arith.muli %s, %factor : i64\n    %c29 = arith.constant 29 : i64"
    print "    %h = arith.shrui %m, %c29 : i64\n    %x = arith.xori %m, %h : i64"
    print "    %t = arith.addi %x, %w : i64\n    affine.yield %t : i64\n  }"
    print "  vector.print %sum : i64\n  return\n}"

    for (table = 1; table <= 5; table++)
        setup = setup "  %" substr("abcdr", table, 1) "_" type " = memref.alloca() : " buffer(type) "\n"
    setup = setup fill("a", type, "%c1, %c1, %true") fill("b", type, "%c16, %c1, %true") \
        fill("c", type, "%c3, %c7, %true") fill("d", type, "%c16, %c1, %false")
}

function fill(name, type, how) {
    return "  call @fill_" type "(%" name "_" type ", " how ") : (" buffer(type) ", index, index, i1) -> ()\n"
}

function read(name, from, type, n) {
    if (!n) return "    %" name " = memref.load %" from "[%i] : " buffer(type)
    return "    %" name " = vector.load %" from "[%i] : " buffer(type) ", " shaped(type, n)
}

function with_lanes(ops, n,    step, list, i) {
    while (match(ops, /<lanes:[0-9]+>/)) {
        step = substr(ops, RSTART + 7, RLENGTH - 8)
        list = ""
        for (i = 0; i < n; i++) list = list (i ? ", " : "") (1 + i * step) % (2 * n)
        ops = substr(ops, 1, RSTART - 1) list substr(ops, RSTART + RLENGTH)
    }
    return ops
}

function add_case(type, result, ops, n,    name, signature, i) {
    define_type(type); define_type(result); define_type("i1")
    gsub(/<T>/, shaped(type, n), ops); gsub(/<E>/, type, ops); gsub(/<R>/, shaped(result, n), ops)
    gsub(/<M>/, shaped("i1", n), ops); gsub(/<N>/, n, ops); gsub(/<B>/, buffer(type), ops)
    ops = with_lanes(ops, n)
    name = "@case" ++cases
    signature = buffer(type) ", " buffer(type) ", " buffer(type) ", " buffer(type) ", " buffer("i1") ", " buffer(result)
    print "func.func private " name "(%A: " buffer(type) ", %B: " buffer(type) ", %C: " buffer(type) \
        ", %D: " buffer(type) ", %M: " buffer("i1") ", %R: " buffer(result) ") {"
    print "  affine.for %i = 0 to " 257 - (n ? n : 1) " step " (n ? n : 1) " {"
    for (i = 1; i <= 4; i++)
        if (index(ops, "%" substr("abcd", i, 1)))
            print read(substr("abcd", i, 1), substr("ABCD", i, 1), type, n)
    if (index(ops, "%m")) print read("m", "M", "i1", n)
    calls = calls "  vector.print str \"" type " x " n ": " ops ": \"\n" fill("r", result, "%c1, %c3, %true") \
        "  call " name "(%a_" type ", %b_" type ", %c_" type ", %d_" type ", %c_i1, %r_" result ") : (" signature ") -> ()\n" \
        "  call @show_" result "(%r_" result ") : (" buffer(result) ") -> ()\n"
    gsub(/; /, "\n    ", ops)
    print "    " ops
    if (index(ops, "%r ="))
        print n ? "    vector.store %r, %R[%i] : " buffer(result) ", " shaped(result, n) \
            : "    memref.store %r, %R[%i] : " buffer(result)
    print "  }\n  return\n}"
}

BEGIN { FS = " [|] " }
/^#/ || !NF { next }
{
    type_count = split($1, types, " ")
    for (t = 1; t <= type_count; t++) {
        result = $2 == "same" ? types[t] : $2
        widest = width(types[t]) > width(result) ? width(types[t]) : width(result)
        if ($3 ~ /xindex/) widest = 64
        length_count = split(FILENAME ~ /packed/ ? packed_lengths : lengths, length_list, " ")
        for (l = 1; l <= length_count; l++)
            if (length_list[l] * (widest < 32 && FILENAME !~ /packed/ ? 32 : widest) <= register_bits && ($4 == "" || $4 == length_list[l]))
                add_case(types[t], result, $3, length_list[l])
    }
}
END {
    print "func.func @main() {\n  %true = arith.constant true\n  %false = arith.constant false"
    print "  %c1 = arith.constant 1 : index\n  %c3 = arith.constant 3 : index"
    print "  %c7 = arith.constant 7 : index\n  %c16 = arith.constant 16 : index"
    print setup calls "  return\n}"
}
