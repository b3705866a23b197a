#include "run/array.h"

#include <stdlib.h>
#include <string.h>

#include "support/integer.h"
#include "support/text.h"

static bool is_holdable(Type *element, Ints sizes)
{
    if (!is_scalar(is_vector(element) ? element->element : element) || element->scalable ||
        sizes.count + element->rank > MAX_RANK)
        return false;
    /* Empty arrays count too, since their strides must not overflow. */
    int64_t bytes = storage_bytes(element);
    for (int i = 0; i < sizes.count; i++)
        if (sizes.at[i] < 0 || __builtin_mul_overflow(bytes, max_int(sizes.at[i], 1), &bytes))
            return false;
    return true;
}

static Array *with_new_buffer(Array *view, int64_t size)
{
    char *bytes = size <= MAX_BUFFER_BYTES ? malloc((size_t)max_int(size, 1)) : NULL;
    if (!bytes)
        return NULL;
    view->buffer = checked_memory(malloc(sizeof(Buffer)));
    *view->buffer = (Buffer){.size = size, .bytes = bytes};
    return array_share(view);
}

static void start_view(Array *view, Type *element, Ints sizes)
{
    view->element = element;
    view->element_bytes = storage_bytes(element);
    view->origin = view->offset = 0;
    set_dense_shape(view, sizes);
}

Array *array_create(Type *element, Ints sizes)
{
    if (!is_holdable(element, sizes))
        return NULL;
    Array view;
    start_view(&view, element, sizes);
    return with_new_buffer(&view, array_count(&view) * view.element_bytes);
}

/* Each open stride steps over all that the dims inside it reach. */
static bool choose_strides(Array *view, Ints strides)
{
    int64_t reach = 1;
    for (int i = view->rank - 1; i >= 0; i--) {
        view->strides[i] = strides.at[i] == DYNAMIC ? reach : strides.at[i];
        int64_t span;
        if (__builtin_mul_overflow(llabs(view->strides[i]), view->sizes[i], &span))
            return false;
        reach = max_int(reach, span);
    }
    return true;
}

Array *array_create_as(Type *type, Ints sizes)
{
    if (!is_memref(type) || !type->layout)
        return array_create(element_of(type), sizes);
    Ints strides;
    int64_t offset, least, greatest, size;
    if (!is_holdable(type->element, sizes) || !memref_strides(type, &strides, &offset))
        return NULL;
    Array view;
    start_view(&view, type->element, sizes);
    if (!choose_strides(&view, strides) || !array_extent(&view, &least, &greatest) ||
        least < -MAX_BUFFER_BYTES || greatest > MAX_BUFFER_BYTES)
        return NULL;
    view.offset = offset == DYNAMIC ? -least : offset;
    if (view.offset < -least || view.offset > MAX_BUFFER_BYTES ||
        __builtin_mul_overflow(view.offset + greatest + 1, view.element_bytes, &size))
        return NULL;
    Array *array = with_new_buffer(&view, size);
    if (array)
        memset(array->buffer->bytes, 0, (size_t)size); /* the gaps are copied with the rest */
    return array;
}

Array *array_duplicate(const Array *array)
{
    Array view = *array;
    Array *copy = with_new_buffer(&view, array->buffer->size);
    if (copy)
        memcpy(copy->buffer->bytes, array->buffer->bytes, (size_t)array->buffer->size);
    return copy;
}

Array *array_share(const Array *view)
{
    Array *array = checked_memory(malloc(sizeof *array));
    *array = *view;
    array->references = 1;
    array->buffer->references++;
    return array;
}

Array *array_retain(Array *array)
{
    array->references++;
    return array;
}

void array_release(Array *array)
{
    if (!array || --array->references)
        return;
    if (!--array->buffer->references) {
        free(array->buffer->bytes);
        free(array->buffer);
    }
    free(array);
}

void release_arrays(Arrays arrays)
{
    for (int i = 0; i < arrays.count; i++)
        array_release(arrays.at[i]);
}

void buffer_deallocate(Buffer *buffer)
{
    free(buffer->bytes);
    buffer->bytes = NULL;
}

