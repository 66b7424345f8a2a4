#include "cluster/spark.h"

#include "base/leftovers.h"
#include "base/shell.h"
#include "base/threads.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* CMakeLists.txt says where the file is, and that this one depends on it. */
__asm__(".pushsection .rodata\nspark_driver:\n.incbin \"" PENSTOCK_SPARK_DRIVER "\"\n.byte 0\n.popsection");
extern const char spark_driver[];

enum {
    MILLISECONDS_BETWEEN_LOOKS = 100,
    SECONDS_TO_STOP = 20,
};

pst_status pst_spark_find(pst_arena *arena, const char **path, pst_error *error)
{
    const char *search = getenv("PATH");
    const char *home = getenv("SPARK_HOME");
    char *folders = pst_arena_format(arena, "%s:%s%s", search ? search : "", home ? home : "", home ? "/bin" : "");
    for (const char *folder = strsep(&folders, ":"); folder; folder = strsep(&folders, ":")) {
        *path = pst_path_join(arena, folder, "spark-submit");
        if (*folder && access(*path, X_OK) == 0)
            return PST_OK;
    }
    return pst_fail(error, PST_INVALID,
                    "--spark needs spark-submit, which is neither on the PATH nor under $SPARK_HOME/bin");
}

static pst_status save_driver(const char *path, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open(&file, path, O_WRONLY | O_CREAT | O_EXCL, error));
    pst_status status = pst_file_write(&file, PST_NEXT_BYTES, spark_driver, strlen(spark_driver), error);
    pst_file_close(&file);
    return status;
}

/* In a process group of its own, so that a signal from the terminal stops the session and not Spark. */
static pst_status spawn(pst_spark *spark, const char *const *arguments, pst_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, spark->log_path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    pst_set_spawn_attributes(&attributes);
    int fault = posix_spawn(&spark->process, arguments[0], &actions, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (fault == 0)
        return PST_OK;
    spark->process = 0;
    return pst_fail(error, PST_FAILED, "cannot start %s: %s", arguments[0], strerror(fault));
}

static pst_status submit(pst_spark *spark, const char *socket_path, pst_error *error)
{
    const char *command = NULL;
    PST_TRY(pst_spark_find(spark->arena, &command, error));
    const char *driver = pst_path_join(spark->arena, spark->folder, "penstock_driver.py");
    PST_TRY(save_driver(driver, error));
    /* This very program, even if another has been installed under its name since it started. */
    const char *program = pst_arena_format(spark->arena, "/proc/%d/exe", getpid());
    const char *name = pst_arena_format(spark->arena, "penstock %s", spark->name);
    const char *const arguments[] = {command, "--master", spark->master, "--deploy-mode", "client", "--name",
                                     name,    driver,     socket_path,   program,         NULL};
    return spawn(spark, arguments, error);
}

static pst_status refuse_end(const pst_spark *spark, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "Spark ended early; its messages are in %s", spark->log_path);
}

static bool has_ended(pst_spark *spark)
{
    if (spark->process && waitpid(spark->process, NULL, WNOHANG) != 0)
        spark->process = 0;
    return !spark->process;
}

static pst_status await(pst_spark *spark, int descriptor, pst_error *error)
{
    struct pollfd wanted = {.fd = descriptor, .events = POLLIN};
    while (poll(&wanted, 1, MILLISECONDS_BETWEEN_LOOKS) <= 0) {
        if (spark->stop_requested && *spark->stop_requested)
            return pst_fail(error, PST_FAILED, "stopped on request");
        if (has_ended(spark))
            return refuse_end(spark, error);
    }
    return PST_OK;
}

static pst_status meet_driver(pst_spark *spark, int listener, pst_error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = (size_t)snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", spark->folder);
    if (length >= sizeof address.sun_path)
        return pst_fail(error, PST_FAILED, "%s is too long a path for a socket; set TMPDIR to a shorter one",
                        spark->folder);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 1) != 0)
        return pst_fail_system(error, "cannot listen at %s", address.sun_path);
    PST_TRY(submit(spark, address.sun_path, error));
    PST_TRY(await(spark, listener, error));
    int descriptor = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    spark->socket = (pst_file){"the socket to Spark", descriptor, descriptor >= 0};
    return descriptor >= 0 ? PST_OK : pst_fail_system(error, "cannot accept Spark's driver");
}

/* A message is its size as a uint32_t, and its bytes. An answer is "ok" and a number, or what went wrong. */
static pst_status ask(pst_spark *spark, pst_string request, size_t *number, pst_error *error)
{
    uint32_t size = (uint32_t)request.length;
    if (pst_file_write(&spark->socket, PST_NEXT_BYTES, &size, sizeof size, error) != PST_OK ||
        pst_file_write(&spark->socket, PST_NEXT_BYTES, request.bytes, size, error) != PST_OK)
        return refuse_end(spark, error);
    PST_TRY(await(spark, spark->socket.descriptor, error));
    size_t got = 0;
    if (pst_file_read(&spark->socket, PST_NEXT_BYTES, &size, sizeof size, &got, error) != PST_OK || got < sizeof size)
        return refuse_end(spark, error);
    char *answer = pst_arena_take_zeroed(spark->arena, (size_t)size + 1);
    PST_TRY(pst_file_read(&spark->socket, PST_NEXT_BYTES, answer, size, &got, error));
    if (strncmp(answer, "ok ", strlen("ok ")) != 0)
        return pst_fail(error, PST_FAILED, "%s; Spark's messages are in %s", answer, spark->log_path);
    *number = strtoul(answer + strlen("ok "), NULL, 10);
    return PST_OK;
}

pst_status pst_spark_start(pst_spark *spark, const pst_buffer *briefing, pst_error *error)
{
    PST_TRY(pst_make_scratch_folder(NULL, "penstock-spark", spark->arena, &spark->folder, error));
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    pst_status status = meet_driver(spark, listener, error);
    if (listener >= 0)
        close(listener);
    PST_TRY(status);
    return ask(spark, (pst_string){briefing->bytes, briefing->length}, &spark->cores, error);
}

pst_status pst_spark_run(pst_spark *spark, pst_spark_stage stage, pst_error *error)
{
    const char *request =
        pst_arena_format(spark->arena, "%s %zu %s %zu %zu", stage.name, stage.task_count,
                         stage.input_stage ? stage.input_stage : "-", stage.first_partition, stage.partition_count);
    return ask(spark, pst_string_of(request), &spark->cores, error);
}

void pst_spark_stop(pst_spark *spark)
{
    double deadline = pst_seconds_now() + (spark->socket.is_open ? SECONDS_TO_STOP : 0);
    pst_file_close(&spark->socket);
    while (!has_ended(spark) && pst_seconds_now() < deadline)
        poll(NULL, 0, 2);
    if (!has_ended(spark)) {
        kill(-spark->process, SIGKILL);
        waitpid(spark->process, NULL, 0);
    }
    *spark = (pst_spark){0};
}
