#include "format/export.h"

#include "base/file.h"
#include "base/threads.h"
#include "format/export_objects.h"
#include "format/export_unread.h"

static bool find_kind(const char *element, pst_object_kind *kind)
{
    static const char *const elements[] = {
        [PST_OBJECT_SOURCE] = "SOURCE",
        [PST_OBJECT_TARGET] = "TARGET",
        [PST_OBJECT_TRANSFORMATION] = "TRANSFORMATION",
        [PST_OBJECT_MAPPLET] = "MAPPLET",
        [PST_OBJECT_MAPPING] = "MAPPING",
        [PST_OBJECT_FUNCTION] = "EXPRMACRO",
        [PST_OBJECT_CONFIG] = "CONFIG",
        [PST_OBJECT_SCHEDULER] = "SCHEDULER",
        [PST_OBJECT_TASK] = "TASK",
        [PST_OBJECT_SESSION] = "SESSION",
        [PST_OBJECT_WORKLET] = "WORKLET",
        [PST_OBJECT_WORKFLOW] = "WORKFLOW",
    };
    for (size_t i = 0; i < PST_COUNT_OF(elements); i++) {
        if (pst_same_name(elements[i], element)) {
            *kind = (pst_object_kind)i;
            return true;
        }
    }
    *kind = PST_OBJECT_FUNCTION;
    return strcasestr(element, "Function") && strcasestr(element, "User");
}

static const pst_user_function *read_function(pst_xml_reader *reader, xmlNode *node)
{
    pst_user_function *function = PST_NEW(reader->arena, pst_user_function);
    *function = (pst_user_function){
        .folder = reader->folder,
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .body = pst_xml_text(reader, node, "EXPRESSION"),
        .is_private = pst_same_name(pst_xml_text(reader, node, "MACROTYPE"), "Private"),
    };
    pst_xml_nodes arguments = pst_xml_ordered_children(reader, node, "MACROARGUMENT", "ARGORDER");
    PST_EACH (argument, arguments)
        *PST_APPEND(reader->arena, function->arguments) = pst_xml_required(reader, *argument, "NAME");
    return function;
}

static void read_content(pst_xml_reader *reader, xmlNode *node, pst_object *object)
{
    switch (object->identity.kind) {
    case PST_OBJECT_SOURCE:
    case PST_OBJECT_TARGET:
        object->definition = pst_export_definition(reader, node);
        break;
    case PST_OBJECT_TRANSFORMATION:
        object->transformation = pst_export_transformation(reader, node);
        break;
    case PST_OBJECT_MAPPLET:
    case PST_OBJECT_MAPPING:
        object->mapping = pst_export_mapping(reader, node);
        break;
    case PST_OBJECT_FUNCTION:
        object->function = read_function(reader, node);
        break;
    case PST_OBJECT_CONFIG:
    case PST_OBJECT_SCHEDULER:
        object->named_settings = pst_export_named_settings(reader, node);
        break;
    case PST_OBJECT_TASK:
        object->task = pst_export_task(reader, node);
        break;
    case PST_OBJECT_SESSION:
        object->session = pst_export_session(reader, node, NULL);
        break;
    case PST_OBJECT_WORKLET:
    case PST_OBJECT_WORKFLOW:
        object->workflow = pst_export_workflow(reader, node, NULL);
        break;
    }
}

static const pst_shortcut *read_shortcut(pst_xml_reader *reader, const xmlNode *node, pst_object_kind kind)
{
    pst_shortcut *shortcut = PST_NEW(reader->arena, pst_shortcut);
    shortcut->folder_name = pst_xml_required(reader, node, "FOLDERNAME");
    shortcut->target = (pst_reference){
        .kind = kind,
        .name = pst_xml_required(reader, node, "REFOBJECTNAME"),
        .database_name = pst_xml_text(reader, node, "REFERENCEDDBD"),
    };
    return shortcut;
}

/* An object of another kind, such as a cube, is left out: a job that needs one is then reported as incomplete. */
static void read_object(pst_xml_reader *reader, xmlNode *node)
{
    bool is_shortcut = pst_xml_is(node, "SHORTCUT");
    pst_object object = {.folder = reader->folder};
    if (!find_kind(is_shortcut ? pst_xml_text(reader, node, "OBJECTTYPE") : (const char *)node->name,
                   &object.identity.kind))
        return;
    object.identity.name = pst_xml_required(reader, node, "NAME");
    object.identity.database_name = pst_xml_text(reader, node, "DBDNAME");
    object.fingerprint = pst_xml_fingerprint(node);
    if (is_shortcut)
        object.shortcut = read_shortcut(reader, node, object.identity.kind);
    else
        read_content(reader, node, &object);
    *PST_APPEND(reader->arena, reader->folder->objects) = object;
}

