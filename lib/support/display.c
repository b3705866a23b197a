#include "support/display.h"

static const char *scaled_text(double amount, double base, Strings units)
{
    int unit = 0;
    for (; amount >= base && unit + 1 < units.count; unit++)
        amount /= base;
    return formatted(amount < 100 ? "%.3g %s" : "%.0f %s", amount, units.at[unit]);
}

const char *duration_text(double seconds)
{
    return scaled_text(seconds * 1e9, 1000, LIST(Strings, const char *, "ns", "us", "ms", "s"));
}

const char *bytes_text(double bytes)
{
    return scaled_text(bytes, 1024, LIST(Strings, const char *, "B", "KiB", "MiB", "GiB", "TiB"));
}

int character_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)*text;
    if (first < 0xC0 || first >= 0xF8)
        return first < 0x80;
    int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    uint32_t code = first & 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return code < least[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

const char *json_string(const char *text)
{
    Text out = {0};
    text_char(&out, '"');
    for (int length; *text; text += length ? length : 1) {
        length = character_length(text);
        if (!length || (unsigned char)*text < ' ')
            text_printf(&out, "\\u%04x", length ? *text : 0xFFFD);
        else
            text_printf(&out, "%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", length, text);
    }
    text_char(&out, '"');
    return text_finish(&out);
}
