/* The external functions that the interpreter provides: those of MLIR's runner, and of libm. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "run/interpret/machine.h"

/* A letter per argument, then `:` and one per result: a float, an integer, or a memref or tensor.
 */
static bool has_signature(const Op *call, const char *letters)
{
    for (int i = 0; i < call->num_operands + 1 + call->num_results; i++, letters++) {
        Type *type = i < call->num_operands   ? operand(call, i)->type
                     : i > call->num_operands ? result(call, i - call->num_operands - 1)->type
                                              : NULL;
        int letter = !type                                ? ':'
                     : is_float(type)                     ? 'f'
                     : is_scalar(type)                    ? 'i'
                     : is_memref(type) || is_tensor(type) ? 'm'
                                                          : '?';
        if (*letters != letter)
            return false;
    }
    return !*letters;
}

static double float_operand(const Machine *m, const Instruction *in, int index)
{
    return bits_to_double(operand(in->op, index)->type, bits_operand(m, in, index));
}

static void print_number(Machine *m, Instruction *in)
{
    print_scalar(&m->printed, operand(in->op, 0)->type, bits_operand(m, in, 0));
}

static void print_signed(Machine *m, Instruction *in)
{
    text_int(&m->printed.text, bits_to_int(operand(in->op, 0)->type, bits_operand(m, in, 0)));
}

static void print_unsigned(Machine *m, Instruction *in)
{
    text_printf(&m->printed.text, "%" PRIu64, bits_operand(m, in, 0));
}

/* On standard error, as the runner has it: a timing is not part of a program's result. */
static void print_flops(Machine *m, Instruction *in)
{
    fprintf(stderr, "%f GFLOPS\n", float_operand(m, in, 0) / 1e9);
}

static void read_clock(Machine *m, Instruction *in)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    Type *type = result_type(in);
    set_bits_result(m, in, 0,
                    is_float(type)
                        ? bits_from_double(type, (double)now.tv_sec + (double)now.tv_nsec * 1e-9)
                        : bits_from_int(type, now.tv_sec * INT64_C(1000000000) + now.tv_nsec));
}

static void put_character(Machine *m, Instruction *in)
{
    text_char(&m->printed.text, (char)bits_operand(m, in, 0));
    if (in->op->num_results)
        set_bits_result(m, in, 0, bits_from_int(result_type(in), index_operand(m, in, 0) & 0xFF));
}

static const Array *print_heading(Machine *m, const Instruction *in)
{
    const Array *memref = readable(m, array_operand(m, in, 0));
    if (is_vector(memref->element))
        trap(m, "cannot print a memref of vectors; load each and use vector.print");
    text_add(&m->printed.text,
             operand(in->op, 0)->type->rank == UNRANKED ? "Unranked Memref " : "Memref ");
    print_memref_layout(&m->printed, memref);
    return memref;
}

static void print_memref_shape(Machine *m, Instruction *in)
{
    print_heading(m, in);
    text_char(&m->printed.text, '\n');
}

static void print_memref(Machine *m, Instruction *in)
{
    const Array *memref = print_heading(m, in);
    text_add(&m->printed.text, " data = \n");
    print_memref_data(&m->printed, memref);
    text_char(&m->printed.text, '\n');
}

/* Counts the elements that differ, or gives -1 for different shapes. */
static void verify_memref(Machine *m, Instruction *in)
{
    const Array *actual = readable(m, array_operand(m, in, 0));
    const Array *wanted = readable(m, array_operand(m, in, 1));
    Type *type = actual->element;
    int64_t errors = 0;
    if (!is_scalar(type) || type != wanted->element ||
        !ints_equal(array_sizes(actual), array_sizes(wanted))) {
        set_bits_result(m, in, 0, bits_from_int(result_type(in), -1));
        return;
    }
    double epsilon = type->kind == TYPE_F64 ? 1e-12 : type->kind == TYPE_F32 ? 1e-6 : 0;
    FOR_POSITIONS (position, array_sizes(actual)) {
        Bits a = array_get(actual, array_distance(actual, position));
        Bits b = array_get(wanted, array_distance(wanted, position));
        errors += is_float(type) ? !(fabs(bits_to_double(type, a) - bits_to_double(type, b)) <=
                                     epsilon * fabs(bits_to_double(type, b)))
                                 : a != b;
    }
    set_bits_result(m, in, 0, bits_from_int(result_type(in), errors));
}