enum {
    ROOT_DEPTH,
    REPOSITORY_DEPTH,
    FOLDER_DEPTH,
    OBJECT_DEPTH,
};

typedef struct {
    pst_xml_reader reader;
    pst_repository *repository;
    const char *name; /* these two are the REPOSITORY's */
    const char *code_page;
    xmlNode root; /* for a message at the end */
} export_visit;

static void enter_part(void *state, xmlNode *node, int depth)
{
    export_visit *self = state;
    pst_xml_reader *reader = &self->reader;
    if (depth == ROOT_DEPTH) {
        self->root = (xmlNode){.name = (const xmlChar *)"POWERMART", .psvi = node->psvi};
        if (!pst_xml_is(node, "POWERMART"))
            pst_xml_fault(reader, node, "not a PowerCenter export, which starts with POWERMART");
    }
    reader->folder = NULL;
    if (depth == REPOSITORY_DEPTH) {
        self->name = pst_xml_text(reader, node, "NAME");
        self->code_page = pst_xml_text(reader, node, "CODEPAGE");
    } else if (depth == FOLDER_DEPTH && pst_xml_is(node, "FOLDER")) {
        reader->folder = PST_NEW(reader->arena, pst_folder);
        *reader->folder = (pst_folder){pst_xml_required(reader, node, "NAME"), reader->file, self->name,
                                       .code_page = self->code_page};
        *PST_APPEND(reader->arena, self->repository->folders) = reader->folder;
    }
    pst_warn_of_unread(reader, node, &self->repository->warnings);
}

static void take_object(void *state, xmlNode *node)
{
    export_visit *self = state;
    if (self->reader.folder)
        read_object(&self->reader, node);
    pst_warn_of_unread(&self->reader, node, &self->repository->warnings);
}

pst_status pst_export_read(pst_repository *repository, const char *file, pst_string content, pst_error *error)
{
    pst_arena *arena = &repository->arena;
    pst_error fault;
    export_visit self = {{.file = pst_arena_text(arena, file), .arena = arena, .error = &fault},
                         .repository = repository};
    size_t earlier_folders = repository->folders.count;
    size_t earlier_warnings = repository->warnings.count;
    pst_status status =
        pst_xml_visit(file, content, &(pst_xml_visitor){&self, OBJECT_DEPTH, enter_part, take_object}, error);
    if (status == PST_OK && repository->folders.count == earlier_folders)
        pst_xml_fault(&self.reader, &self.root, "the export holds no FOLDER");
    if (status == PST_OK && self.reader.status != PST_OK) {
        status = self.reader.status;
        *error = fault;
    }
    if (status != PST_OK) {
        repository->folders.count = earlier_folders;
        repository->warnings.count = earlier_warnings;
    }
    return status;
}

pst_status pst_export_load(pst_repository *repository, const char *file, pst_error *error)
{
    pst_arena scratch = {0};
    pst_string content;
    pst_status status = pst_file_load_within(file, PST_MOST_LOADED_MEGABYTES, "an export", &scratch, &content, error);
    if (status == PST_OK)
        status = pst_export_read(repository, file, content, error);
    pst_arena_free(&scratch);
    return status;
}

typedef struct {
    const char *file;
    pst_repository repository;
    const char *problem;
} loaded_file;

static void load_file(void *files, size_t position)
{
    loaded_file *self = (loaded_file *)files + position;
    pst_error error;
    if (pst_export_load(&self->repository, self->file, &error) != PST_OK)
        self->problem = pst_arena_text(&self->repository.arena, error.message);
}

static void free_file(void *file)
{
    pst_arena_free(&((loaded_file *)file)->repository.arena);
}

void pst_export_load_all(pst_repository *repository, const pst_text_list *files, size_t threads, pst_arena *arena,
                         pst_text_list *problems)
{
    loaded_file *loaded = PST_NEW_ARRAY(&repository->arena, loaded_file, files->count + 1);
    for (size_t i = 0; i < files->count; i++)
        loaded[i].file = files->items[i];
    pst_parallel_for(threads, files->count, load_file, loaded);
    for (loaded_file *file = loaded; file < loaded + files->count; file++) {
        pst_arena_defer(&repository->arena, free_file, file);
        PST_EACH (folder, file->repository.folders)
            *PST_APPEND(&repository->arena, repository->folders) = *folder;
        PST_EACH (warning, file->repository.warnings)
            *PST_APPEND(&repository->arena, repository->warnings) = *warning;
        if (file->problem)
            *PST_APPEND(arena, *problems) = pst_arena_text(arena, file->problem);
    }
}
