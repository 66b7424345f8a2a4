#include "model/repository.h"

#include "base/text.h"

/* PowerCenter has no shortcuts to shortcuts; the limit only ends a loop in an edited export. */
enum {
    MOST_SHORTCUTS = 8
};

const char *pst_folder_name(const pst_folder *folder)
{
    return folder->name;
}

const char *pst_folder_file(const pst_folder *folder)
{
    return folder->file;
}

const char *pst_object_kind_name(pst_object_kind kind)
{
    static const char *const names[] = {
        [PST_OBJECT_SOURCE] = "source",
        [PST_OBJECT_TARGET] = "target",
        [PST_OBJECT_TRANSFORMATION] = "transformation",
        [PST_OBJECT_MAPPLET] = "mapplet",
        [PST_OBJECT_MAPPING] = "mapping",
        [PST_OBJECT_FUNCTION] = "user-defined function",
        [PST_OBJECT_CONFIG] = "session configuration",
        [PST_OBJECT_SCHEDULER] = "scheduler",
        [PST_OBJECT_TASK] = "task",
        [PST_OBJECT_SESSION] = "session",
        [PST_OBJECT_WORKLET] = "worklet",
        [PST_OBJECT_WORKFLOW] = "workflow",
    };
    return names[kind];
}

static bool is_referenced(const pst_object *object, pst_reference reference)
{
    const pst_reference *identity = &object->identity;
    if (identity->kind != reference.kind || !pst_same_name(identity->name, reference.name))
        return false;
    return !*reference.database_name || !*identity->database_name ||
           pst_same_name(identity->database_name, reference.database_name);
}

void pst_repository_index(pst_repository *repository)
{
    repository->index_size = 1;
    PST_EACH (folder, repository->folders)
        repository->index_size += (*folder)->objects.count;
    repository->index = PST_NEW_ARRAY(&repository->arena, pst_object_list, repository->index_size);
    PST_EACH (folder, repository->folders) {
        PST_EACH (object, (*folder)->objects) {
            pst_object_list *namesakes =
                &repository->index[pst_name_hash(object->identity.name) % repository->index_size];
            *PST_APPEND(&repository->arena, *namesakes) = object;
        }
    }
}

static void consider(const pst_object *object, pst_reference reference, pst_resolution *found)
{
    if (!is_referenced(object, reference))
        return;
    if (!found->object)
        found->object = object;
    else if (!found->rival && object->fingerprint != found->object->fingerprint)
        found->rival = object;
}

static bool is_searched(const pst_folder *folder, const char *file, const char *folder_name)
{
    return pst_is_wanted_name(folder_name, folder->name) && (!file || strcmp(folder->file, file) == 0);
}

/* file and folder_name may be NULL, for all. */
static pst_resolution search_files(const pst_repository *repository, const char *file, const char *folder_name,
                                   pst_reference reference)
{
    pst_resolution found = {0};
    if (repository->index) {
        const pst_object_list *namesakes = &repository->index[pst_name_hash(reference.name) % repository->index_size];
        PST_EACH (object, *namesakes) {
            if (is_searched((*object)->folder, file, folder_name))
                consider(*object, reference, &found);
        }
        return found;
    }
    PST_EACH (folder, repository->folders) {
        if (!is_searched(*folder, file, folder_name))
            continue;
        PST_EACH (object, (*folder)->objects)
            consider(object, reference, &found);
    }
    return found;
}

pst_resolution pst_resolve(const pst_repository *repository, const pst_folder *from, pst_reference reference)
{
    const char *folder_name = from->name;
    for (int step = 0; step < MOST_SHORTCUTS; step++) {
        pst_resolution found = search_files(repository, from->file, folder_name, reference);
        if (!found.object)
            found = search_files(repository, NULL, folder_name, reference);
        if (!found.object || !found.object->shortcut)
            return found;
        if (found.rival)
            break;
        from = found.object->folder;
        folder_name = found.object->shortcut->folder_name;
        reference = found.object->shortcut->target;
    }
    return (pst_resolution){0};
}

static pst_status explain_absence(const pst_repository *repository, const pst_folder *from, pst_reference reference,
                                  pst_error *error)
{
    pst_resolution elsewhere = search_files(repository, NULL, NULL, reference);
    const char *kind = pst_object_kind_name(reference.kind);
    const pst_object *object = elsewhere.object;
    if (!object)
        return pst_fail(error, PST_INCOMPLETE, "%s %s is in none of the exports given", kind, reference.name);
    if (object->shortcut)
        return pst_fail(error, PST_INCOMPLETE, "%s %s is a shortcut to %s in folder %s, which was not given", kind,
                        reference.name, object->shortcut->target.name, object->shortcut->folder_name);
    return pst_fail(error, PST_INCOMPLETE, "%s %s of folder %s was not given (the one in %s belongs to folder %s)",
                    kind, reference.name, from->name, object->folder->file, object->folder->name);
}