void set_dense_shape(Array *view, Ints sizes)
{
    view->rank = sizes.count;
    int64_t stride = 1;
    for (int i = sizes.count - 1; i >= 0; i--) {
        view->sizes[i] = sizes.at[i];
        view->strides[i] = stride;
        stride = wrapping_mul(stride, sizes.at[i]);
    }
}

bool array_is_dense(const Array *array)
{
    int64_t stride = 1;
    for (int i = array->rank - 1; i >= 0; i--) {
        if (array->sizes[i] != 1 && array->strides[i] != stride)
            return !array_count(array);
        stride = wrapping_mul(stride, array->sizes[i]);
    }
    return true;
}

bool array_extent(const Array *array, int64_t *least, int64_t *greatest)
{
    *least = *greatest = 0;
    for (int i = 0; i < array->rank; i++) {
        if (!array->sizes[i]) {
            *least = 0;
            *greatest = -1;
            return true;
        }
        int64_t span, *end = array->strides[i] < 0 ? least : greatest;
        if (__builtin_mul_overflow(array->sizes[i] - 1, array->strides[i], &span) ||
            __builtin_add_overflow(*end, span, end))
            return false;
    }
    return true;
}

bool array_fits_buffer(const Array *view)
{
    int64_t least, greatest;
    if (!is_holdable(view->element, array_sizes(view)) || !array_extent(view, &least, &greatest))
        return false;
    if (greatest < least)
        return true;
    if (view->origin < 0 || __builtin_add_overflow(least, view->offset, &least) ||
        __builtin_add_overflow(greatest, view->offset, &greatest))
        return false;
    return least >= 0 && greatest < (view->buffer->size - view->origin) / view->element_bytes;
}

Array array_of_scalars(const Array *array)
{
    Array view = *array;
    if (!is_vector(array->element))
        return view;
    int64_t lanes = element_count(array->element);
    view.element = array->element->element;
    view.element_bytes = storage_bytes(view.element);
    view.offset = wrapping_mul(view.offset, lanes);
    for (int i = 0; i < array->rank; i++)
        view.strides[i] = wrapping_mul(view.strides[i], lanes);
    for (int i = 0; i < array->element->rank; i++, view.rank++) {
        view.sizes[view.rank] = array->element->shape[i];
        view.strides[view.rank] = lanes /= array->element->shape[i];
    }
    return view;
}

void array_fill(const Array *array, Bits bits)
{
    Array view = array_of_scalars(array);
    if (array_is_dense(&view)) {
        for (int64_t i = 0, count = array_count(&view); i < count; i++)
            array_set(&view, i, bits);
        return;
    }
    FOR_POSITIONS (position, array_sizes(&view))
        array_set(&view, array_distance(&view, position), bits);
}

void array_copy(const Array *to, const Array *from)
{
    if (!array_count(to))
        return;
    /* The trailing dims that are contiguous in both move as one run. */
    Ints outer = array_sizes(to);
    int64_t run = 1;
    for (; outer.count; run *= outer.at[--outer.count]) {
        int dim = outer.count - 1;
        if (to->sizes[dim] != 1 && (to->strides[dim] != run || from->strides[dim] != run))
            break;
    }
    FOR_POSITIONS (position, outer)
        memmove(array_at(to, array_distance(to, position)),
                array_at(from, array_distance(from, position)), (size_t)(run * to->element_bytes));
}

bool shape_is_instance(Ints sizes, Type *type)
{
    bool fits = type->rank == UNRANKED || type->rank == sizes.count;
    for (int i = 0; fits && i < type->rank; i++)
        fits = type->shape[i] == DYNAMIC || type->shape[i] == sizes.at[i];
    return fits;
}

const char *shape_text(Ints sizes)
{
    Text text = {0};
    text_add(&text, sizes.count ? "" : "()");
    for (int i = 0; i < sizes.count; i++) {
        text_add(&text, i ? "x" : "");
        if (sizes.at[i] == DYNAMIC)
            text_char(&text, '?');
        else
            text_int(&text, sizes.at[i]);
    }
    return text_finish(&text);
}
