/* The classes of characters that tokens are made of, whatever the locale. */
#pragma once

#include <stdbool.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}
static inline bool starts_keyword(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}
static inline bool continues_keyword(char c)
{
    return starts_keyword(c) || is_digit(c) || c == '.' || c == '$';
}
/* After %, ^, # or !. */
static inline bool continues_name(char c)
{
    return continues_keyword(c) || c == '-';
}
/* -1 for any other character. */
static inline int hex_value(char c)
{
    return is_digit(c)                              ? c - '0'
           : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
                                                    : -1;
}
