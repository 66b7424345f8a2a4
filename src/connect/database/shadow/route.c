/* Decides where a statement runs, and gives its tables the names that they have in the store. */
#include "connect/database/shadow/internal.h"

enum {
    DEEPEST_NESTING = 32, /* of views and functions */
};

static pst_status refuse(const char *sql, const char *reason, pst_error *error)
{
    const int shown_bytes = 300;
    return pst_fail(error, PST_UNSUPPORTED, "--shadow cannot isolate the statement [%.*s]: %s", shown_bytes, sql,
                    reason);
}

static pst_status admit(const pst_sql_outline *outline, pst_error *error)
{
    return outline->effect == PST_EFFECT_UNKNOWN ? refuse(outline->sql, outline->objection, error) : PST_OK;
}

pst_status pst_shadow_admit_sql(const char *sql, pst_error *error)
{
    pst_arena arena = {0};
    pst_sql_outline outline = pst_sql_outline_of(sql, &arena);
    pst_status status = admit(&outline, error);
    pst_arena_free(&arena);
    return status;
}

/* One statement, or the definition of a view or a function that it uses. */
typedef struct {
    pst_shadowed *shadowed;
    pst_arena *arena;
    pst_sql_outline outline;
    const char *statement;
    int depth;
} reading;

static reading inside(const reading *outer, const char *sql)
{
    return (reading){outer->shadowed, outer->arena, pst_sql_outline_of(sql, outer->arena), outer->statement,
                     outer->depth + 1};
}

static bool is_temporary(const pst_shadowed *self, const pst_outlined_name *name)
{
    return pst_is_one_of(name->name, self->temporary_tables.items, self->temporary_tables.count);
}

static bool has_copy(const pst_shadowed *self, const pst_real_table *table)
{
    const pst_kept_table *kept = pst_ledger_find(&self->ledger, self->server, table->key);
    const pst_kept_table *tried = pst_ledger_find(&self->tried_ledger, self->server, table->key);
    return (kept && kept->kind == PST_KEPT_COPY) || (tried && tried->kind == PST_KEPT_COPY);
}

static pst_status find_copies(const reading *self, bool *reads_copy, pst_error *error);

static pst_status look_into_function(const reading *self, const pst_outlined_name *function, pst_error *error)
{
    pst_shadowed *shadowed = self->shadowed;
    const pst_text_list *bodies;
    PST_TRY(pst_find_function_bodies(shadowed, function->name, &bodies, error));
    PST_EACH (body, *bodies) {
        reading inner = inside(self, *body);
        bool reads_copy = false;
        /* SELECT INTO only sets a variable there. */
        PST_EACH (name, inner.outline.names) {
            if (name->role == PST_NAME_CREATED ||
                (name->role == PST_NAME_CALLED && pst_same_name(name->name, function->name)))
                name->role = PST_NAME_COLUMN;
        }
        const char *fault = pst_routine_may_write(*body) ? "may change data" : NULL;
        if (!fault)
            PST_TRY(find_copies(&inner, &reads_copy, error));
        fault = reads_copy ? "would read the real table where the shadow has a copy" : fault;
        if (fault)
            return refuse(self->statement, pst_arena_format(self->arena, "the function %s %s", function->name, fault),
                          error);
    }
    return PST_OK;
}

static pst_status find_copies(const reading *self, bool *reads_copy, pst_error *error)
{
    if (self->depth > DEEPEST_NESTING)
        return refuse(self->statement, "its views or functions call each other without end", error);
    PST_EACH (name, self->outline.names) {
        if (name->role == PST_NAME_CALLED)
            PST_TRY(look_into_function(self, name, error));
        if (!pst_name_is_table(name))
            continue;
        const pst_real_table *table;
        if (is_temporary(self->shadowed, name)) {
            *reads_copy = true;
            continue;
        }
        PST_TRY(pst_find_real_table(self->shadowed, name, &table, error));
        if (has_copy(self->shadowed, table)) {
            *reads_copy = true;
        } else if (table->view) {
            reading inner = inside(self, table->view);
            PST_TRY(find_copies(&inner, reads_copy, error));
        }
    }
    return PST_OK;
}

static pst_status rewrite(const reading *self, const char **sql, pst_error *error);

