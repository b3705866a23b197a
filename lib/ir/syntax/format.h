/*
 * The language of an op's row. One description drives the parser, the printer and the verifier.
 * Include this file to write rows; it brings what directives and hooks need.
 *
 *   OP(TENSOR_EXTRACT, "tensor.extract",
 *      .operands = "tensor:tensor, indices*=index", .results = "result=element(tensor)",
 *      .format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)")
 *
 * OPERANDS AND RESULTS are groups, in the order of the generic form: NAME[?|*][:CLASS][=RELATION].
 * `?` is optional and `*` variadic. Two or more of those among the operands imply the attribute
 * operandSegmentSizes, unless the row has `.equal_groups`; among the results they are equally long.
 *
 *   CLASS is alternatives joined by `|`:
 *     index, int (any width), signless (not si or ui), i1, i8, i32, i64, float, scalar,
 *     vector, tensor, memref (ranked), any_tensor, any_memref (unranked too),
 *     like (a scalar, or a vector or tensor of them).
 *     The last six may name their element: vector<i1>, like<int|index>.
 *   RELATION gives the type, so that the format need not; it is verified as well:
 *     index, i1, i32, i64
 *     X             the type of group X, or of the typed attribute X. Pairwise if both are
 *                   variadic. Known either way round: with "lhs, rhs=lhs" and "result=lhs",
 *                   type($result) is enough.
 *     element(X)    its element type
 *     bool(X)       i1 in its shape
 *     tensors(X)    those types of the variadic X that are tensors
 *   An operand whose type is neither written nor related just has the type of its value.
 *
 * ATTRIBUTES are NAME[?]:KIND[=DEFAULT]. One with a default is optional, and is dropped on reading
 * when it has that value. Undeclared attributes are kept. The last column is `$NAME` in a format.
 *
 *   unit                                           nothing; always optional
 *   bool                                           true
 *   i64, i32, index                                3
 *   i64s, i32s          array<i64: 1, 2>           [1, 2]
 *   ints, bools, maps   [1, 2] and so on           in full, as are the next two lines
 *   int_lists           [[0, 1], [2]]
 *   string, symbol, type, map, set, array, dictionary, elements, typed (scalar or elements), any
 *   cases(eq|ne)        i64: the word's position   eq        (cases32 for an i32)
 *   enum(vector.kind: add|mul)   #vector.kind<add> <add>     (a default is a bare word)
 *   flags(arith.overflow: none|nsw|nuw)            <nsw,nuw> (the enum's word is "nsw,nuw")
 *   enums(linalg.iterator_type: parallel|reduction)  an array of them; strings are read as enums
 *
 * THE FORMAT is a sequence of these. Spaces are placed as MLIR places them; ` ` forces one and ``
 * suppresses one. Every row that is not `.verbatim` has a format.
 *
 *   `to` `(` `->`               a keyword or punctuation
 *   $x                          operands, separated by commas, or an attribute
 *   type($x)                    the types of a group; also type(operands) and type(results)
 *   arrow-types($x)             `-> T` or `-> (T, U)`; nothing for none
 *   functional-type($x, $y)     (T, U) -> V; also of `operands` and `results`
 *   attr-dict                   the attributes that the format names nowhere
 *   attr-dict-with-keyword      the same after `attributes`
 *   trait-dict($a, $b)          these attributes as a dictionary, with `enums` as strings; reads
 *                               any dictionary, or an alias of one
 *   full($a)                    an attribute in full: #vector.kind<add>, 3 : i32
 *   keyword($a)                 an enum or a string as a bare word
 *   symbol($a)                  a string as @name
 *   mixed($x, $static_x)        [%a, 4]: an i64s attribute with DYNAMIC for each operand of x.
 *                               That the two agree is verified.
 *   mixed-parens($x, $static_x) (%a, 4)
 *   region                      the next region, with a block label if it has arguments. The row's
 *                               `.terminator` is added if missing, and not printed if bare.
 *                               Directives of the same row may only take later regions.
 *   successor                   the next successor, ^bb1
 *   ( ... )?                    an optional part. It is read if its first element is there: a
 *                               literal, operands, an attribute, a type or a region. It is printed
 *                               if its anchor, marked ^, is not empty or absent. Reading the part
 *                               sets a unit anchor. Examples: (`,` $mask^)?  (`nofold` $nofold^)?
 *   custom<name>($a, $b)        the Directive of that name among the row's `.directives`. The
 *                               arguments, if any, are the attributes that it prints, and
 *                               attr-dict therefore leaves out. "custom<name>" can be a whole op.
 *
 * READING. Once the whole text is parsed, each op has its groups, classes and the kinds of its
 * attributes checked, loses its default attributes, and meets its `.normalize` hook; then required
 * attributes, relations and the numbers of regions and successors are checked. `.verify` hooks run
 * after that has been done for every op, parents first. See op_info.h.
 */
#pragma once

#include "ir/syntax.h"
#include "ir/syntax/parser.h"
#include "ir/syntax/printer.h"
#include "ir/syntax/verifier.h"

/* Irregular syntax. A table of these ends with {0}. */
struct Directive {
    const char *name;
    void (*parse)(Parser *p);
    /* Writes its own leading space. */
    void (*print)(Printer *p, Op *op);
};

/*
 * Spellings of earlier MLIR releases, ended by {0}; defined by the dialects.
 *
 * A row with a name that no op has any more is parsed and checked by its own description. Its
 * `.normalize` then builds the present form before it and calls `replace_op`. Without that hook the
 * op just becomes one of the row's `.kind`, and without `.results` the row is no more than another
 * name for that kind.
 *
 * A row with the name of a present op has nothing but a `.normalize`, which runs before that op's
 * own and edits it in place.
 */
extern const OpInfo old_spellings[];
