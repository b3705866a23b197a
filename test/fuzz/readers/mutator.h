/*
 * Mutates text a word at a time. Changing bytes mostly tests the lexer; a number, name or type put
 * in place of another still parses, and so reaches the checks behind it.
 */
#pragma once

#include <ctype.h>

#include "reader.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

typedef struct {
    const char *at;
    size_t length;
} Span;

static const char *const odd_numbers[] = {
    "0",
    "1",
    "2",
    "3",
    "-1",
    "?",
    "33",
    "65",
    "[4]",
    "1.5",
    "0x7FC00000",
    "1e999",
    "2147483648",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
};
static const char *const odd_words[] = {
    "",
    "i0",
    "i1",
    "ui8",
    "i64",
    "f16",
    "f64",
    "index",
    "none",
    "tensor",
    "memref",
    "vector",
    "vector<2xf32>",
    "tensor<f32>",
    "tensor<*xf32>",
    "memref<*xf32>",
    "unit",
    "true",
    "null",
    "[]",
    "{}",
    "()",
    "\"\"",
    "\"a, b\\n\"",
    "@f",
};

/* The x of 4x8xf32 is a word of its own. */
static int kind_at(const char *text, size_t at)
{
    unsigned char c = (unsigned char)text[at], before = at ? (unsigned char)text[at - 1] : 0;
    if (c == 'x' && (isdigit(before) || before == '?'))
        return 'x';
    return isalnum(c) || c == '_' || c == '%' || c == '.' ? 'a' : c;
}

static Span some_word(const char *text, size_t size, unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % size;
    while (start + 1 < size && text[start] == ' ')
        start++;
    size_t end = start + 1;
    bool is_word = kind_at(text, start) == 'a';
    while (is_word && start && kind_at(text, start - 1) == 'a')
        start--;
    while (is_word && end < size && kind_at(text, end) == 'a')
        end++;
    return (Span){text + start, end - start};
}

/* Another word of the text that starts alike, or one that is seldom written. */
static Span stand_in(Span old, const char *text, size_t size, unsigned *seed)
{
    bool is_number = isdigit((unsigned char)*old.at) || *old.at == '?';
    for (int tries = is_number || rand_r(seed) % 3 == 0 ? 0 : 30; tries > 0; tries--) {
        Span other = some_word(text, size, seed);
        if (*other.at == *old.at && other.at != old.at)
            return other;
    }
    const char *word = is_number ? odd_numbers[rand_r(seed) % COUNT_OF(odd_numbers)]
                                 : odd_words[rand_r(seed) % COUNT_OF(odd_words)];
    return (Span){word, strlen(word)};
}

static bool holds_at(const char *text, size_t size, size_t at, Span word)
{
    return size - at >= word.length && !memcmp(text + at, word.at, word.length);
}

/* Replacing every use at once keeps the types of a program in agreement. */
static void replace(Text *out, const char *text, size_t size, Span old, Span new, bool everywhere)
{
    for (size_t at = 0; at < size;) {
        bool starts_word = !at || kind_at(text, at - 1) != 'a';
        if (text + at == old.at || (everywhere && starts_word && holds_at(text, size, at, old))) {
            text_bytes(out, new.at, new.length);
            at += old.length;
        } else {
            text_char(out, text[at++]);
        }
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    if (!size || rand_r(&seed) % 3 == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    const char *text = (const char *)bytes;
    Span old = some_word(text, size, &seed), new = stand_in(old, text, size, &seed);
    Text out = {0};
    replace(&out, text, size, old, new, kind_at(old.at, 0) == 'a' && rand_r(&seed) % 2);
    if (out.length && out.length <= room) {
        size = out.length;
        memcpy(bytes, out.bytes, size);
    }
    text_free(&out);
    return size;
}