static pst_status place_table(const reading *self, const pst_outlined_name *name, const char **placed, pst_error *error)
{
    pst_shadowed *shadowed = self->shadowed;
    const pst_real_table *table;
    PST_TRY(pst_find_real_table(shadowed, name, &table, error));
    bool is_copied = has_copy(shadowed, table);
    /* A common table expression, DUAL, or a mistake that the store will report. */
    if (!table->exists && !is_copied && name->role != PST_NAME_CREATED)
        return PST_OK;
    const char *view = NULL;
    if (table->view && !is_copied) {
        if (name->role != PST_NAME_READ)
            return refuse(self->statement, pst_arena_format(self->arena, "it changes the view %s", name->name), error);
        reading inner = inside(self, table->view);
        bool reads_copy = false;
        PST_TRY(find_copies(&inner, &reads_copy, error));
        if (reads_copy)
            PST_TRY(rewrite(&inner, &view, error));
    }
    return pst_keep_table(shadowed, table, name->role, view, self->arena, placed, error);
}

/* No name keeps its owner, which on a named connection could lead back to the real table. */
static pst_status new_text(const reading *self, const pst_outlined_name *name, const char **text, pst_error *error)
{
    pst_shadowed *shadowed = self->shadowed;
    bool is_quoted = strchr("\"]`", name->text.bytes[name->text.length - 1]) != NULL;
    const char *own = is_quoted ? pst_sql_name(shadowed->store->dialect, name->name, self->arena) : name->name;
    *text = *name->owner || *name->catalog ? own : NULL;
    if (name->role == PST_NAME_COLUMN)
        *text = pst_arena_text_of_length(self->arena, name->last_two.bytes, name->last_two.length);
    if (name->role == PST_NAME_CALLED && *text)
        return refuse(self->statement,
                      pst_arena_format(self->arena, "it would call %s.%s among the copies", name->owner, name->name),
                      error);
    if (name->role == PST_NAME_TEMPORARY && !is_temporary(shadowed, name))
        *PST_APPEND(&shadowed->base.arena, shadowed->temporary_tables) =
            pst_arena_text(&shadowed->base.arena, name->name);
    if (!pst_name_is_table(name) || is_temporary(shadowed, name))
        return PST_OK;
    PST_TRY(place_table(self, name, text, error));
    if (*text && name->is_in_from && !name->alias && !pst_same_name(*text, own))
        *text = pst_arena_format(self->arena, "%s %s", *text, own);
    return PST_OK;
}

static pst_status rewrite(const reading *self, const char **sql, pst_error *error)
{
    if (self->outline.has_database_link)
        return refuse(self->statement, "it uses a database link", error);
    /* MySQL reads these otherwise than the outline does, so a table could keep its owner unseen. */
    const char *own = self->outline.sql;
    if (self->shadowed->store->dialect->vendor == PST_VENDOR_MYSQL &&
        (strstr(own, "\\'") || strstr(own, "\\\"") || strstr(own, "/*!") || strstr(own, "/*M!") || strstr(own, "# ")))
        return refuse(self->statement, "a backslash or a comment in it may hide a table", error);
    bool becomes_delete = self->outline.truncates && self->outline.names.count == 1 &&
                          self->shadowed->store->dialect->vendor == PST_VENDOR_SQLITE;
    pst_buffer result = {0};
    const char *rest = self->outline.sql;
    pst_status status = PST_OK;
    PST_EACH (name, self->outline.names) {
        const char *text = NULL;
        if (status == PST_OK)
            status = new_text(self, name, &text, error);
        pst_string replacement = text ? pst_string_of(text) : name->text;
        pst_string before =
            becomes_delete ? pst_string_of("DELETE FROM ") : (pst_string){rest, (size_t)(name->text.bytes - rest)};
        pst_buffer_add(&result, before.bytes, before.length);
        pst_buffer_add(&result, replacement.bytes, replacement.length);
        rest = becomes_delete ? "" : name->text.bytes + name->text.length;
    }
    pst_buffer_add_text(&result, rest);
    *sql = pst_buffer_finish(&result, self->arena);
    return status;
}

pst_status pst_route_statement(pst_shadowed *self, const char *sql, pst_arena *arena, pst_shadow_route *route,
                               pst_error *error)
{
    reading statement = {self, arena, pst_sql_outline_of(sql, arena), sql, 0};
    pst_sql_effect effect = statement.outline.effect;
    *route = (pst_shadow_route){.sql = sql, .sets_up = effect == PST_EFFECT_SETS_UP};
    PST_TRY(admit(&statement.outline, error));
    if (effect == PST_EFFECT_TENDS)
        return PST_OK;
    if (self->ledger.generation != pst_ledger_generation())
        PST_TRY(pst_ledger_read(&self->ledger, self->shadow->folder, &self->base.arena, error));
    bool reads_copy = false;
    PST_TRY(find_copies(&statement, &reads_copy, error));
    route->database = self->real;
    if (effect == PST_EFFECT_SETS_UP || (effect == PST_EFFECT_READS && !reads_copy))
        return PST_OK;
    PST_TRY(pst_open_store(self, error));
    route->database = self->store;
    return rewrite(&statement, &route->sql, error);
}
