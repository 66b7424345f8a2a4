/* From files to folders. Each kind of object is read in all the files before the kinds that refer to it. */
#include "base/text.h"
#include "format/job/job.h"
#include "format/job/reader.h"

#include <xxhash.h>

#define USUAL_FOLDER "Jobs"

typedef struct {
    pst_job_reader reader;
    const pst_yaml *node; /* of its folder */
    bool is_short;
} folder_reading;

typedef PST_LIST(folder_reading) folder_readings;

bool pst_job_has_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (pst_same_name(dot, ".yaml") || pst_same_name(dot, ".yml"));
}

bool pst_job_is_recognised(const char *text)
{
    static const char *const keys[] = {"steps:", "folder:", "folders:", "mappings:", "sessions:", "workflows:"};
    for (const char *line = text; *line; line += strspn(line, "\r\n")) {
        for (size_t i = 0; i < PST_COUNT_OF(keys); i++) {
            if (strncasecmp(line, keys[i], strlen(keys[i])) == 0)
                return true;
        }
        line += strcspn(line, "\r\n");
    }
    return false;
}

static uint64_t fingerprint_of(const pst_yaml *node, uint64_t hash)
{
    const char *const texts[] = {node->key, node->text};
    for (size_t i = 0; i < PST_COUNT_OF(texts); i++)
        hash = XXH3_64bits_withSeed(texts[i] ? texts[i] : "", texts[i] ? strlen(texts[i]) : 0, hash);
    PST_EACH (child, node->children)
        hash = fingerprint_of(child, hash);
    return hash;
}

void pst_job_add_object(pst_job_reader *reader, const pst_yaml *node, pst_object object)
{
    object.folder = reader->folder;
    object.fingerprint = fingerprint_of(node, reader->has_own_defaults);
    *PST_APPEND(reader->arena, reader->folder->objects) = object;
}

static const pst_shortcut *read_shortcut(pst_job_reader *reader, const pst_yaml *node, pst_object_kind kind)
{
    pst_shortcut *shortcut = PST_NEW(reader->arena, pst_shortcut);
    shortcut->target.kind = kind;
    pst_job_fill(reader, node, PST_PARTS({&pst_shortcut_shape, shortcut}), 0, NULL);
    if (!*shortcut->folder_name)
        pst_job_fault(reader, node, "the shortcut %s needs a folder", node->key);
    return shortcut;
}

static const pst_user_function *read_function(pst_job_reader *reader, const pst_yaml *node)
{
    pst_user_function *function = PST_NEW(reader->arena, pst_user_function);
    function->folder = reader->folder;
    function->name = node->key;
    pst_job_fill(reader, node, PST_PARTS({&pst_function_shape, function}), 0, NULL);
    return function;
}

static const pst_named_settings *read_named_settings(pst_job_reader *reader, const pst_yaml *node, pst_object_kind kind)
{
    pst_named_settings *named = PST_NEW(reader->arena, pst_named_settings);
    named->name = node->key;
    if (kind == PST_OBJECT_SCHEDULER)
        named->settings = pst_job_read_schedule(reader, node);
    else
        pst_job_fill(reader, node, PST_PARTS({0}), PST_OF_SESSION, &named->settings);
    return named;
}

static const pst_transformation *read_shared_transformation(pst_job_reader *reader, const pst_yaml *node)
{
    pst_transformation *transformation = pst_job_read_transformation(reader, node, &(pst_feeders){0}, NULL);
    pst_job_finish_ports(reader, node, transformation);
    return transformation;
}

static void read_content(pst_job_reader *reader, const pst_yaml *node, pst_object *object)
{
    pst_object_kind kind = object->identity.kind;
    if (kind == PST_OBJECT_SOURCE || kind == PST_OBJECT_TARGET)
        object->definition = pst_job_read_definition(reader, node, kind == PST_OBJECT_SOURCE);
    else if (kind == PST_OBJECT_TRANSFORMATION)
        object->transformation = read_shared_transformation(reader, node);
    else if (kind == PST_OBJECT_MAPPLET || kind == PST_OBJECT_MAPPING)
        object->mapping = pst_job_read_mapping(reader, node, kind == PST_OBJECT_MAPPLET);
    else if (kind == PST_OBJECT_FUNCTION)
        object->function = read_function(reader, node);
    else if (kind == PST_OBJECT_CONFIG || kind == PST_OBJECT_SCHEDULER)
        object->named_settings = read_named_settings(reader, node, kind);
    else if (kind == PST_OBJECT_TASK)
        object->task = pst_job_read_task(reader, node, NULL);
    else if (kind == PST_OBJECT_SESSION)
        object->session = pst_job_read_session(reader, node, NULL, NULL);
    else
        object->workflow = pst_job_read_workflow(reader, node, kind == PST_OBJECT_WORKLET, NULL, NULL);
}

static void read_section(folder_reading *self, pst_object_kind kind)
{
    pst_job_reader *reader = &self->reader;
    const pst_yaml *entries = pst_job_entries(reader, pst_yaml_find(self->node, pst_section_key(kind)));
    PST_EACH (entry, entries->children) {
        pst_object object = {
            .identity = {kind, pst_job_name(reader, entry), pst_job_text_at(reader, entry, "database", "")}};
        if (pst_yaml_find(entry, "shortcut"))
            object.shortcut = read_shortcut(reader, entry, kind);
        else
            read_content(reader, entry, &object);
        pst_job_add_object(reader, entry, object);
    }
}

