#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/integer.h"
#include "support/intern.h"

static void reserve(Text *text, size_t extra)
{
    if (text->length + extra < text->capacity)
        return;
    text->capacity = 2 * text->capacity + extra + 64;
    text->bytes = checked_memory(realloc(text->bytes, text->capacity));
}

void text_bytes(Text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_bytes(text, string, strlen(string));
}

void text_char(Text *text, char c)
{
    text_bytes(text, &c, 1);
}

/* Not printf: numbers are a large share of what the printer writes. */
void text_int(Text *text, int64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        digits[--start] = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (value < 0)
        digits[--start] = '-';
    text_bytes(text, digits + start, sizeof digits - start);
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(text, 0);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(text->bytes + text->length, room, format, arguments);
    if (length >= room) {
        reserve(text, length);
        vsnprintf(text->bytes + text->length, length + 1, format, again);
    }
    text->length += length;
    va_end(again);
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}

const char *text_finish(Text *text)
{
    const char *string = intern(text->bytes, text->length);
    text_free(text);
    return string;
}

const char *formatted(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_finish(&text);
}

const char *ints_text(Ints list)
{
    Text text = {0};
    for (int i = 0; i < list.count; i++) {
        text_add(&text, i ? ", " : "");
        text_int(&text, list.at[i]);
    }
    return text_finish(&text);
}

static int64_t edit_distance(const char *a, const char *b)
{
    int length = (int)strlen(b);
    Ints row = ints_iota(length + 1);
    for (; *a; a++) {
        int64_t diagonal = row.at[0]++;
        for (int j = 1; j <= length; j++) {
            int64_t replaced = diagonal + (*a != b[j - 1]);
            diagonal = row.at[j];
            row.at[j] = min_int(replaced, min_int(row.at[j], row.at[j - 1]) + 1);
        }
    }
    return row.at[length];
}

const char *nearest_word(const char *word, Strings candidates)
{
    enum { LONGEST_WORD = 200 };
    size_t length = strlen(word);
    const char *nearest = NULL;
    int64_t best = max_int(2, (int64_t)length / 3) + 1;
    for (int i = 0; length <= LONGEST_WORD && i < candidates.count; i++) {
        int64_t distance = edit_distance(word, candidates.at[i]);
        if (distance < best) {
            best = distance;
            nearest = candidates.at[i];
        }
    }
    return nearest;
}
