/* From folders to the text of a file. */
#include "base/text.h"
#include "format/job/job.h"
#include "format/job/writer.h"

typedef struct {
    pst_job_writer writer;
    const pst_folder *const *folders;
    size_t count;
    pst_text_list *omissions;
} file_writing;

typedef PST_LIST(const pst_object *) objects;

static pst_yaml content_node(pst_job_writer *writer, const pst_object *object)
{
    pst_object_kind kind = object->identity.kind;
    pst_yaml node = PST_YAML_NEW_MAPPING;
    if (object->shortcut) {
        pst_job_put_members(writer, &node, &pst_shortcut_shape, object->shortcut);
        pst_yaml_add_text(&node, "database", object->identity.database_name, writer->arena);
        node.is_inline = true;
    } else if (kind == PST_OBJECT_SOURCE || kind == PST_OBJECT_TARGET) {
        node = pst_job_definition_node(writer, object->definition, kind == PST_OBJECT_SOURCE);
    } else if (kind == PST_OBJECT_TRANSFORMATION) {
        pst_job_put_type(writer, &node, pst_step_words, object->transformation->type);
        pst_job_put_transformation(writer, &node, object->transformation, NULL, &(pst_job_inputs){0});
    } else if (kind == PST_OBJECT_MAPPLET || kind == PST_OBJECT_MAPPING) {
        node = pst_job_mapping_node(writer, object->mapping);
    } else if (kind == PST_OBJECT_FUNCTION) {
        pst_user_function function = *object->function;
        function.body = pst_tidy_code(function.body, writer->arena);
        pst_job_put_members(writer, &node, &pst_function_shape, &function);
    } else if (kind == PST_OBJECT_CONFIG) {
        pst_job_put_settings(writer, &node, &object->named_settings->settings,
                             (pst_settings_place){PST_OF_SESSION, &(pst_settings){0}, .shapes = {NULL}});
    } else if (kind == PST_OBJECT_SCHEDULER) {
        node = pst_job_schedule_node(writer, &object->named_settings->settings);
    } else if (kind == PST_OBJECT_TASK) {
        pst_job_put_task(writer, &node, object->task);
    } else if (kind == PST_OBJECT_SESSION) {
        pst_job_put_session(writer, &node, object->session);
    } else {
        pst_job_put_workflow(writer, &node, object->workflow);
    }
    return node;
}

static pst_status add_once(file_writing *self, const pst_object *object, objects *found, pst_error *error)
{
    PST_EACH (other, *found) {
        if (!pst_same_name((*other)->identity.name, object->identity.name) ||
            !pst_same_name((*other)->identity.database_name, object->identity.database_name))
            continue;
        if ((*other)->fingerprint == object->fingerprint)
            return PST_OK;
        return pst_fail(error, PST_INVALID, "%s %s differs between %s and %s, so they cannot go into one file",
                        pst_object_kind_name(object->identity.kind), object->identity.name, (*other)->folder->file,
                        object->folder->file);
    }
    *PST_APPEND(self->writer.arena, *found) = object;
    return PST_OK;
}

static pst_status put_section(file_writing *self, pst_yaml *node, const char *folder_name, pst_object_kind kind,
                              pst_error *error)
{
    objects found = {0};
    for (size_t i = 0; i < self->count; i++) {
        PST_EACH (object, self->folders[i]->objects) {
            if (object->identity.kind == kind && pst_same_name(self->folders[i]->name, folder_name))
                PST_TRY(add_once(self, object, &found, error));
        }
    }
    pst_yaml section = PST_YAML_NEW_MAPPING;
    PST_EACH (each, found) {
        const pst_object *object = *each;
        bool is_mapping = !object->shortcut && (kind == PST_OBJECT_MAPPING || kind == PST_OBJECT_MAPPLET);
        const char *defect = is_mapping ? pst_job_mapping_defect(&self->writer, object->mapping) : NULL;
        if (defect)
            *PST_APPEND(self->writer.arena, *self->omissions) =
                pst_arena_format(self->writer.arena, "%s: %s %s is left out, since %s", object->folder->file,
                                 pst_object_kind_name(kind), object->identity.name, defect);
        else
            pst_job_put_named(&self->writer, &section, object->identity.name, content_node(&self->writer, object));
    }
    pst_yaml_add_filled(node, pst_section_key(kind), section, self->writer.arena);
    return PST_OK;
}

static pst_status put_folder(file_writing *self, pst_yaml *node, const pst_folder *folder, pst_error *error)
{
    pst_job_put_members(&self->writer, node, &pst_folder_shape, folder);
    for (pst_object_kind kind = PST_OBJECT_SOURCE; kind <= PST_OBJECT_WORKFLOW; kind++)
        PST_TRY(put_section(self, node, folder->name, kind, error));
    return PST_OK;
}

pst_status pst_job_file_write(const pst_repository *repository, const pst_folder *const *folders, size_t count,
                              pst_arena *arena, const char **text, pst_text_list *omissions, pst_error *error)
{
    file_writing self = {{repository, arena}, folders, count, omissions};
    pst_yaml all = PST_YAML_NEW_MAPPING;
    for (size_t i = 0; i < count; i++) {
        if (pst_yaml_find(&all, folders[i]->name))
            continue;
        pst_yaml folder = PST_YAML_NEW_MAPPING;
        PST_TRY(put_folder(&self, &folder, folders[i], error));
        pst_yaml_add(&all, folders[i]->name, folder, arena);
    }
    pst_yaml top = PST_YAML_NEW_MAPPING;
    pst_yaml_add_text(&top, "version", pst_arena_format(arena, "%d", PST_JOB_VERSION), arena);
    pst_yaml_add_text(&top, "defaults", "powercenter", arena);
    if (all.children.count == 1) {
        pst_yaml_add_text(&top, "folder", all.children.items->key, arena);
        PST_EACH (entry, all.children.items->children)
            pst_yaml_add(&top, entry->key, *entry, arena);
    } else {
        pst_yaml_add(&top, "folders", all, arena);
    }
    return pst_yaml_print(&top, arena, text, error);
}
