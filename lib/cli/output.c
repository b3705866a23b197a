/*
 * A regular file is written beside its final place and renamed into it. Pipes, devices and
 * descriptors cannot be replaced, so they are written directly, once every file is ready.
 */
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name; /* for messages */
    const Text *text;
    const char *path;      /* of a regular file, with links followed */
    const char *temporary; /* while it exists */
    int stream;            /* if there is no path */
} Destination;

static char *mutable_copy(const char *text)
{
    return arena_copy(text, strlen(text) + 1);
}

/* N for a name of the open descriptor N, which is where /dev/stdout leads; else -1. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int i = 0; i < COUNT_OF(folders); i++) {
        size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) != 0 || !path[length])
            continue;
        char *end;
        long number = strtol(path + length, &end, 10);
        return *end || number > INT_MAX ? -1 : (int)number;
    }
    return -1;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static const char *follow_links(const char *path)
{
    enum { MAX_LINKS = 40 };
    char link[PATH_MAX];
    for (int i = 0; i < MAX_LINKS && descriptor_named(path) < 0; i++) {
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        path = *link == '/' ? mutable_copy(link)
                            : formatted("%s/%s", dirname(mutable_copy(path)), link);
    }
    return path;
}

static bool write_all(int descriptor, const Text *text)
{
    for (size_t done = 0; done < text->length;) {
        ssize_t count = write(descriptor, text->bytes + done, text->length - done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool write_temporary(Destination *to, const char *path, mode_t mode)
{
    char folder[PATH_MAX];
    if (!realpath(dirname(mutable_copy(path)), folder))
        return false;
    to->path = formatted("%s/%s", folder, basename(mutable_copy(path)));
    char *temporary = mutable_copy(formatted("%s/.ir-XXXXXX", folder));
    int file = mkstemp(temporary);
    if (file < 0)
        return false;
    to->temporary = temporary;
    return !fchmod(file, mode) && write_all(file, to->text) && !close(file);
}

/* Does everything that can be undone. On failure errno says why. */
static bool prepare(Destination *to, Output output)
{
    *to = (Destination){"standard output", output.text, .stream = STDOUT_FILENO};
    if (!output.path || !strcmp(output.path, "-"))
        return true;
    to->name = output.path;
    const char *path = follow_links(output.path);
    to->stream = descriptor_named(path);
    if (to->stream >= 0)
        return true;
    struct stat status;
    if (stat(output.path, &status) != 0)
        return errno == ENOENT && path[strlen(path) - 1] != '/' &&
               write_temporary(to, path, new_file_mode());
    if (S_ISREG(status.st_mode))
        return !access(path, W_OK) && write_temporary(to, path, status.st_mode & 0777);
    to->stream = open(output.path, O_WRONLY);
    return to->stream >= 0;
}

static bool cannot_write(const Destination *to, Diagnostic *error)
{
    return fail(error, NULL, "cannot write %s: %s", to->name, strerror(errno));
}

static bool deliver(Destination *to, Outputs outputs, Diagnostic *error)
{
    for (int i = 0; i < outputs.count; i++) {
        if (!prepare(&to[i], outputs.at[i]))
            return cannot_write(&to[i], error);
        for (int j = 0; j < i; j++)
            if (to[i].path && to[i].path == to[j].path)
                return fail(error, NULL, "two outputs go to %s; give each its own file",
                            to[i].name);
    }
    for (int i = 0; i < outputs.count; i++)
        if (!to[i].path && !write_all(to[i].stream, to[i].text))
            return cannot_write(&to[i], error);
    for (int i = 0; i < outputs.count; i++) {
        if (to[i].path && rename(to[i].temporary, to[i].path) != 0)
            return cannot_write(&to[i], error);
        to[i].temporary = NULL;
    }
    return true;
}

bool write_outputs(Outputs outputs, Diagnostic *error)
{
    /* A closed pipe or a file-size limit then fails the write instead of ending the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Destination *to = NEW_ARRAY(Destination, outputs.count);
    bool is_written = deliver(to, outputs, error);
    for (int i = 0; i < outputs.count; i++)
        if (to[i].temporary)
            unlink(to[i].temporary);
    return is_written;
}
