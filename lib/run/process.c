#include "run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

/* A list that a signal handler can walk at any moment. */
typedef struct Temporary {
    const char *path;
    struct Temporary *next;
} Temporary;

static const char *folder;
static Temporary *volatile temporaries;
static volatile pid_t child; /* negative for a whole group */
static volatile sig_atomic_t interruption;

static void remove_temporaries(void)
{
    for (const Temporary *file = temporaries; file; file = file->next)
        unlink(file->path);
    if (folder)
        rmdir(folder);
}

static void on_interruption(int number)
{
    if (child) {
        kill(child, number);
        waitpid(child, NULL, 0);
    }
    remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_interruptions(void)
{
    static bool are_caught;
    const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    for (int i = 0; !are_caught && i < COUNT_OF(interruptions); i++)
        if (signal(interruptions[i], on_interruption) == SIG_IGN)
            signal(interruptions[i], SIG_IGN);
    are_caught = true;
}

void remove_on_interruption(const char *path)
{
    Temporary *file = NEW(Temporary);
    *file = (Temporary){path, temporaries};
    temporaries = file;
    catch_interruptions();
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
    catch_interruptions();
    return true;
}

const char *temporary_path(const char *name, Diagnostic *error)
{
    if (!folder && !make_folder(error))
        return NULL;
    static int count;
    const char *path = formatted("%s/%d-%s", folder, count++, name);
    remove_on_interruption(path);
    return path;
}

bool write_pieces(const char *path, Pieces pieces, Diagnostic *error)
{
    FILE *file = fopen(path, "wb");
    bool is_written = file != NULL;
    for (int i = 0; is_written && i < pieces.count; i++)
        is_written = !pieces.at[i].size || fwrite(pieces.at[i].bytes, pieces.at[i].size, 1, file);
    if (file && fclose(file))
        is_written = false;
    return is_written || fail(error, NULL, "cannot write '%s': %s", path, strerror(errno));
}

bool write_file(const char *path, const Text *text, Diagnostic *error)
{
    return write_pieces(path, LIST(Pieces, Piece, {text->bytes, text->length}), error);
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

bool make_folders(const char *path, Diagnostic *error)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        mkdir(formatted("%.*s", (int)(slash - path), path), 0777);
    return !mkdir(path, 0777) || (errno == EEXIST && !access(formatted("%s/.", path), X_OK)) ||
           fail(error, NULL, "cannot make the folder '%s': %s", path, strerror(errno));
}

static void note_interruption(int number)
{
    interruption = number;
}

void survive_interruption(void)
{
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    catch_interruptions();
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool is_interrupted(void)
{
    return interruption != 0;
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

/* False if the child is still running at the deadline, or at an interruption. */
static bool wait_until(pid_t pid, double deadline, int *status)
{
    for (; !waitpid(pid, status, WNOHANG); pause_briefly())
        if (seconds_now() > deadline || interruption)
            return false;
    return true;
}

/* A compiler or a runner gets a moment to clean up after itself. */
static void end_group(pid_t leader)
{
    kill(-leader, SIGTERM);
    for (double deadline = seconds_now() + 0.5; seconds_now() < deadline; pause_briefly()) {
        waitpid(leader, NULL, WNOHANG);
        if (kill(-leader, 0))
            return;
    }
    kill(-leader, SIGKILL);
    waitpid(leader, NULL, 0);
}

/* A child with a time limit leads a process group. */
static const char *await_child(pid_t pid, double seconds)
{
    int status = 0;
    child = seconds > 0 ? -pid : pid;
    bool has_ended = seconds > 0 ? wait_until(pid, seconds_now() + seconds, &status)
                                 : waitpid(pid, &status, 0) == pid;
    if (!has_ended && seconds > 0)
        end_group(pid);
    child = 0;
    if (!has_ended)
        return seconds <= 0   ? formatted("was lost: %s", strerror(errno))
               : interruption ? "was interrupted"
                              : formatted("did not end within %.3g s", seconds);
    if (WIFSIGNALED(status))
        return formatted("was killed by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) ? formatted("exited with status %d", WEXITSTATUS(status)) : NULL;
}

static void redirect(posix_spawn_file_actions_t *actions, ProcessOptions options)
{
    if (options.input)
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, options.input, O_RDONLY, 0);
    if (options.is_quiet)
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (options.output)
        posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, options.output,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    else
        posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
}

const char *run_process(Strings arguments, ProcessOptions options)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    redirect(&actions, options);
    posix_spawnattr_setflags(&attributes, options.seconds > 0 ? POSIX_SPAWN_SETPGROUP : 0);
    PUSH(arguments, NULL);
    pid_t pid;
    int problem =
        posix_spawnp(&pid, arguments.at[0], &actions, &attributes, (char **)arguments.at, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem ? formatted("could not be run: %s", strerror(problem))
                   : await_child(pid, options.seconds);
}

/* The temporary files are the parent's, so no handler and no exit may remove them. */
static _Noreturn void be_forked_child(bool (*work)(void *, Diagnostic *), void *context,
                                      const char *message_path)
{
    setpgid(0, 0);
    temporaries = NULL;
    folder = "";
    signal(SIGTERM, SIG_DFL);
    signal(SIGTTOU, SIG_IGN);
    Diagnostic error = {0};
    if (work(context, &error))
        _exit(EXIT_SUCCESS);
    write_file(message_path, &(Text){(char *)error.message, strlen(error.message), 0}, &error);
    _exit(EXIT_FAILURE);
}

const char *run_forked(bool (*work)(void *context, Diagnostic *error), void *context,
                       double seconds)
{
    static const char *message_path;
    Diagnostic error;
    if (!message_path && !(message_path = temporary_path("message", &error)))
        return error.message;
    remove(message_path);
    pid_t pid = fork();
    if (pid < 0)
        return formatted("could not be run: %s", strerror(errno));
    if (!pid)
        be_forked_child(work, context, message_path);
    setpgid(pid, pid);
    const char *ending = await_child(pid, seconds);
    Text message = {0};
    if (!ending || !read_file(message_path, &message, &error))
        return ending;
    const char *reason = text_finish(&message);
    return *reason ? reason : formatted("cannot write '%s': is the disk full?", message_path);
}
