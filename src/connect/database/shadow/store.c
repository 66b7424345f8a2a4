/* Where the tables of one real database are kept, and bringing them there. */
#include "connect/database/shadow/internal.h"

static const char plain_letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

static char *made_plain(const char *name, pst_arena *arena)
{
    char *plain = pst_arena_text(arena, name + strspn(name, "$"));
    for (char *odd = plain + strspn(plain, plain_letters); *odd; odd += strspn(odd, plain_letters))
        *odd = '_';
    return plain;
}

static const char *new_file_name(const pst_shadowed *self, pst_arena *arena)
{
    const char *stem = made_plain(self->base.spec.connection->name, arena);
    const char *name = pst_arena_format(arena, "%s.db", stem);
    PST_EACH (table, self->ledger.tables) {
        if (pst_same_name(table->store, name))
            return pst_arena_format(arena, "%s_%.8s.db", stem, self->server);
    }
    return name;
}

/* A database keeps the store of its first table, whichever connection leads to it later. */
pst_status pst_choose_store(pst_shadowed *self, pst_error *error)
{
    pst_arena *arena = &self->base.arena;
    const char *own_name = self->base.spec.connection->name;
    const pst_connection *named = pst_connections_find(&self->shadow->stores, own_name);
    named = named ? named : pst_connections_find(&self->shadow->stores, "*");
    const pst_kept_table *earlier = pst_ledger_find(&self->tried_ledger, self->server, NULL);
    earlier = earlier ? earlier : pst_ledger_find(&self->ledger, self->server, NULL);
    if (earlier && named && earlier->store[0] != '@')
        return pst_fail(
            error, PST_INVALID,
            "the copies of connection %s are in %s already; use an empty shadow folder to keep them elsewhere",
            own_name, earlier->store);
    self->store_name = named ? pst_arena_format(arena, "@%s", named->name) : new_file_name(self, arena);
    self->store_name = earlier ? earlier->store : self->store_name;
    if (pst_store_is_named(self)) {
        named = pst_connections_find(&self->shadow->stores, self->store_name + 1);
        if (!named)
            return pst_fail(error, PST_INVALID,
                            "the copies of connection %s are on a connection that the service file no longer names",
                            self->store_name + 1);
        self->store_connection = *named;
    } else {
        self->store_connection = (pst_connection){
            .url = pst_arena_format(arena, "sqlite:%s/%s", self->shadow->folder, self->store_name),
            .transaction_sql = "",
        };
    }
    self->store_connection.name = pst_arena_format(arena, "%s (shadow)", own_name);
    /* The tables that a foreign key leads to may have no copies. */
    if (pst_url_scheme(self->store_connection.url) == PST_SCHEME_SQLITE)
        self->store_connection.connection_sql = "PRAGMA foreign_keys = OFF";
    return PST_OK;
}

static pst_status confirm_named_store(pst_shadowed *self, pst_error *error)
{
    const char *name = self->base.spec.connection->name;
    const pst_dialect *dialect = self->store->dialect;
    if (dialect->vendor != PST_VENDOR_SQLITE && dialect != self->real->dialect)
        return pst_fail(error, PST_UNSUPPORTED, "connection %s is %s, so its copies cannot be kept on %s", name,
                        self->real->dialect->name, dialect->name);
    const char *facts[3];
    PST_TRY(pst_identify_server(self->store, &self->base.arena, facts, error));
    /* A schema of PostgreSQL is too thin a wall: functions and defaults reach through it. */
    bool is_same_place = dialect->vendor == PST_VENDOR_POSTGRESQL ||
                         (pst_same_name(facts[1], self->usual_catalog) && pst_same_name(facts[2], self->usual_owner));
    if (strcmp(facts[0], self->server) == 0 && is_same_place)
        return pst_fail(error, PST_INVALID, "the connection for the copies of %s leads to the real database", name);
    return PST_OK;
}

pst_status pst_open_store(pst_shadowed *self, pst_error *error)
{
    if (self->store)
        return PST_OK;
    if (!pst_store_is_named(self)) {
        PST_TRY(pst_make_folders(self->shadow->folder, error));
        self->store_connection.may_create = true;
    }
    pst_database_spec spec = self->base.spec;
    spec.connection = &self->store_connection;
    self->store_connection.is_read_only = self->shadow->tried && pst_store_is_named(self);
    PST_TRY(pst_database_open(&spec, &self->store, error));
    pst_status status = pst_store_is_named(self) ? confirm_named_store(self, error) : PST_OK;
    if (status == PST_OK && self->base.is_in_transaction)
        status = pst_database_begin(self->store, error);
    if (status == PST_OK && self->base.is_in_transaction && self->base.has_savepoint)
        status = pst_database_set_savepoint(self->store, error);
    if (status != PST_OK) {
        pst_database_close(self->store);
        self->store = NULL;
    }
    return status;
}

/* A table keeps its own name unless one of another owner has taken it. */
static const char *new_table_name(const pst_shadowed *self, const pst_real_table *table, pst_arena *arena)
{
    PST_EACH (kept, self->ledger.tables) {
        if (strcmp(kept->store, self->store_name) == 0 && pst_same_name(kept->name, table->name))
            return made_plain(pst_arena_format(arena, "%s_%zu", table->key, self->ledger.tables.count), arena);
    }
    return table->name;
}

static const char *as_sql(const pst_shadowed *self, const char *name, pst_arena *arena)
{
    return pst_sql_name(self->store->dialect, name, arena);
}