typedef struct {
    const char *name; /* a trailing * stands for any suffix */
    const char *signature;
    Execute *execute;
    const char *text; /* printed if there is nothing to execute */
} External;

static const External externals[] = {
    {"printMemrefShape*", "m:", print_memref_shape, NULL},
    {"printMemref*", "m:", print_memref, NULL},
    {"verifyMemRef*", "mm:i", verify_memref, NULL},
    {"printF16", "f:", print_number, NULL},
    {"printBF16", "f:", print_number, NULL},
    {"printF32", "f:", print_number, NULL},
    {"printF64", "f:", print_number, NULL},
    {"printI64", "i:", print_signed, NULL},
    {"printU64", "i:", print_unsigned, NULL},
    {"printFlops", "f:", print_flops, NULL},
    {"rtclock", ":f", read_clock, NULL},
    {"nanoTime", ":i", read_clock, NULL},
    {"putchar", "i:i", put_character, NULL},
    {"putchar", "i:", put_character, NULL},
    {"printOpen", ":", NULL, "( "},
    {"printClose", ":", NULL, " )"},
    {"printComma", ":", NULL, ", "},
    {"printNewline", ":", NULL, "\n"},
};

static bool name_matches(const char *pattern, const char *name)
{
    size_t length = strcspn(pattern, "*");
    return !strncmp(pattern, name, length) && (pattern[length] || !name[length]);
}

#define UNARY(name)                                                                                \
    {                                                                                              \
#name, name, name##f, NULL, NULL                                                           \
    }
#define BINARY(name)                                                                               \
    {                                                                                              \
#name, NULL, NULL, name, name##f                                                           \
    }

typedef struct {
    const char *name;
    double (*unary)(double);
    float (*unary_single)(float);
    double (*binary)(double, double);
    float (*binary_single)(float, float);
} LibmFunction;

static const LibmFunction libm[] = {
    UNARY(acos),       UNARY(acosh),  UNARY(asin),  UNARY(asinh),  UNARY(atan),  UNARY(atanh),
    UNARY(cbrt),       UNARY(ceil),   UNARY(cos),   UNARY(cosh),   UNARY(erf),   UNARY(erfc),
    UNARY(exp),        UNARY(exp2),   UNARY(expm1), UNARY(fabs),   UNARY(floor), UNARY(lgamma),
    UNARY(log),        UNARY(log10),  UNARY(log1p), UNARY(log2),   UNARY(logb),  UNARY(nearbyint),
    UNARY(rint),       UNARY(round),  UNARY(sin),   UNARY(sinh),   UNARY(sqrt),  UNARY(tan),
    UNARY(tanh),       UNARY(tgamma), UNARY(trunc), BINARY(atan2), BINARY(fdim), BINARY(copysign),
    BINARY(fmax),      BINARY(fmin),  BINARY(fmod), BINARY(hypot), BINARY(pow),  BINARY(nextafter),
    BINARY(remainder),
};

static bool call_libm(Machine *m, Instruction *in, const LibmFunction *function, const char *name)
{
    size_t length = strlen(function->name);
    if (strncmp(name, function->name, length) != 0 ||
        !has_signature(in->op, function->unary ? "f:f" : "ff:f"))
        return false;
    bool is_single = result_type(in)->kind == TYPE_F32;
    if (strcmp(name + length, is_single ? "f" : "") != 0)
        return false;
    double x = float_operand(m, in, 0), y = float_operand(m, in, in->op->num_operands - 1), value;
    if (function->unary)
        value = is_single ? function->unary_single((float)x) : function->unary(x);
    else
        value = is_single ? function->binary_single((float)x, (float)y) : function->binary(x, y);
    set_bits_result(m, in, 0, bits_from_double(result_type(in), value));
    return true;
}

void call_external(Machine *m, Instruction *in, const char *name)
{
    for (const External *known = externals; known < externals + COUNT_OF(externals); known++) {
        if (!name_matches(known->name, name) || !has_signature(in->op, known->signature))
            continue;
        if (known->execute)
            known->execute(m, in);
        else
            text_add(&m->printed.text, known->text);
        return;
    }
    for (int i = 0; i < COUNT_OF(libm); i++)
        if (call_libm(m, in, &libm[i], name))
            return;
    trap(m,
         "@%s has no body, and neither MLIR's runner nor libm has it with this type; "
         "define it, or link it in with --native and LDLIBS",
         name);
}
