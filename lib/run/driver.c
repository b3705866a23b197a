#include "run/driver.h"

#include <inttypes.h>
#include <string.h>

#include "emit/code.h"
#include "emit/names.h"
#include "emit/signature.h"
#include "support/intern.h"
#include "support/share.h"

static int dynamic_result_sizes(Type *signature)
{
    int count = 0;
    for (int i = 0; i < signature->num_results; i++)
        count += dynamic_dim_count(function_results(signature).at[i]);
    return count;
}

static void write_argument(Text *out, Parameter parameter, int index)
{
    text_printf(out, "    %s p%d = ", parameter.type, index);
    if (parameter.kind == PARAMETER_VALUE)
        text_printf(out, "*(%s *)driver_argument();\n", parameter.type);
    else
        text_add(out,
                 parameter.kind == PARAMETER_DATA ? "driver_argument();\n" : "driver_number();\n");
}

static void write_result(Text *out, Parameter parameter, int index, Type *type, int *sizes_used)
{
    text_printf(out, "    %s p%d = driver_block(%d, (int64_t[]){%" PRId64, parameter.type, index,
                type->rank + 1, storage_bytes(element_of(type)));
    for (int i = 0; i < type->rank; i++) {
        if (type->shape[i] == DYNAMIC)
            text_printf(out, ", sizes[%d]", (*sizes_used)++);
        else
            text_printf(out, ", %" PRId64, type->shape[i]);
    }
    text_add(out, "});\n");
}

/* Declares the function and calls it with the first `count` parameters and `sizes` more. */
static void write_call(Text *out, const char *name, Parameters parameters, int count, int sizes,
                       bool has_weights)
{
    Strings types = {0}, arguments = {0};
    if (has_weights) {
        PUSH(types, "const void *, size_t");
        PUSH(arguments, "weights, weights_size");
    }
    for (int i = 0; i < count + sizes; i++) {
        PUSH(types, i < count ? parameters.at[i].type : "int64_t *");
        PUSH(arguments, i < count ? formatted("p%d", i) : formatted("&sizes[%d]", i - count));
    }
    text_printf(out, "    int %s(%s);\n", name, types.count ? comma_list(types) : "void");
    text_printf(out, "    status = status ? status : %s(%s);\n", name, comma_list(arguments));
}

/* Interned. */
static Strings declared_parameters(const char *header, const char *function)
{
    Strings names = {0};
    const char *at = strchr(strstr(header, formatted(" %s(", function)), '(');
    while (*at != ')') {
        at += 1 + strcspn(at + 1, ",)");
        const char *name = at;
        while (!strchr(" *(\n", name[-1]))
            name--;
        PUSH(names, intern(name, (size_t)(at - name)));
    }
    return names;
}

/* Only the header tells which arguments the size of the workspace depends on. */
static void write_timed_calls(Text *out, const char *name, int count, DriverOptions options)
{
    Strings all = declared_parameters(options.header, formatted("%s_with_workspace", name));
    Strings needed = declared_parameters(options.header, formatted("%s_workspace_size", name));
    Strings arguments = {0}, sizing = {0};
    if (options.has_weights) {
        PUSH(arguments, "weights");
        PUSH(arguments, "weights_size");
    }
    for (int i = 0; i < count; i++)
        PUSH(arguments, formatted("p%d", i));
    for (int i = 0; i < arguments.count && sizing.count < needed.count; i++)
        if (all.at[i] == needed.at[sizing.count])
            PUSH(sizing, arguments.at[i]);
    PUSH(arguments, "room");
    text_printf(out,
                "    void *room = driver_workspace(%s_workspace_size(%s));\n"
                "    do\n        status = %s_with_workspace(%s);\n"
                "    while (!status && driver_again());\n",
                name, comma_list(sizing), name, comma_list(arguments));
}

static void write_caller(Text *out, int index, const char *name, Type *signature,
                         DriverOptions options)
{
    Parameters parameters = public_parameters(signature);
    int next = 0, sizes = dynamic_result_sizes(signature), sizes_used = 0;
    text_printf(out, "\nstatic int call_%d(void)\n{\n    int status = 0;\n", index);
    if (options.has_weights)
        text_add(out, "    driver_load_weights();\n");
    for (; next < parameters.count && !parameters.at[next].is_result; next++)
        write_argument(out, parameters.at[next], next);
    if (sizes) {
        text_printf(out, "    int64_t *sizes = driver_block(2, (int64_t[]){8, %d});\n", sizes);
        write_call(out, formatted("%s_shape", name), parameters, next, sizes, options.has_weights);
        text_add(out, "    if (status)\n        return status;\n");
    }
    for (; next < parameters.count; next++)
        write_result(out, parameters.at[next], next,
                     function_results(signature).at[parameters.at[next].position], &sizes_used);
    if (options.header)
        write_timed_calls(out, name, parameters.count, options);
    else
        write_call(out, name, parameters, parameters.count, 0, options.has_weights);
    text_add(out, "    return status;\n}\n");
}

