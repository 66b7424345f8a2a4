#include "testdata/files/files.h"

#include "base/file.h"
#include "testdata/files/storage.h"
#include "testdata/places.h"
#include "testdata/tables.h"

static bool is_given(const pst_level *level, const char *key)
{
    return pst_level_value(level, key).node != NULL;
}

const char *pst_quotes_in(const pst_level *level, const pst_place *place)
{
    if (is_given(level, "quotes"))
        return pst_level_text(level, "quotes");
    return place->is_csv ? "Double" : "None";
}

bool pst_keeps_its_form(const pst_test_table *table)
{
    return table->form >= PST_FORM_RECORDS && table->to && table->to->folder && !table->to->is_csv;
}

/* An absolute name stays on the folder's cluster. */
static const char *path_beside(const pst_test_plan *plan, const char *folder, const char *name)
{
    if (*name != '/' || !pst_path_is_hdfs(folder))
        return pst_path_join(plan->arena, folder, name);
    const char *server = strchr(folder, '/') + 2;
    return pst_arena_format(plan->arena, "%.*s%s", (int)(server + strcspn(server, "/") - folder), folder, name);
}

/* With the name cleared, the directory is the whole path. */
static pst_status find_path(const pst_test_plan *plan, const pst_level *level, const pst_place *place,
                            const char *name_key, const char **path, pst_error *error)
{
    const char *directory = "";
    const char *name = "";
    PST_TRY(
        pst_pasted_setting(plan, level, place->is_target ? "target_directory" : "source_directory", &directory, error));
    PST_TRY(pst_pasted_setting(plan, level, name_key, &name, error));
    *path = *directory ? pst_path_join(plan->arena, plan->file->folder, directory) : place->folder;
    if (*directory && pst_path_is_hdfs(place->folder))
        *path = path_beside(plan, place->folder, directory);
    if (*name)
        *path = path_beside(plan, *path, name);
    return PST_OK;
}

void pst_add_structure(pst_schema_table *shape, const pst_schema_table *outer, pst_arena *arena)
{
    pst_schema_add_column(shape, PST_ROW_NUMBER, "bigint", arena);
    pst_schema_index *key = PST_APPEND(arena, shape->indexes);
    *key = (pst_schema_index){.name = "", .kind = PST_INDEX_PRIMARY, .is_constraint = true, .definition = ""};
    *PST_APPEND(arena, key->columns) = PST_ROW_NUMBER;
    if (!outer)
        return;
    pst_schema_add_column(shape, PST_OUTER_ROW_NUMBER, "bigint", arena);
    pst_schema_foreign_key *link = PST_APPEND(arena, shape->foreign_keys);
    *link = (pst_schema_foreign_key){"", .parent_schema = "", .parent_table = outer->name,
                                     .parent_columns = key->columns, .options = ""};
    *PST_APPEND(arena, link->columns) = PST_OUTER_ROW_NUMBER;
}

pst_test_table *pst_add_file_table(pst_test_plan *plan, pst_level *level, pst_schema_table *shape,
                                   const pst_fields *fields, pst_place *place)
{
    pst_test_table *table = pst_add_test_table(plan, level, shape->name, shape, place);
    size_t structure_count = table->columns.count - fields->count;
    for (size_t i = 0; i < table->columns.count; i++) {
        pst_test_column *column = table->columns.items[i];
        column->is_structure = i < structure_count;
        if (column->is_structure)
            column->port = column->shape->name;
        else
            column->field = fields->items[i - structure_count];
    }
    return table;
}

static pst_status plan_path(const pst_test_plan *plan, const pst_level *level, const char *key, const char **path,
                            pst_error *error)
{
    PST_TRY(pst_pasted_setting(plan, level, key, path, error));
    *path = pst_path_join(plan->arena, plan->file->folder, *path);
    return PST_OK;
}

static pst_status find_outer_segment(const pst_test_plan *plan, const pst_level *level, const pst_test_table *holder,
                                     pst_test_table **outer, pst_error *error)
{
    const char *name = pst_level_text(level, "parent");
    for (size_t i = 0; holder && i < holder->members.count; i++)
        *outer = pst_same_name(holder->members.items[i]->shape->name, name) ? holder->members.items[i] : *outer;
    if (*name && !*outer)
        return pst_refuse_setting(plan, level, "parent", error,
                                  "parent must be a segment of the unload file that stands before this one");
    return PST_OK;
}

