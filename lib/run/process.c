#include "run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* A list that a signal handler can walk at any moment. */
typedef struct Temporary {
    const char *path;
    struct Temporary *next;
} Temporary;

static const char *folder;
static Temporary *volatile temporaries;
static volatile pid_t child;

static void remove_temporaries(void)
{
    for (const Temporary *file = temporaries; file; file = file->next)
        unlink(file->path);
    rmdir(folder);
}

static void on_interruption(int number)
{
    if (child > 0) {
        kill(child, number);
        waitpid(child, NULL, 0);
    }
    remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static bool make_folder(Diagnostic *error)
{
    const char *parent = getenv("TMPDIR");
    const char *pattern = formatted("%s/ir-XXXXXX", parent && *parent ? parent : "/tmp");
    folder = mkdtemp(arena_copy(pattern, strlen(pattern) + 1));
    if (!folder)
        return fail(error, NULL, "cannot make the folder '%s': %s; set TMPDIR", pattern,
                    strerror(errno));
    atexit(remove_temporaries);
    const int interruptions[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (int i = 0; i < COUNT_OF(interruptions); i++)
        if (signal(interruptions[i], on_interruption) == SIG_IGN)
            signal(interruptions[i], SIG_IGN);
    return true;
}

const char *temporary_path(const char *name, Diagnostic *error)
{
    if (!folder && !make_folder(error))
        return NULL;
    static int count;
    Temporary *file = NEW(Temporary);
    *file = (Temporary){formatted("%s/%d-%s", folder, count++, name), temporaries};
    temporaries = file;
    return file->path;
}

bool write_file(const char *path, const Text *text, Diagnostic *error)
{
    FILE *file = fopen(path, "wb");
    bool is_written = file && (!text->length || fwrite(text->bytes, text->length, 1, file) == 1);
    if (file && fclose(file))
        is_written = false;
    return is_written || fail(error, NULL, "cannot write '%s': %s", path, strerror(errno));
}

bool read_file(const char *path, Text *text, Diagnostic *error)
{
    FILE *file = fopen(path, "rb");
    char block[1 << 14];
    while (file && !feof(file) && !ferror(file))
        text_bytes(text, block, fread(block, 1, sizeof block, file));
    bool is_read = file && !ferror(file);
    if (file)
        fclose(file);
    return is_read || fail(error, NULL, "cannot read '%s': %s", path, strerror(errno));
}

/* Zero, or an errno. */
static int spawn(Strings arguments, const char *output_path)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output_path)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    else
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    PUSH(arguments, NULL);
    pid_t started = 0;
    int problem =
        posix_spawnp(&started, arguments.at[0], &actions, NULL, (char **)arguments.at, environ);
    child = started;
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

const char *run_process(Strings arguments, const char *output_path)
{
    int status = 0, problem = spawn(arguments, output_path);
    if (!problem && waitpid(child, &status, 0) < 0)
        problem = errno;
    child = 0;
    if (problem)
        return formatted("could not be run: %s", strerror(problem));
    if (WIFSIGNALED(status))
        return formatted("was killed by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) ? formatted("exited with status %d", WEXITSTATUS(status)) : NULL;
}