static void read_heading(pst_job_reader *reader, const pst_yaml *top)
{
    if (top->kind != PST_YAML_MAPPING || top->children.count == 0)
        pst_job_fault(reader, top, "a job has keys such as 'steps:' or 'mappings:' at the start of lines");
    int version = pst_job_number_at(reader, top, "version", PST_JOB_VERSION);
    if (version < 1 || version > PST_JOB_VERSION)
        pst_job_fault(reader, pst_yaml_find(top, "version"), "this Penstock reads jobs up to version %d, not %d",
                      PST_JOB_VERSION, version);
    const char *defaults = pst_job_text_at(reader, top, "defaults", "penstock");
    reader->has_own_defaults = pst_same_name(defaults, "penstock");
    if (!reader->has_own_defaults && !pst_same_name(defaults, "powercenter"))
        pst_job_fault(reader, pst_yaml_find(top, "defaults"), "defaults must be penstock or powercenter");
}

static folder_reading start_folder(const pst_job_reader *file, const pst_yaml *node, bool is_top)
{
    folder_reading self = {*file, node, is_top && pst_yaml_find(node, "steps")};
    pst_job_reader *reader = &self.reader;
    pst_folder *folder = reader->folder = PST_NEW(reader->arena, pst_folder);
    *folder = (pst_folder){
        .name = pst_job_text_at(reader, node, "folder", is_top ? USUAL_FOLDER : node->key),
        .file = node->path,
        .repository_name = "",
    };
    if (reader->has_own_defaults)
        pst_add_own_defaults(&folder->session_defaults, PST_OF_SESSION, reader->arena);
    /* So that it is suggested for a misspelt one. */
    const pst_member steps = *pst_member_of(&pst_short_job_shape, "steps");
    const pst_shape only_steps = {&steps, 1};
    if (!self.is_short)
        pst_job_fill(
            reader, node,
            PST_PARTS({&pst_folder_shape, folder}, {is_top ? &pst_file_shape : NULL, NULL}, {&only_steps, NULL}), 0,
            NULL);
    return self;
}

static void start_file(pst_repository *repository, const char *path, const char *text, folder_readings *readings)
{
    pst_arena *arena = &repository->arena;
    pst_job_reader file = {.repository = repository, .arena = arena};
    pst_yaml *top = PST_NEW(arena, pst_yaml);
    path = pst_arena_text(arena, path);
    file.status = text ? pst_yaml_read(path, pst_string_of(text), arena, top, &file.error)
                       : pst_yaml_load(path, arena, top, &file.error);
    read_heading(&file, top);
    *PST_APPEND(arena, *readings) = start_folder(&file, top, true);
    const pst_yaml *folders =
        pst_job_entries(&readings->items[readings->count - 1].reader, pst_yaml_find(top, "folders"));
    PST_EACH (entry, folders->children)
        *PST_APPEND(arena, *readings) = start_folder(&file, entry, false);
}

static void drop_file(pst_repository *repository, const char *file)
{
    size_t kept = 0;
    PST_EACH (folder, repository->folders) {
        if ((*folder)->file != file)
            repository->folders.items[kept++] = *folder;
    }
    repository->folders.count = kept;
}

static void read_all(pst_repository *repository, folder_readings readings, pst_text_list *problems)
{
    PST_EACH (reading, readings)
        *PST_APPEND(&repository->arena, repository->folders) = reading->reader.folder;
    for (pst_object_kind kind = PST_OBJECT_SOURCE; kind <= PST_OBJECT_WORKFLOW; kind++) {
        PST_EACH (reading, readings) {
            if (reading->reader.status == PST_OK && !reading->is_short)
                read_section(reading, kind);
            else if (reading->reader.status == PST_OK && kind == PST_OBJECT_MAPPING)
                pst_job_read_short(&reading->reader, reading->node);
        }
    }
    const char *last_failed = NULL;
    PST_EACH (reading, readings) {
        if (reading->reader.status == PST_OK || reading->node->path == last_failed)
            continue;
        last_failed = reading->node->path;
        drop_file(repository, last_failed);
        const char *message = pst_arena_text(&repository->arena, reading->reader.error.message);
        *PST_APPEND(&repository->arena, *problems) = message;
    }
}

void pst_job_files_load(pst_repository *repository, const pst_text_list *files, pst_text_list *problems)
{
    folder_readings readings = {0};
    PST_EACH (file, *files)
        start_file(repository, *file, NULL, &readings);
    read_all(repository, readings, problems);
}

pst_status pst_job_read(pst_repository *repository, const char *name, const char *text, pst_error *error)
{
    folder_readings readings = {0};
    pst_text_list problems = {0};
    start_file(repository, name, text, &readings);
    read_all(repository, readings, &problems);
    return problems.count > 0 ? pst_fail(error, PST_INVALID, "%s", problems.items[0]) : PST_OK;
}
