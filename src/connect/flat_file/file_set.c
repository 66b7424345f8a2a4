#include "connect/flat_file/file_set.h"
#include "base/shadow_paths.h"
#include "connect/flat_file/commands.h"

#include <sys/resource.h>

static bool appends(const pst_file_set *set)
{
    return pst_property_flag(set->spec->properties, "Append if Exists");
}

static pst_set_member *find_member(pst_file_set *set, const char *path)
{
    PST_EACH (member, set->members) {
        if (strcmp((*member)->path, path) == 0)
            return *member;
    }
    pst_set_member *added = PST_NEW(set->spec->arena, pst_set_member);
    added->path = path;
    *PST_APPEND(set->spec->arena, set->members) = added;
    return added;
}

static pst_status start_file(pst_file_set *set, const char *path, pst_error *error)
{
    const pst_connector_spec *spec = set->spec;
    pst_set_member *member = find_member(set, path);
    set->current = member;
    set->lacks_header = !set->has_one_header;
    if (member->has_rows && appends(set))
        return PST_OK;
    if (member->has_rows) {
        pst_run_warn(set->run,
                     "%s: a later transaction named %s again and replaced its rows; set Append if Exists to "
                     "keep both",
                     spec->instance, path);
        pst_output_close(&member->output, false);
    }
    if (spec->creates_folder && !spec->hdfs)
        PST_TRY(pst_make_folders(pst_path_folder(spec->arena, path), error));
    if (appends(set))
        PST_TRY(pst_path_seed(spec->path_rules, path, spec->arena, error));
    PST_TRY(spec->hdfs ? pst_output_open_on_hdfs(&member->output, spec->hdfs, path, appends(set),
                                                 set->run->scratch_folder, spec->arena, error)
                       : pst_output_open(&member->output, path, appends(set), spec->arena, error));
    pst_compression compression = set->may_be_compressed ? pst_compression_of(path) : PST_UNCOMPRESSED;
    member->output.codec = compression ? pst_compressor_new(compression) : NULL;
    bool has_header = false;
    if (set->has_one_header && appends(set))
        PST_TRY(pst_output_has_content(&member->output, &has_header, error));
    set->lacks_header = !has_header;
    if (member->output.rivals && !appends(set) && !spec->commands.rows)
        pst_run_warn(set->run, "%s: %s is also being written by another target or run, whose rows may be replaced",
                     spec->instance, path);
    return PST_OK;
}

pst_status pst_file_set_start(pst_file_set *set, pst_error *error)
{
    return start_file(set, set->spec->path, error);
}

static bool climbs(const char *name, pst_arena *arena)
{
    return name[0] == '/' || strstr(pst_arena_format(arena, "/%s/", name), "/../") != NULL;
}

/* Mappings often put $PMTargetFileDir before the name themselves. */
static const char *without_folder(const pst_connector_spec *spec, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    if (strncmp(name, folder, length) == 0 && name[length] == '/')
        return name + length + strspn(name + length, "/");
    bool is_absolute = name[0] == '/' || (name[0] && name[1] == ':');
    return is_absolute && spec->is_redirected ? pst_path_base_name(name) : name;
}

/* Every file stays open until all are published, and the usual limit is far below what the system allows. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

pst_status pst_file_set_start_named(pst_file_set *set, pst_value name, pst_error *error)
{
    const pst_connector_spec *spec = set->spec;
    if (name.is_null || name.string.length == 0 || memchr(name.string.bytes, '\0', name.string.length))
        return pst_fail(error, PST_FAILED, "the first row of a transaction has no usable FileName");
    char *written = pst_arena_text_of_length(spec->arena, name.string.bytes, name.string.length);
    for (char *backslash = strchr(written, '\\'); backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
    const char *folder = pst_path_folder(spec->arena, spec->path);
    const char *inside = without_folder(
        spec, folder, written[0] == '/' ? pst_path_to_write(spec->path_rules, written, spec->arena) : written);
    if (climbs(inside, spec->arena))
        return pst_fail(error, PST_FAILED, "the FileName \"%s\" leads out of the target's folder, %s", written, folder);
    if (set->members.count == 0)
        allow_many_files();
    const char *path = pst_path_join(spec->arena, folder, inside);
    pst_run_log(set->run, "WRITER_1_*_1", "Target [%s] writes the file [%s].", spec->instance, path);
    return start_file(set, path, error);
}

/* Not written on opening, so that a pipe gets nothing from a session that cannot start. */
static pst_status write_header_once(pst_file_set *set, pst_error *error)
{
    if (!set->lacks_header)
        return PST_OK;
    set->lacks_header = false;
    if (set->spec->commands.header)
        PST_TRY(pst_gather_text(set->spec->commands.header, set->run, set->spec->arena, &set->header, error));
    return pst_output_write(&set->current->output, set->header, error);
}

pst_status pst_file_set_write(pst_file_set *set, pst_string rows, pst_error *error)
{
    set->current->has_rows = true;
    PST_TRY(write_header_once(set, error));
    return pst_output_write(&set->current->output, rows, error);
}

pst_status pst_file_set_finish(pst_file_set *set, pst_error *error)
{
    PST_TRY(write_header_once(set, error));
    PST_EACH (member, set->members)
        PST_TRY(pst_finish_with_commands(&(*member)->output, &set->spec->commands, set->run, error));
    return PST_OK;
}

pst_status pst_file_set_publish(pst_file_set *set, pst_error *error)
{
    PST_EACH (member, set->members)
        PST_TRY(pst_publish_with_commands(&(*member)->output, &set->spec->commands, set->run, error));
    return PST_OK;
}

const char *pst_file_set_close(pst_file_set *set)
{
    const char *last_partial = NULL;
    PST_EACH (member, set->members) {
        const char *partial = pst_output_close(&(*member)->output, (*member)->has_rows);
        last_partial = partial ? partial : last_partial;
    }
    return last_partial;
}
