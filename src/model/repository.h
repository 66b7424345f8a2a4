/* repository.h - the exports that were given, and how a name leads to an object.
 *
 * A reference stays within its folder unless a shortcut leads out of it. It resolves in its own file first and then
 * across the rest. Results are borrowed from the repository, and are NULL when the object was not given.
 */
#pragma once

#include "expr/user_function.h"
#include "model/connection.h"
#include "model/workflow.h"

#include <stdint.h>

typedef enum {
    PST_OBJECT_SOURCE,
    PST_OBJECT_TARGET,
    PST_OBJECT_TRANSFORMATION,
    PST_OBJECT_MAPPLET,
    PST_OBJECT_MAPPING,
    PST_OBJECT_FUNCTION,
    PST_OBJECT_CONFIG,
    PST_OBJECT_SCHEDULER,
    PST_OBJECT_TASK,
    PST_OBJECT_SESSION,
    PST_OBJECT_WORKLET,
    PST_OBJECT_WORKFLOW,
} pst_object_kind;

typedef struct {
    pst_object_kind kind;
    const char *name;
    const char *database_name; /* of a source; empty matches any */
} pst_reference;

typedef struct {
    const char *folder_name;
    pst_reference target;
} pst_shortcut;

/* Anything that lies directly in a folder. */
typedef struct {
    const pst_folder *folder;
    pst_reference identity;
    uint64_t fingerprint;         /* equal for two exports of the same content */
    const pst_shortcut *shortcut; /* when it is not NULL, the object is only that */
    union {
        const pst_definition *definition;
        const pst_transformation *transformation;
        const pst_mapping *mapping;
        const pst_user_function *function;
        const pst_named_settings *named_settings;
        const pst_task *task;
        const pst_session *session;
        const pst_workflow *workflow;
    };
} pst_object;

/* One FOLDER element. A folder that was exported in several files is several of these, under one name. */
struct pst_folder {
    const char *name;
    const char *file;
    const char *repository_name;
    const char *code_page; /* the repository's; may be NULL or empty */
    PST_LIST(pst_object) objects;

    /* Only a YAML job has these. */
    pst_settings session_defaults; /* they lie beneath a session's configuration */
    pst_connections connections;   /* as the service file has them */
};

typedef PST_LIST(const pst_object *) pst_object_list;

/* A zeroed repository is empty. Freeing its arena frees all of it. */
typedef struct pst_repository {
    pst_arena arena;
    PST_LIST(const pst_folder *) folders;
    pst_text_list warnings; /* from reading */
    pst_object_list *index; /* NULL, or the objects by the hash of their names */
    size_t index_size;
} pst_repository;

/* Speeds up work on all of a large repository. Nothing may be added to it afterwards. */
void pst_repository_index(pst_repository *repository);

const char *pst_folder_name(const pst_folder *folder);
const char *pst_folder_file(const pst_folder *folder);
const char *pst_object_kind_name(pst_object_kind kind);

typedef struct {
    const pst_object *object; /* never a shortcut */
    const pst_object *rival;  /* another version of it that is as near, so that neither can be trusted; or NULL */
} pst_resolution;

pst_resolution pst_resolve(const pst_repository *repository, const pst_folder *from, pst_reference reference);
/* Fails with PST_INCOMPLETE when the object was not given, and with PST_INVALID when it has a rival. */
PST_MUST_USE pst_status pst_require(const pst_repository *repository, const pst_folder *from, pst_reference reference,
                                    const pst_object **object, pst_error *error);

/* What the instance stands for, when that lies in the folder and not in the mapping. */
pst_reference pst_instance_reference(const pst_instance *instance);
/* The mapping, or the mapplet that the instance came out of. */
const pst_mapping *pst_instance_home(const pst_mapping *mapping, const pst_instance *instance);
/* The source or target of an instance in the mapping. */
const pst_definition *pst_find_definition(const pst_repository *repository, const pst_mapping *mapping,
                                          const pst_instance *instance);
const pst_transformation *pst_find_transformation(const pst_repository *repository, const pst_mapping *mapping,
                                                  const pst_instance *instance);

PST_MUST_USE pst_status pst_require_function(const pst_repository *repository, const pst_folder *from, const char *name,
                                             const pst_user_function **function, pst_error *error);

/* These three fail as pst_require does. parent is the workflow or worklet that holds the task. */
PST_MUST_USE pst_status pst_require_mapping(const pst_repository *repository, const pst_session *session,
                                            const pst_mapping **mapping, pst_error *error);
PST_MUST_USE pst_status pst_require_session(const pst_repository *repository, const pst_workflow *parent,
                                            const pst_task_instance *task, const pst_session **session,
                                            pst_error *error);
PST_MUST_USE pst_status pst_require_worklet(const pst_repository *repository, const pst_workflow *parent,
                                            const pst_task_instance *task, const pst_workflow **worklet,
                                            pst_error *error);
