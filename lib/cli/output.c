/*
 * A regular file is written beside its final place and renamed into it. Where the system allows, it
 * has no name until then, so not even SIGKILL leaves it behind. Pipes, devices and descriptors
 * cannot be replaced, so they are written directly, once every file is ready.
 */
#define _GNU_SOURCE /* for O_TMPFILE */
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

#include "run/process.h"

/* Each file without a name holds a descriptor until the end. */
enum { MAX_UNNAMED_FILES = 64 };

typedef struct {
    const char *name; /* for messages */
    Pieces pieces;
    const char *folder, *path; /* of a regular file, with links followed */
    const char *temporary;     /* the name of its new content, while that has one */
    bool may_be_unnamed;
    int stream;     /* of the content without a name; if there is no path, of the destination */
    size_t written; /* bytes so far */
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

static bool write_piece(Destination *to, Piece piece)
{
    for (size_t start = to->written, done; (done = to->written - start) < piece.size;) {
        ssize_t count = write(to->stream, (const char *)piece.bytes + done, piece.size - done);
        if (count < 0 && errno != EINTR)
            return false;
        to->written += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static bool write_all(Destination *to)
{
    for (int i = 0; i < to->pieces.count; i++)
        if (!write_piece(to, to->pieces.at[i]))
            return false;
    return true;
}

/* Cuts what was written off a file that the shell opened, unless more has come after it. */
static void take_back(const Destination *to)
{
    struct stat status;
    off_t end = lseek(to->stream, 0, SEEK_CUR), start = end - (off_t)to->written;
    if (!fstat(to->stream, &status) && S_ISREG(status.st_mode) && status.st_size == end &&
        !ftruncate(to->stream, start))
        lseek(to->stream, start, SEEK_SET);
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool open_unnamed(Destination *to)
{
#ifdef O_TMPFILE
    if (to->may_be_unnamed && !access("/proc/self/fd", X_OK))
        to->stream = open(to->folder, O_TMPFILE | O_WRONLY, 0600);
#endif
    return to->stream >= 0;
}

/* Links the file that has no name, or else creates one. */
static bool name_temporary(Destination *to)
{
    static int count;
    const char *name;
    bool is_named;
    do {
        name = formatted("%s/.ir-%ld-%d", to->folder, (long)getpid(), count++);
        is_named = to->stream >= 0
                       ? !linkat(AT_FDCWD, formatted("/proc/self/fd/%d", to->stream), AT_FDCWD,
                                 name, AT_SYMLINK_FOLLOW)
                       : (to->stream = open(name, O_WRONLY | O_CREAT | O_EXCL, 0600)) >= 0;
    } while (!is_named && errno == EEXIST);
    to->temporary = is_named ? name : NULL;
    return is_named;
}

static bool write_temporary(Destination *to, const char *path, mode_t mode)
{
    char folder[PATH_MAX];
    if (!realpath(dirname(mutable_copy(path)), folder))
        return false;
    to->folder = mutable_copy(folder);
    to->path = formatted("%s/%s", folder, basename(mutable_copy(path)));
    if (open_unnamed(to))
        return !fchmod(to->stream, mode) && write_all(to);
    if (!name_temporary(to))
        return false;
    remove_on_interruption(to->temporary);
    return !fchmod(to->stream, mode) && write_all(to) && !close(to->stream);
}

/* Does everything that can be undone. On failure errno says why. */
static bool prepare(Destination *to, Output output, bool may_be_unnamed)
{
    *to =
        (Destination){"standard output", .may_be_unnamed = may_be_unnamed, .stream = STDOUT_FILENO};
    if (output.text)
        PUSH(to->pieces, (Piece){output.text->bytes, output.text->length});
    else
        to->pieces = *output.pieces;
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

static bool write_contents(Destination *to, Outputs outputs, Diagnostic *error)
{
    for (int i = 0; i < outputs.count; i++) {
        if (!prepare(&to[i], outputs.at[i], i < MAX_UNNAMED_FILES))
            return cannot_write(&to[i], error);
        for (int j = 0; j < i; j++)
            if (to[i].path && to[i].path == to[j].path)
                return fail(error, NULL, "two outputs go to %s; give each its own file",
                            to[i].name);
    }
    for (int i = 0; i < outputs.count; i++)
        if (!to[i].path && !write_all(&to[i]))
            return cannot_write(&to[i], error);
    return true;
}

/* A name can need room on the disk, so all files get theirs before the first is renamed. */
static bool put_in_place(Destination *to, int count, Diagnostic *error)
{
    for (int i = 0; i < count; i++)
        if (to[i].path && !to[i].temporary && (!name_temporary(&to[i]) || close(to[i].stream)))
            return cannot_write(&to[i], error);
    for (int i = 0; i < count; i++) {
        if (to[i].path && rename(to[i].temporary, to[i].path) != 0)
            return cannot_write(&to[i], error);
        to[i].temporary = NULL;
    }
    return true;
}

static void undo(const Destination *to)
{
    if (to->temporary)
        unlink(to->temporary);
    else if (!to->path && to->written)
        take_back(to);
}

bool write_outputs(Outputs outputs, Diagnostic *error)
{
    /* A closed pipe then fails the write instead of ending the process. */
    signal(SIGPIPE, SIG_IGN);
    Destination *to = NEW_ARRAY(Destination, outputs.count);
    bool is_written = write_contents(to, outputs, error);
    /* A signal now waits, so that it cannot part a C file from its header. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    is_written = is_written && put_in_place(to, outputs.count, error);
    for (int i = outputs.count - 1; !is_written && i >= 0; i--)
        undo(&to[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_written;
}