/* holder is NULL but for the later segments of an unload. */
static pst_status add_records(pst_test_plan *plan, pst_level *level, pst_place *place, pst_test_table *holder,
                              pst_error *error)
{
    bool is_segment = pst_level_flag(level, "unload_file");
    pst_schema_table *shape = pst_schema_new_table("", level->name, plan->arena);
    pst_test_table *outer = NULL;
    const char *copybook = "";
    pst_fields fields = {0};
    if (!is_given(level, "copybook"))
        return pst_yaml_fail(level->node, error, "the segment %s needs a copybook", level->name);
    PST_TRY(find_outer_segment(plan, level, holder, &outer, error));
    if (is_segment)
        pst_add_structure(shape, outer ? outer->shape : NULL, plan->arena);
    PST_TRY(plan_path(plan, level, "copybook", &copybook, error));
    PST_TRY(pst_read_copybook(copybook, is_segment ? pst_level_count(level, "segment_data_offset") : 0, plan->arena,
                              shape, &fields, error));
    if (pst_level_section(level, "columns"))
        return pst_yaml_fail(pst_level_section(level, "columns"), error, "the copybook gives the columns");
    PST_TRY(pst_read_declarations(plan, level, shape, false, error));
    pst_test_table *table = pst_add_file_table(plan, level, shape, &fields, place);
    table->form = PST_FORM_RECORDS;
    table->outer = outer;
    if (holder) {
        table->holder = holder;
        *PST_APPEND(plan->arena, holder->members) = table;
    }
    return PST_OK;
}

/* The encoding is the target's, unless only the source is a file or the bytes of records are copied as they are. */
static pst_status imply_source_settings(pst_test_plan *plan, pst_level *level, const pst_place *place, pst_error *error)
{
    bool is_unload = pst_level_flag(level, "unload_file");
    bool is_records = is_unload || is_given(level, "copybook");
    const char *ending = place->is_csv ? "csv" : "dat";
    pst_level_imply(level, "source_file",
                    pst_arena_format(plan->arena, "%s.%s", is_unload ? level->outer->name : level->name, ending),
                    "default", plan->arena);
    pst_place *target = NULL;
    PST_TRY(pst_find_place(plan, level, "target", &target, error));
    if (is_given(level, "encoding") && target && (!target->folder || (is_records && !target->is_csv)))
        pst_level_imply(level, "source_encoding", pst_level_text(level, "encoding"), "encoding", plan->arena);
    if (is_records)
        pst_level_imply(level, "source_encoding", "Latin1", "default", plan->arena);
    if (is_unload)
        pst_level_imply(level, "record_end", "RDW", "unload_file", plan->arena);
    if (place->is_csv)
        pst_level_imply(level, "quotes", "Double", "csv:", plan->arena);
    return PST_OK;
}

static pst_status add_file(pst_test_plan *plan, pst_level *level, pst_test_table **holder, pst_error *error)
{
    pst_place *place = NULL;
    const char *path = "";
    const char *xsd = "";
    PST_TRY(pst_find_place(plan, level, "source", &place, error));
    if (!place->folder)
        return pst_refuse_setting(plan, level, "source", error,
                                  "a file cannot come from a database; make that a source of its own");
    PST_TRY(imply_source_settings(plan, level, place, error));
    PST_TRY(find_path(plan, level, place, "source_file", &path, error));
    size_t first = plan->tables.count;
    if (is_given(level, "xsd")) {
        PST_TRY(plan_path(plan, level, "xsd", &xsd, error));
        PST_TRY(pst_add_document_tables(plan, level, xsd, place, error));
    } else if (is_given(level, "copybook") || pst_level_flag(level, "unload_file")) {
        PST_TRY(add_records(plan, level, place, *holder, error));
    } else {
        pst_schema_table *shape = pst_schema_new_table("", level->name, plan->arena);
        PST_TRY(pst_describe_flat_file(plan, level, place, path, shape, error));
        pst_add_test_table(plan, level, shape->name, shape, place)->form = PST_FORM_FLAT;
    }
    if (!*holder && pst_level_flag(level, "unload_file"))
        *holder = plan->tables.items[first];
    for (size_t i = first; i < plan->tables.count; i++)
        plan->tables.items[i]->source_path = *holder && (*holder)->source_path ? (*holder)->source_path : path;
    return PST_OK;
}

static bool is_named_by_table(const pst_level *source, const char *file, const char *name)
{
    PST_EACH (level, source->inner) {
        if (is_given(*level, "source_file")
                ? strcmp(pst_path_base_name(pst_level_text(*level, "source_file")), file) == 0
                : strcmp((*level)->name, name) == 0)
            return true;
    }
    return false;
}

/* A folder of CSV files is taken whole, like a database. Other files are looked for only when the plan names none. */
static pst_status add_unnamed_files(pst_test_plan *plan, pst_level *source, const pst_place *place, pst_error *error)
{
    const char *path = "";
    if (source->inner.count > 0 && (!place->is_csv || is_given(source, "source_file")))
        return PST_OK;
    PST_TRY(find_path(plan, source, place, "source_file", &path, error));
    if (!is_given(source, "source_file"))
        path = pst_path_join(plan->arena, path, place->is_csv ? "*.csv" : "*.dat");
    pst_text_list found = {0};
    if (is_given(source, "source_file") && !strpbrk(pst_path_base_name(path), "*?["))
        *PST_APPEND(plan->arena, found) = path;
    else
        PST_TRY(pst_match_stored_files(plan, path, &found, error));
    PST_EACH (each, found) {
        const char *file = pst_path_base_name(*each);
        const char *name = pst_arena_text_of_length(
            plan->arena, file, strrchr(file, '.') ? (size_t)(strrchr(file, '.') - file) : strlen(file));
        if (is_named_by_table(source, file, name))
            continue;
        pst_level *level = pst_implied_level(plan, source, name);
        *PST_APPEND(plan->arena, source->inner) = level;
    }
    return PST_OK;
}