void write_driver(Text *out, Strings c_names, Types signatures, DriverOptions options)
{
    text_add(out, options.header ? "#define IR_TIMED\n" : "");
    text_add(out, share_source("native/driver.c")->text);
    if (options.header)
        text_printf(out, "%s%s", share_source("native/timing.c")->text, options.header);
    for (int i = 0; i < c_names.count; i++)
        write_caller(out, i, c_names.at[i], signatures.at[i], options);
    text_add(out, "\nstatic int call(int function)\n{\n    static int (*const calls[])(void) = {");
    for (int i = 0; i < c_names.count; i++)
        text_printf(out, "call_%d, ", i);
    text_add(out, "};\n    return calls[function]();\n}\n");
}

static void encode_number(Text *out, int64_t number)
{
    text_bytes(out, (const char *)&number, sizeof number);
}

void encode_arguments(Text *out, Type *signature, Arrays arguments)
{
    Parameters parameters = public_parameters(signature);
    for (int i = 0; i < parameters.count && !parameters.at[i].is_result; i++) {
        Parameter parameter = parameters.at[i];
        const Array *array = arguments.at[parameter.position];
        if (parameter.kind == PARAMETER_SIZE) {
            encode_number(out, array->sizes[parameter.dim]);
        } else if (parameter.kind == PARAMETER_STRIDE) {
            encode_number(out, array->strides[parameter.dim]);
        } else {
            encode_number(out, array->buffer->size);
            encode_number(out, array_at(array, 0) - array->buffer->bytes);
            text_bytes(out, array->buffer->bytes, (size_t)array->buffer->size);
        }
    }
}

typedef struct {
    const char *at, *end;
} Reader;

static bool read_bytes(Reader *reader, void *into, int64_t size)
{
    if (size > reader->end - reader->at)
        return false;
    memcpy(into, reader->at, (size_t)size);
    reader->at += size;
    return true;
}

static bool read_block(Reader *reader, void *into, int64_t size)
{
    int64_t written;
    return read_bytes(reader, &written, sizeof written) && written == size &&
           read_bytes(reader, into, size);
}

/* C holds an integer of an odd width in a wider one, whose other bits are not ours. */
static bool read_array(Reader *reader, const Array *array)
{
    if (!array || !read_block(reader, array->buffer->bytes, array->buffer->size))
        return false;
    Array view = array_of_scalars(array);
    if (view.element->width != 8 * view.element_bytes)
        FOR_POSITIONS (position, array_sizes(&view)) {
            int64_t distance = array_distance(&view, position);
            array_set(&view, distance,
                      bits_from_int(view.element, (int64_t)array_get(&view, distance)));
        }
    return true;
}

static const char *const unreadable = "left results that are incomplete or too large to hold";

static const char *read_arguments(Reader *reader, Types types, Arrays arguments, Outcome *outcome)
{
    for (int i = 0; i < types.count; i++) {
        PUSH(outcome->arguments, array_duplicate(arguments.at[i]));
        if (!read_array(reader, LAST(outcome->arguments)))
            return unreadable;
        if (is_memref(types.at[i]))
            continue;
        if (outcome_changed(outcome, i, arguments.at[i]))
            return formatted("wrote to argument %d, which is not a memref", i);
        array_release(LAST(outcome->arguments));
        LAST(outcome->arguments) = NULL;
    }
    return NULL;
}

static const char *read_results(Reader *reader, Type *signature, Outcome *outcome)
{
    int count = dynamic_result_sizes(signature);
    int64_t *dynamic = NEW_ARRAY(int64_t, count);
    if (count && !read_block(reader, dynamic, count * (int64_t)sizeof *dynamic))
        return unreadable;
    for (int i = 0; i < signature->num_results; i++) {
        Type *type = function_results(signature).at[i];
        Ints sizes = ints_copy(shape_of(type));
        for (int dim = 0; dim < sizes.count; dim++)
            if (sizes.at[dim] == DYNAMIC)
                sizes.at[dim] = *dynamic++;
        PUSH(outcome->results, array_create(element_of(type), sizes));
        if (!read_array(reader, LAST(outcome->results)))
            return unreadable;
    }
    return NULL;
}

const char *decode_outcome(const Text *file, Type *signature, Arrays arguments, Outcome *outcome,
                           Timing *timing)
{
    Reader reader = {file->bytes, file->bytes + file->length};
    int64_t status;
    if (!read_bytes(&reader, &status, sizeof status))
        return unreadable;
    if (status != STATUS_OK)
        return status == STATUS_BAD_SIZES     ? "found inconsistent sizes"
               : status == STATUS_NO_MEMORY   ? "ran out of memory"
               : status == STATUS_BAD_WEIGHTS ? "refused its weights"
                                              : "failed an assertion";
    const char *problem = read_arguments(&reader, function_inputs(signature), arguments, outcome);
    problem = problem ? problem : read_results(&reader, signature, outcome);
    if (!problem && timing && !(read_bytes(&reader, timing, sizeof *timing) && timing->seconds > 0))
        return "failed when it was called again";
    return problem;
}
