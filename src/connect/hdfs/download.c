#include "connect/hdfs/download.h"

#include "base/memory.h"
#include "connect/hdfs/request.h"

#include <errno.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RANGE_BYTES = 4 << 20,
    MOST_FETCHERS = 4,
};

struct pst_download {
    const pst_connection *connection;
    const pst_hdfs_file *file;
    uint64_t range_count;
    int socket; /* unlike a pipe, it can be shut under a writer that waits, and raises no signal */
    pthread_t fetchers[MOST_FETCHERS];
    size_t fetcher_count;
    atomic_uint_fast64_t next_range;
    atomic_bool is_over;

    pthread_mutex_t lock;
    pthread_cond_t moved;
    uint64_t due_range;
    pst_status status;
    pst_error error;
};

static void stop(pst_download *self, pst_status status, const pst_error *error)
{
    pthread_mutex_lock(&self->lock);
    if (!self->is_over && status != PST_OK) {
        self->status = status;
        self->error = *error;
    }
    self->is_over = true;
    pthread_cond_broadcast(&self->moved);
    pthread_mutex_unlock(&self->lock);
    shutdown(self->socket, SHUT_RDWR);
}

static bool await_turn(pst_download *self, uint64_t range)
{
    pthread_mutex_lock(&self->lock);
    while (self->due_range != range && !self->is_over)
        pthread_cond_wait(&self->moved, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return !self->is_over;
}

static void pass_turn(pst_download *self)
{
    pthread_mutex_lock(&self->lock);
    self->due_range++;
    pthread_cond_broadcast(&self->moved);
    pthread_mutex_unlock(&self->lock);
}

static pst_status hand_over(const pst_download *self, pst_string bytes, pst_error *error)
{
    while (bytes.length > 0) {
        ssize_t count = send(self->socket, bytes.bytes, bytes.length, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return pst_fail_system(error, "cannot read %s", self->file->path);
        if (count > 0)
            bytes = (pst_string){bytes.bytes + count, bytes.length - (size_t)count};
    }
    return PST_OK;
}

/* Each range is a request of its own, so they could come from two versions of the file. */
static pst_status check_unchanged(pst_hdfs *client, const pst_hdfs_file *file, pst_error *error)
{
    pst_hdfs_file now;
    PST_TRY(pst_hdfs_look(client, file->path, &now, error));
    if (!now.exists || now.identity != file->identity || now.modified != file->modified || now.size != file->size)
        return pst_fail(error, PST_FAILED, "%s changed while it was being read", file->path);
    return PST_OK;
}

static pst_status fetch_ranges(pst_download *self, pst_hdfs *client, pst_error *error)
{
    client->is_cancelled = &self->is_over;
    for (uint64_t range = self->next_range++; range < self->range_count; range = self->next_range++) {
        uint64_t offset = range * RANGE_BYTES;
        uint64_t rest = self->file->size - offset;
        pst_string bytes;
        pst_status status =
            pst_hdfs_read(client, self->file->path, offset, rest < RANGE_BYTES ? rest : RANGE_BYTES, &bytes, error);
        if (!await_turn(self, range))
            return PST_OK;
        PST_TRY(status);
        PST_TRY(hand_over(self, bytes, error));
        if (range + 1 == self->range_count) {
            PST_TRY(check_unchanged(client, self->file, error));
            stop(self, PST_OK, error);
        }
        pass_turn(self);
    }
    return PST_OK;
}

static void *fetch(void *context)
{
    pst_download *self = context;
    pst_hdfs *client;
    pst_error error;
    pst_status status = pst_hdfs_open(self->connection, &client, &error);
    if (status == PST_OK)
        status = fetch_ranges(self, client, &error);
    if (status != PST_OK)
        stop(self, status, &error);
    pst_hdfs_close(client);
    return NULL;
}

pst_status pst_download_start(const pst_connection *connection, const pst_hdfs_file *file, pst_download **download,
                              pst_file *stream, pst_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return pst_fail_system(error, "cannot read %s", file->path);
    *stream = (pst_file){.path = file->path, .descriptor = ends[0], .is_open = true};
    pst_download *self = pst_allocate_zeroed(1, sizeof *self);
    *download = self;
    self->connection = connection;
    self->file = file;
    self->range_count = file->size ? (file->size - 1) / RANGE_BYTES + 1 : 1;
    self->socket = ends[1];
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->moved, NULL);
    while (self->fetcher_count < MOST_FETCHERS && self->fetcher_count < self->range_count &&
           pthread_create(&self->fetchers[self->fetcher_count], NULL, fetch, self) == 0)
        self->fetcher_count++;
    return self->fetcher_count ? PST_OK : pst_fail(error, PST_FAILED, "cannot start a thread to read %s", file->path);
}

pst_status pst_download_end(pst_download **download, pst_error *error)
{
    pst_download *self = *download;
    if (!self)
        return PST_OK;
    stop(self, PST_OK, error);
    for (size_t i = 0; i < self->fetcher_count; i++)
        pthread_join(self->fetchers[i], NULL);
    pst_status status = self->status;
    if (status != PST_OK)
        *error = self->error;
    close(self->socket);
    pthread_cond_destroy(&self->moved);
    pthread_mutex_destroy(&self->lock);
    pst_free(self);
    *download = NULL;
    return status;
}
