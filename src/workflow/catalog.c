#include "workflow/catalog.h"

#include "base/spelling.h"
#include "base/text.h"
#include "model/limits.h"

static const char *path_of(const char *prefix, const char *name, pst_arena *arena)
{
    return *prefix ? pst_arena_format(arena, "%s.%s", prefix, name) : name;
}

static const pst_task_instance *find_own_task(const pst_workflow *parent, const pst_session *session)
{
    PST_EACH (task, parent->instances) {
        if (!task->is_reusable && pst_same_name(task->type, "Session") && pst_same_name(task->task_name, session->name))
            return task;
    }
    return NULL;
}

static void list_own_sessions(const pst_object *holder, const pst_workflow *parent, const char *prefix,
                              pst_arena *arena, pst_entries *entries)
{
    PST_EACH (session, parent->sessions) {
        *PST_APPEND(arena, *entries) = (pst_entry){
            .kind = PST_OBJECT_SESSION,
            .name = path_of(prefix, (*session)->name, arena),
            .folder = holder->folder,
            .fingerprint = holder->fingerprint,
            .session = *session,
            .workflow = holder->workflow->is_worklet ? NULL : holder->workflow,
            .task = find_own_task(parent, *session),
        };
    }
    PST_EACH (worklet, parent->worklets)
        list_own_sessions(holder, *worklet, path_of(prefix, (*worklet)->name, arena), arena, entries);
}

static void list_object(const pst_object *object, pst_arena *arena, pst_entries *entries)
{
    pst_entry entry = {
        .kind = object->identity.kind,
        .name = object->identity.name,
        .folder = object->folder,
        .fingerprint = object->fingerprint,
    };
    if (entry.kind == PST_OBJECT_MAPPING) {
        entry.mapping = object->mapping;
    } else if (entry.kind == PST_OBJECT_SESSION) {
        entry.session = object->session;
    } else if (entry.kind == PST_OBJECT_WORKFLOW) {
        entry.workflow = object->workflow;
        list_own_sessions(object, object->workflow, "", arena, entries);
    } else {
        if (entry.kind == PST_OBJECT_WORKLET)
            list_own_sessions(object, object->workflow, entry.name, arena, entries);
        return;
    }
    *PST_APPEND(arena, *entries) = entry;
}

pst_entries pst_catalog_list(const pst_repository *repository, pst_arena *arena)
{
    pst_entries entries = {0};
    PST_EACH (folder, repository->folders) {
        PST_EACH (object, (*folder)->objects) {
            if (!object->shortcut)
                list_object(object, arena, &entries);
        }
    }
    return entries;
}

typedef struct {
    const pst_repository *repository;
    const pst_entry *workflow;
    pst_arena *arena;
    pst_entries sessions;
    size_t task_count;
} task_walk;

/* It stops at the limits, past which the check of the workflow refuses it. */
static void list_tasks(task_walk *walk, const pst_workflow *parent, const char *prefix, int depth)
{
    pst_error ignored;
    PST_EACH (task, parent->instances) {
        if (++walk->task_count > PST_MOST_TASKS)
            return;
        pst_entry entry = *walk->workflow;
        entry.kind = PST_OBJECT_SESSION;
        entry.name = path_of(prefix, task->name, walk->arena);
        entry.task = task;
        const pst_workflow *worklet;
        if (pst_same_name(task->type, "Session") &&
            pst_require_session(walk->repository, parent, task, &entry.session, &ignored) == PST_OK)
            *PST_APPEND(walk->arena, walk->sessions) = entry;
        else if (pst_same_name(task->type, "Worklet") && depth < PST_DEEPEST_WORKLET &&
                 pst_require_worklet(walk->repository, parent, task, &worklet, &ignored) == PST_OK)
            list_tasks(walk, worklet, entry.name, depth + 1);
    }
}

pst_entries pst_entry_parts(const pst_repository *repository, const pst_entry *entry, pst_arena *arena)
{
    task_walk walk = {.repository = repository, .workflow = entry, .arena = arena};
    if (entry->kind == PST_OBJECT_WORKFLOW)
        list_tasks(&walk, entry->workflow, "", 0);
    else
        *PST_APPEND(arena, walk.sessions) = *entry;
    return walk.sessions;
}

pst_status pst_entry_job(const pst_repository *repository, const pst_entry *entry, pst_job *job, pst_error *error)
{
    *job = (pst_job){
        .repository = repository,
        .mapping = entry->mapping,
        .session = entry->session,
        .workflow = entry->workflow,
        .task = entry->task,
        .name = entry->name,
    };
    return entry->session ? pst_require_mapping(repository, entry->session, &job->mapping, error) : PST_OK;
}

/* The same object is often exported in several files. */
static void add_distinct(pst_entries *entries, const pst_entry *entry, pst_arena *arena)
{
    PST_EACH (other, *entries) {
        if (other->fingerprint == entry->fingerprint && pst_same_name(other->name, entry->name) &&
            pst_same_name(other->folder->name, entry->folder->name))
            return;
    }
    *PST_APPEND(arena, *entries) = *entry;
}

