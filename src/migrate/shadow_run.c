#include "migrate/shadow_run.h"

#include "base/leftovers.h"
#include "base/shadow_paths.h"
#include "connect/database/shadow/shadow.h"
#include "migrate/database_work.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

static pst_status find_store(const pst_options *options, const pst_connection *written, pst_arena *arena,
                             pst_connection *store, pst_error *error)
{
    const pst_connection *given = pst_connections_find(&options->connections, written->url);
    const pst_connection *named = pst_connections_find(&options->service.connections, written->url);
    if (given)
        *store = *given;
    else
        PST_TRY(pst_service_connection(&options->service, named ? named : written, arena, store, error));
    store->name = written->name;
    store->may_create = true;
    return pst_url_check(store->url, error);
}

pst_status pst_shadow_set_up(const char *folder, pst_options *options, pst_arena *arena, pst_error *error)
{
    pst_path_rules *rules = &options->service.path_rules;
    const char *place = pst_path_resolved(folder, arena);
    const char *root = pst_path_resolved(options->root, arena);
    if (pst_path_is_within(root, place))
        return pst_fail(error, PST_INVALID, "--shadow needs a folder of its own, and %s holds the root", folder);
    /* Such as a second root, whose real files would be replaced. */
    if (access(pst_path_join(arena, place, PST_SERVICE_FILE_NAME), F_OK) == 0)
        return pst_fail(error, PST_INVALID, "--shadow needs a folder of its own, and %s has a service file", folder);
    struct timeval now;
    gettimeofday(&now, NULL);
    pst_shadow *shadow = PST_NEW(arena, pst_shadow);
    *shadow = (pst_shadow){
        .folder = pst_path_join(arena, place, "Databases"),
        .start = now.tv_sec * 1000000 + now.tv_usec,
        .procedures = options->service.shadow.procedures,
    };
    PST_EACH (written, options->service.shadow.stores)
        PST_TRY(pst_in_context(find_store(options, written, arena, PST_APPEND(arena, shadow->stores), error), error,
                               "%s: shadow: connection %s", options->service.path, written->name));
    rules->shadow_folder = place;
    rules->real_root = root;
    options->shadow = shadow;
    return PST_OK;
}

typedef struct {
    pst_shadow shadow;
    pst_prober prober;
    pst_text_list remarks; /* in the prober's arena */
} trial;

static void connect_to_trial(void *self, pst_connection *connection)
{
    connection->shadow = &((trial *)self)->shadow;
}

static const char *change_of(const pst_table *table, const pst_dialect *dialect, pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "DELETE FROM ");
    pst_dialect_add_dotted_name(dialect, table->name, &sql);
    return pst_buffer_finish(&sql, arena);
}

static pst_status try_work(void *state, pst_blueprint *blueprint, const pst_database_work *work, pst_database *database,
                           pst_error *error)
{
    trial *self = state;
    pst_arena *arena = &self->prober.arena;
    if (work->kind == PST_WORK_PROCEDURE) {
        PST_TRY(pst_shadow_admit_procedure(&self->shadow, work->text, error));
        if (pst_same_name(pst_settings_find(&self->shadow.procedures, work->text), "skip"))
            *PST_APPEND(arena, self->remarks) =
                pst_arena_format(arena, "--shadow leaves out the procedure %s", work->text);
        return PST_OK;
    }
    if (work->kind == PST_WORK_FROM_ROWS) {
        *PST_APPEND(arena, self->remarks) = pst_arena_format(
            arena, "the SQL of %s comes from its rows, so a statement that cannot be isolated will fail only then",
            work->instance);
        return PST_OK;
    }
    const pst_dialect *dialect = database ? pst_database_dialect(database) : pst_dialect_of(PST_VENDOR_OTHER);
    const char *sql;
    PST_TRY(pst_work_sql(work, dialect, blueprint, &sql, error));
    if (work->table)
        sql = change_of(work->table, dialect, blueprint->arena);
    return database ? pst_shadow_try(database, sql, arena, &self->remarks, error) : pst_shadow_admit_sql(sql, error);
}

static void try_session(void *state, pst_blueprint *blueprint)
{
    trial *self = state;
    pst_probe_database_work(&self->prober, blueprint, &(pst_work_judge){self, connect_to_trial, try_work});
}

static pst_status check_twice(pst_launch *launch, trial *self, pst_findings *findings, pst_error *error)
{
    pst_inspector inspector = {.self = self, .look_at_session = try_session};
    launch->options.inspector = &inspector;
    /* The first round learns which tables get copies, so that the second sees all the SQL that reads one. */
    pst_launch first = *launch;
    pst_status status = pst_launch_check(&first, &(pst_findings){0}, error);
    if (status == PST_OK)
        status = pst_launch_check(launch, findings, error);
    launch->options.inspector = NULL;
    return status;
}

pst_status pst_shadow_check(pst_launch *launch, pst_findings *findings, pst_text_list *remarks, pst_error *error)
{
    const char *place = launch->options.service.path_rules.shadow_folder;
    PST_TRY(pst_make_folders(place, error));
    trial self = {.shadow = *launch->options.shadow};
    self.shadow.tried = launch->options.shadow;
    pst_arena arena = {0};
    pst_status status = pst_make_scratch_folder(place, "trial", &arena, &self.shadow.folder, error);
    if (status == PST_OK)
        status = check_twice(launch, &self, findings, error);
    pst_arena_free(&arena);
    PST_EACH (remark, self.remarks) {
        if (!pst_is_one_of(*remark, remarks->items, remarks->count))
            *PST_APPEND(launch->arena, *remarks) = pst_arena_text(launch->arena, *remark);
    }
    pst_arena_free(&self.prober.arena);
    return status;
}

pst_status pst_shadow_start(const pst_options *options, pst_arena *arena, pst_error *error)
{
    const char *place = options->service.path_rules.shadow_folder;
    pst_options real = *options;
    real.shadow = NULL;
    real.service.path_rules.shadow_folder = NULL;
    const char *real_path;
    const char *own_path;
    PST_TRY(pst_state_path(&real, arena, &real_path, error));
    PST_TRY(pst_state_path(options, arena, &own_path, error));
    if (pst_path_is_within(pst_path_resolved(real_path, arena), place) ||
        !pst_path_is_within(pst_path_resolved(own_path, arena), place))
        return pst_fail(error, PST_INVALID, "--shadow needs a folder of its own, and %s shares the real state", place);
    /* For the commands that are allowed. */
    setenv("PENSTOCK_SHADOW", place, true);
    pst_store *store;
    PST_TRY(pst_store_open(own_path, &store, error));
    pst_status status = pst_store_seed(store, real_path, error);
    pst_store_close(store);
    return status;
}