pst_status pst_list_file_tables(pst_test_plan *plan, pst_level *source, pst_place *place, pst_error *error)
{
    pst_test_table *holder = NULL;
    if (!pst_level_flag(source, "unload_file"))
        PST_TRY(add_unnamed_files(plan, source, place, error));
    PST_EACH (level, source->inner) {
        if (!pst_level_flag(*level, "exclude"))
            PST_TRY(add_file(plan, *level, &holder, error));
    }
    return PST_OK;
}

static pst_status refuse_source_as_target(const pst_test_plan *plan, const pst_test_table *table, const char *path,
                                          pst_error *error)
{
    const char *target = NULL;
    PST_TRY(pst_identify_stored_file(plan, path, &target, error));
    for (size_t i = 0; target && i < plan->tables.count; i++) {
        const pst_test_table *other = plan->tables.items[i];
        pst_text_list sources = {0};
        if (other->source_path && pst_path_is_hdfs(other->source_path) == pst_path_is_hdfs(path))
            PST_TRY(pst_list_source_files(plan, other->level, other->source_path, &sources, error));
        PST_EACH (source, sources) {
            const char *identity = NULL;
            if (!pst_path_is_hdfs(path) || strcmp(pst_path_base_name(*source), pst_path_base_name(path)) == 0)
                PST_TRY(pst_identify_stored_file(plan, *source, &identity, error));
            if (identity && strcmp(identity, target) == 0)
                return pst_refuse_setting(plan, table->level, "target", error,
                                          "the target %s is a source; give it another folder or name", path);
        }
    }
    return PST_OK;
}

static pst_status add_target_path(const pst_test_plan *plan, pst_test_table *table, const char *path, pst_error *error)
{
    PST_TRY(refuse_source_as_target(plan, table, path, error));
    PST_EACH (other, plan->tables) {
        if (pst_schema_lists(&(*other)->target_paths, path))
            return pst_refuse_setting(plan, table->level, "output_file", error, "%s and %s would both be written to %s",
                                      (*other)->name, table->name, path);
    }
    *PST_APPEND(plan->arena, table->target_paths) = path;
    return PST_OK;
}

static void imply_target_settings(const pst_test_plan *plan, const pst_test_table *table)
{
    pst_level *level = table->level;
    bool is_unload = pst_keeps_its_form(table) && pst_level_flag(level, "unload_file");
    const char *name = pst_replace_all(is_unload ? level->outer->name : table->name, "/", "_", plan->arena);
    pst_level_imply(level, "output_file",
                    pst_arena_format(plan->arena, "%s.%s", name, table->to->is_csv ? "csv" : "out"), "default",
                    plan->arena);
    if (table->to->is_csv) {
        pst_level_imply(level, "encoding", "UTF-8", "csv:", plan->arena);
        pst_level_imply(level, "quotes", "Double", "csv:", plan->arena);
    }
    if (table->from->folder)
        pst_level_imply(level, "encoding", pst_level_text(level, "source_encoding"), "the source file", plan->arena);
}

pst_status pst_match_file(pst_test_plan *plan, pst_test_table *table, pst_error *error)
{
    PST_EACH (column, table->columns)
        (*column)->target = (*column)->shape;
    imply_target_settings(plan, table);
    if (pst_keeps_its_form(table) != pst_keeps_its_form(table->holder) ||
        (pst_keeps_its_form(table) && table->to != table->holder->to))
        return pst_refuse_setting(plan, table->level, "target", error, "%s and %s are in one file, and need one target",
                                  table->holder->name, table->name);
    if (pst_keeps_its_form(table) && table->holder != table)
        return PST_OK;
    const char *path = "";
    PST_TRY(find_path(plan, table->level, table->to,
                      is_given(table->level, "target_file") ? "target_file" : "output_file", &path, error));
    if (table->form != PST_FORM_XML || !pst_keeps_its_form(table) ||
        pst_level_is(table->level, "source_type", "Direct"))
        return add_target_path(plan, table, path, error);
    /* Each document of a list keeps its name. */
    pst_text_list sources = {0};
    PST_TRY(pst_list_source_files(plan, table->level, table->source_path, &sources, error));
    PST_EACH (source, sources)
        PST_TRY(add_target_path(
            plan, table, pst_path_join(plan->arena, pst_path_folder(plan->arena, path), pst_path_base_name(*source)),
            error));
    return PST_OK;
}