pst_status pst_require(const pst_repository *repository, const pst_folder *from, pst_reference reference,
                       const pst_object **object, pst_error *error)
{
    pst_resolution found = pst_resolve(repository, from, reference);
    *object = found.object;
    if (!found.object)
        return explain_absence(repository, from, reference, error);
    if (found.rival)
        return pst_fail(error, PST_INVALID, "%s %s differs between %s and %s; give only one of them",
                        pst_object_kind_name(reference.kind), reference.name, found.object->folder->file,
                        found.rival->folder->file);
    return PST_OK;
}

pst_reference pst_instance_reference(const pst_instance *instance)
{
    static const pst_object_kind kinds[] = {
        [PST_INSTANCE_SOURCE] = PST_OBJECT_SOURCE,
        [PST_INSTANCE_TARGET] = PST_OBJECT_TARGET,
        [PST_INSTANCE_TRANSFORMATION] = PST_OBJECT_TRANSFORMATION,
        [PST_INSTANCE_MAPPLET] = PST_OBJECT_MAPPLET,
    };
    const char *database_name = instance->kind == PST_INSTANCE_SOURCE ? instance->database_name : "";
    return (pst_reference){kinds[instance->kind], instance->definition_name, database_name};
}

const pst_mapping *pst_instance_home(const pst_mapping *mapping, const pst_instance *instance)
{
    return instance->mapplet ? instance->mapplet : mapping;
}

const pst_definition *pst_find_definition(const pst_repository *repository, const pst_mapping *mapping,
                                          const pst_instance *instance)
{
    if (instance->kind != PST_INSTANCE_SOURCE && instance->kind != PST_INSTANCE_TARGET)
        return NULL;
    mapping = pst_instance_home(mapping, instance);
    const pst_object *object = pst_resolve(repository, mapping->folder, pst_instance_reference(instance)).object;
    return object ? object->definition : NULL;
}

const pst_transformation *pst_find_transformation(const pst_repository *repository, const pst_mapping *mapping,
                                                  const pst_instance *instance)
{
    if (instance->kind != PST_INSTANCE_TRANSFORMATION)
        return NULL;
    mapping = pst_instance_home(mapping, instance);
    if (instance->is_reusable) {
        const pst_object *object = pst_resolve(repository, mapping->folder, pst_instance_reference(instance)).object;
        return object ? object->transformation : NULL;
    }
    PST_EACH (transformation, mapping->transformations) {
        if (pst_same_name((*transformation)->name, instance->definition_name))
            return *transformation;
    }
    return NULL;
}

pst_status pst_require_function(const pst_repository *repository, const pst_folder *from, const char *name,
                                const pst_user_function **function, pst_error *error)
{
    const pst_object *object;
    PST_TRY(pst_require(repository, from, (pst_reference){PST_OBJECT_FUNCTION, name, ""}, &object, error));
    *function = object->function;
    return PST_OK;
}

pst_status pst_require_mapping(const pst_repository *repository, const pst_session *session,
                               const pst_mapping **mapping, pst_error *error)
{
    const pst_object *object;
    pst_reference reference = {PST_OBJECT_MAPPING, session->mapping_name, ""};
    PST_TRY(pst_require(repository, session->folder, reference, &object, error));
    *mapping = object->mapping;
    return PST_OK;
}

pst_status pst_require_session(const pst_repository *repository, const pst_workflow *parent,
                               const pst_task_instance *task, const pst_session **session, pst_error *error)
{
    PST_EACH (own, parent->sessions) {
        if (!task->is_reusable && pst_same_name((*own)->name, task->task_name)) {
            *session = *own;
            return PST_OK;
        }
    }
    const pst_object *object;
    pst_reference reference = {PST_OBJECT_SESSION, task->task_name, ""};
    PST_TRY(pst_require(repository, parent->folder, reference, &object, error));
    *session = object->session;
    return PST_OK;
}

pst_status pst_require_worklet(const pst_repository *repository, const pst_workflow *parent,
                               const pst_task_instance *task, const pst_workflow **worklet, pst_error *error)
{
    PST_EACH (own, parent->worklets) {
        if (!task->is_reusable && pst_same_name((*own)->name, task->task_name)) {
            *worklet = *own;
            return PST_OK;
        }
    }
    const pst_object *object;
    pst_reference reference = {PST_OBJECT_WORKLET, task->task_name, ""};
    PST_TRY(pst_require(repository, parent->folder, reference, &object, error));
    *worklet = object->workflow;
    return PST_OK;
}