static bool is_in_store(pst_database *store, const char *name, pst_arena *arena)
{
    pst_column_storage storage;
    pst_error ignored;
    const char *probe = pst_arena_format(arena, "SELECT 1 FROM %s WHERE 1 = 0", name);
    return pst_database_probe(store, probe, &storage, &ignored) == PST_OK;
}

static pst_status refuse_foreign_table(const pst_shadowed *self, const char *name, pst_error *error)
{
    return pst_fail(error, PST_INVALID,
                    "connection %s has a table %s that this shadow did not make; name an empty database for the copies",
                    self->store_connection.name, name);
}

/* One table on its way to the store, over a connection of its own, so that no job's rollback takes it away. */
typedef struct {
    pst_shadowed *shadowed;
    pst_file ledger;
    pst_database *store;
    const pst_real_table *table;
    pst_name_role role;
    const char *view;
} delivery;

static pst_status make_room(delivery *self, const pst_kept_table *earlier, pst_kept_table entry, const char *name,
                            pst_error *error)
{
    pst_shadowed *shadowed = self->shadowed;
    pst_arena *arena = &shadowed->base.arena;
    if (!is_in_store(self->store, name, arena)) {
        /* From here on the name is ours, even if the process is killed half way. */
        entry.kind = self->view ? PST_KEPT_VIEW : PST_KEPT_MIRROR;
        entry.time = 0;
        return pst_ledger_add(shadowed, &self->ledger, entry, error);
    }
    if (!earlier)
        return refuse_foreign_table(shadowed, name, error);
    bool cascades = self->store->dialect->vendor == PST_VENDOR_POSTGRESQL;
    const char *sql = pst_arena_format(arena, "DROP %s %s%s", earlier->kind == PST_KEPT_VIEW ? "VIEW" : "TABLE", name,
                                       cascades ? " CASCADE" : "");
    return pst_database_execute(self->store, sql, NULL, error);
}

static pst_status bring(delivery *self, const pst_kept_table *earlier, pst_kept_table entry, pst_error *error)
{
    pst_shadowed *shadowed = self->shadowed;
    pst_arena *arena = &shadowed->base.arena;
    const char *name = as_sql(shadowed, entry.name, arena);
    pst_database_spec spec = shadowed->store->spec;
    spec.use = PST_DATABASE_READ;
    PST_TRY(pst_database_open(&spec, &self->store, error));
    PST_TRY(make_room(self, earlier, entry, name, error));
    if (self->view)
        return pst_database_execute(self->store, pst_arena_format(arena, "CREATE VIEW %s%s", name, self->view), NULL,
                                    error);
    bool has_rows = !shadowed->shadow->tried && (self->role != PST_NAME_EMPTIED || shadowed->base.is_in_transaction);
    if (!self->table->exists)
        return PST_OK;
    return pst_in_context(pst_copy_table(shadowed->real, self->table, self->store, entry.name, has_rows, error), error,
                          "copying %s", self->table->written);
}

static bool is_fresh(const pst_shadowed *self, const pst_kept_table *kept, const char *view)
{
    return kept && (kept->kind == PST_KEPT_COPY ||
                    (kept->time >= self->shadow->start && (kept->kind == PST_KEPT_VIEW) == (view != NULL)));
}

static pst_status deliver(delivery *self, pst_error *error)
{
    pst_shadowed *shadowed = self->shadowed;
    PST_TRY(pst_ledger_lock(shadowed, &self->ledger, error));
    const pst_kept_table *earlier = pst_ledger_find(&shadowed->ledger, shadowed->server, self->table->key);
    if (earlier && earlier->kind == PST_KEPT_COPY)
        return PST_OK;
    pst_kept_table entry = {
        .server = shadowed->server,
        .store = shadowed->store_name,
        .key = self->table->key,
        .name = earlier ? earlier->name : new_table_name(shadowed, self->table, &shadowed->base.arena),
        .kind = self->view ? PST_KEPT_VIEW : PST_KEPT_MIRROR,
        .time = shadowed->shadow->start,
    };
    if (!is_fresh(shadowed, earlier, self->view))
        PST_TRY(bring(self, earlier, entry, error));
    if (self->role != PST_NAME_READ)
        entry.kind = PST_KEPT_COPY;
    return pst_ledger_add(shadowed, &self->ledger, entry, error);
}

/* A trial writes nothing on a named connection, and only makes sure that the run could. */
static pst_status try_named_store(pst_shadowed *self, const pst_real_table *table, const char **name, pst_error *error)
{
    pst_arena *arena = &self->base.arena;
    *name = as_sql(self, table->name, arena);
    bool is_ours = false;
    PST_EACH (kept, self->tried_ledger.tables)
        is_ours |= strcmp(kept->store, self->store_name) == 0 && pst_same_name(kept->name, table->name);
    if (!is_ours && is_in_store(self->store, *name, arena))
        return refuse_foreign_table(self, *name, error);
    return PST_OK;
}

pst_status pst_keep_table(pst_shadowed *self, const pst_real_table *table, pst_name_role role, const char *view,
                          pst_arena *arena, const char **name, pst_error *error)
{
    if (self->store_connection.is_read_only)
        return try_named_store(self, table, name, error);
    const pst_kept_table *kept = pst_ledger_find(&self->ledger, self->server, table->key);
    if (!is_fresh(self, kept, view) || (role != PST_NAME_READ && kept->kind != PST_KEPT_COPY)) {
        delivery work = {.shadowed = self, .table = table, .role = role, .view = view};
        pst_status status = deliver(&work, error);
        pst_database_close(work.store);
        pst_file_close(&work.ledger);
        PST_TRY(status);
        kept = pst_ledger_find(&self->ledger, self->server, table->key);
    }
    *name = as_sql(self, kept->name, arena);
    return PST_OK;
}
