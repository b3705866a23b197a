/*
 * ssh joins its arguments and has a shell split them again, while srun and the like keep them. The
 * one word `sh` means the same to both, so everything else travels on standard input, as a script.
 * An emulator cannot start a shell, but it sees our files, and is given the program itself.
 */
#include "run/remote.h"

#include <stdlib.h>
#include <string.h>

#include "run/process.h"

#define MARKER "ir-results"
enum { BASE64_LINE_BYTES = 57 };

static void add_base64_line(Text *out, const unsigned char *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i += 3) {
        unsigned group = 0;
        for (size_t j = i; j < i + 3; j++)
            group = group << 8 | (j < count ? bytes[j] : 0);
        for (size_t j = 0; j < 4; j++)
            text_char(out, (char)(i + j <= count ? digits[group >> (18 - 6 * j) & 63] : '='));
    }
    text_char(out, '\n');
}

static bool add_file(Text *script, const char *name, const char *path, Diagnostic *error)
{
    Text file = {0};
    bool is_read = read_file(path, &file, error);
    text_printf(script, "base64 -d >\"$folder/%s\" <<'.'\n", name);
    for (size_t at = 0; at < file.length; at += BASE64_LINE_BYTES)
        add_base64_line(script, (const unsigned char *)file.bytes + at,
                        file.length - at < BASE64_LINE_BYTES ? file.length - at
                                                             : BASE64_LINE_BYTES);
    text_add(script, ".\n");
    text_free(&file);
    return is_read;
}

static bool write_script(Text *script, RunFiles files, Strings words, Diagnostic *error)
{
    text_add(script, "set -e\nfolder=$(mktemp -d)\ntrap 'rm -rf \"$folder\"' EXIT\n"
                     "trap 'exit 1' HUP INT PIPE TERM\n");
    if (!add_file(script, "program", files.program, error) ||
        !add_file(script, "input", files.input, error) ||
        !add_file(script, "weights", files.weights, error))
        return false;
    text_add(script, "cd \"$folder\"\nchmod +x program\n./program input weights output");
    for (int i = 0; i < words.count; i++)
        text_printf(script, " %s", words.at[i]);
    text_add(script,
             " </dev/null >printed\necho " MARKER " $(wc -c <printed)\ncat printed output\n");
    return true;
}

/* Frees the script. `reply` gets what follows the marker: a login may have printed before it. */
static const char *send_script(const char *runner, Text *script, ProcessOptions options,
                               Text *reply)
{
    static const char *script_path, *reply_path;
    Diagnostic error;
    if (!script_path) {
        script_path = temporary_path("script", &error);
        reply_path = temporary_path("reply", &error);
    }
    options.input = script_path;
    options.output = reply_path;
    bool is_written = write_file(script_path, script, &error);
    text_free(script);
    if (!is_written)
        return error.message;
    const char *ending = run_process(
        LIST(Strings, const char *, "/bin/sh", "-c", formatted("%s sh", runner)), options);
    Text all = {0};
    const char *marker = !ending && read_file(reply_path, &all, &error) && all.length
                             ? strstr(all.bytes, MARKER)
                             : NULL;
    if (marker)
        text_bytes(reply, marker + strlen(MARKER),
                   all.length - (size_t)(marker - all.bytes) - strlen(MARKER));
    text_free(&all);
    return ending || marker ? ending : "sent back no results";
}

static const char *run_by_script(const char *runner, RunFiles files, Strings words, double seconds)
{
    Text script = {0}, reply = {0};
    Diagnostic error = {0};
    const char *ending =
        write_script(&script, files, words, &error)
            ? send_script(runner, &script, (ProcessOptions){.seconds = seconds}, &reply)
            : error.message;
    if (!ending && reply.bytes) {
        char *end;
        size_t printed = strtoull(reply.bytes, &end, 10);
        size_t rest = reply.length - (size_t)(end - reply.bytes);
        if (printed >= rest || !write_file(files.printed, &(Text){end + 1, printed, 0}, &error) ||
            !write_file(files.output, &(Text){end + 1 + printed, rest - 1 - printed, 0}, &error))
            ending = "sent back incomplete results";
    }
    text_free(&script);
    text_free(&reply);
    return ending;
}

static bool starts_a_shell(const char *runner, double seconds)
{
    static const char *asked;
    static bool does;
    if (asked == runner)
        return does;
    Text script = {0}, reply = {0};
    text_add(&script, "echo " MARKER "\n");
    asked = runner;
    does = !send_script(runner, &script, (ProcessOptions){.is_quiet = true, .seconds = seconds},
                        &reply);
    text_free(&reply);
    note(NULL, does ? "the runner starts a shell: programs and data go to its standard input"
                    : "the runner starts no shell: it is given each program's path");
    return does;
}

const char *run_through(const char *runner, RunFiles files, Strings words, double seconds)
{
    if (runner && starts_a_shell(runner, seconds))
        return run_by_script(runner, files, words, seconds);
    const char *command = runner ? formatted("%s \"$@\"", runner) : "exec $RUNNER \"$@\"";
    Strings arguments = LIST(Strings, const char *, "/bin/sh", "-c", command, "sh", files.program,
                             files.input, files.weights, files.output);
    PUSH_ALL(arguments, words);
    return run_process(arguments, (ProcessOptions){.output = files.printed, .seconds = seconds});
}