static bool is_used_by_task(const pst_entries *tasks, const pst_entry *definition)
{
    const pst_session *session = definition->session;
    PST_EACH (task, *tasks) {
        bool is_copy = !session->parent && !task->session->parent &&
                       pst_same_name(session->name, task->session->name) &&
                       pst_same_name(session->folder->name, task->session->folder->name);
        if (task->session == session || is_copy)
            return true;
    }
    return false;
}

static pst_entries list_kind(const pst_entries *all, pst_object_kind kind, const pst_request *request, pst_arena *arena)
{
    pst_entries entries = {0};
    PST_EACH (entry, *all) {
        if (entry->kind == kind && pst_is_wanted_name(request->folder, entry->folder->name))
            add_distinct(&entries, entry, arena);
    }
    return entries;
}

/* A session runs as its workflow runs it, with the changes of its task and the workflow's parameters. */
static pst_entries list_sessions(const pst_repository *repository, const pst_entries *all, const pst_request *request,
                                 pst_arena *arena)
{
    pst_entries tasks = {0};
    pst_entries workflows = list_kind(all, PST_OBJECT_WORKFLOW, request, arena);
    PST_EACH (workflow, workflows) {
        if (request->workflow && !pst_same_name(request->workflow, workflow->name))
            continue;
        pst_entries parts = pst_entry_parts(repository, workflow, arena);
        PST_EACH (part, parts)
            *PST_APPEND(arena, tasks) = *part;
    }
    pst_entries definitions = request->workflow ? (pst_entries){0} : list_kind(all, PST_OBJECT_SESSION, request, arena);
    pst_entries used = tasks;
    PST_EACH (definition, definitions) {
        if (!is_used_by_task(&used, definition))
            *PST_APPEND(arena, tasks) = *definition;
    }
    return tasks;
}

static bool has_short_name(const pst_entry *entry, const char *name)
{
    return entry->session &&
           (pst_same_name(entry->session->name, name) || (entry->task && pst_same_name(entry->task->name, name)));
}

static pst_entries with_name(const pst_entries *entries, const char *name, pst_arena *arena)
{
    pst_entries whole = {0};
    pst_entries shortened = {0};
    PST_EACH (entry, *entries) {
        if (pst_same_name(entry->name, name))
            *PST_APPEND(arena, whole) = *entry;
        else if (has_short_name(entry, name))
            *PST_APPEND(arena, shortened) = *entry;
    }
    return whole.count > 0 ? whole : shortened;
}

static pst_status fail_for_name(const pst_entries *choices, const char *kind, const char *name, pst_arena *arena,
                                pst_error *error)
{
    pst_text_list names = {0};
    PST_EACH (choice, *choices)
        *PST_APPEND(arena, names) = choice->name;
    return pst_fail(error, PST_INVALID, "there is no %s named %s%s", kind, name, pst_suggestion(name, &names, arena));
}

static pst_status check_folder(const pst_repository *repository, const char *name, pst_arena *arena, pst_error *error)
{
    pst_text_list names = {0};
    PST_EACH (folder, repository->folders) {
        if (pst_is_wanted_name(name, (*folder)->name))
            return PST_OK;
        *PST_APPEND(arena, names) = (*folder)->name;
    }
    return name ? pst_fail(error, PST_INVALID, "there is no folder named %s%s", name,
                           pst_suggestion(name, &names, arena))
                : PST_OK;
}

pst_status pst_catalog_choose(const pst_repository *repository, const pst_request *request, pst_arena *arena,
                              pst_entry *chosen, pst_entries *choices, pst_error *error)
{
    *choices = (pst_entries){0};
    PST_TRY(check_folder(repository, request->folder, arena, error));
    pst_entries all = pst_catalog_list(repository, arena);
    const char *name = request->workflow;
    pst_object_kind kind = PST_OBJECT_WORKFLOW;
    bool is_named = request->workflow || request->session || request->mapping;
    *choices = list_kind(&all, kind, request, arena);
    if (request->session || (!is_named && choices->count == 0)) {
        name = request->session;
        kind = PST_OBJECT_SESSION;
        *choices = list_sessions(repository, &all, request, arena);
    }
    if (request->mapping || (!is_named && choices->count == 0)) {
        name = request->mapping;
        kind = PST_OBJECT_MAPPING;
        *choices = list_kind(&all, kind, request, arena);
    }
    if (name) {
        pst_entries matches = with_name(choices, name, arena);
        if (matches.count == 0)
            return fail_for_name(choices, pst_object_kind_name(kind), name, arena, error);
        *choices = matches;
    }
    if (choices->count == 0)
        return pst_fail(error, PST_INVALID, "there is no workflow, session or mapping to run");
    if (choices->count > 1)
        return pst_fail(error, PST_INVALID, "there are %zu %ss%s%s; choose one", choices->count,
                        pst_object_kind_name(kind), name ? " named " : "", name ? name : "");
    *chosen = choices->items[0];
    return PST_OK;
}
