#include "migrate/convert/convert.h"

#include "base/text.h"
#include "format/job/job.h"
#include "migrate/convert/portrait.h"

typedef PST_LIST(const pst_folder *) folders;

static const pst_object *find_twin(const pst_repository *copy, size_t first_folder, const pst_object *object)
{
    for (size_t i = first_folder; i < copy->folders.count; i++) {
        const pst_folder *folder = copy->folders.items[i];
        PST_EACH (twin, folder->objects) {
            if (twin->identity.kind == object->identity.kind &&
                pst_same_name(twin->identity.name, object->identity.name) &&
                pst_same_name(twin->identity.database_name, object->identity.database_name) &&
                pst_same_name(folder->name, object->folder->name))
                return twin;
        }
    }
    return NULL;
}

/* The lines are sorted, and one that comes twice counts once. */
static pst_status compare_portraits(const pst_text_list *old, const pst_text_list *new, pst_error *error)
{
    size_t left = 0;
    size_t right = 0;
    while (left < old->count && right < new->count &&strcmp(old->items[left], new->items[right]) == 0) {
        const char *line = old->items[left];
        while (left < old->count && strcmp(old->items[left], line) == 0)
            left++;
        while (right < new->count && strcmp(new->items[right], line) == 0)
            right++;
    }
    if (left == old->count && right == new->count)
        return PST_OK;
    return pst_fail(error, PST_UNSUPPORTED, "it would not be the same in YAML\n  export: %.600s\n  YAML:   %.600s",
                    left < old->count ? old->items[left] : "", right < new->count ? new->items[right] : "");
}

static pst_status compare_object(const pst_repository *repository, const pst_object *object, const pst_repository *copy,
                                 const pst_object *twin, pst_error *error)
{
    pst_arena scratch = {0};
    pst_text_list old = pst_portrait(repository, object, &scratch);
    pst_text_list new = pst_portrait(copy, twin, &scratch);
    pst_status status = compare_portraits(&old, &new, error);
    pst_arena_free(&scratch);
    return pst_in_context(status, error, "%s: %s %s", object->folder->file, pst_object_kind_name(object->identity.kind),
                          object->identity.name);
}

/* A mapping that was left out is taken out of the original too, so that its sessions compare alike. */
static void copy_without_omissions(const pst_repository *repository, const folders *chosen, const pst_repository *copy,
                                   size_t first_folder, pst_repository *original)
{
    PST_EACH (folder, repository->folders) {
        pst_folder *kept = pst_arena_copy(&original->arena, *folder, sizeof **folder);
        *PST_APPEND(&original->arena, original->folders) = kept;
        PST_EACH (own, *chosen) {
            if (*own == *folder)
                memset(&kept->objects, 0, sizeof kept->objects);
        }
        for (size_t i = 0; kept->objects.items != (*folder)->objects.items && i < (*folder)->objects.count; i++) {
            if (find_twin(copy, first_folder, &(*folder)->objects.items[i]))
                *PST_APPEND(&original->arena, kept->objects) = (*folder)->objects.items[i];
        }
    }
}

static pst_status verify(const pst_repository *repository, const folders *chosen, const char *name, const char *text,
                         pst_repository *copy, pst_repository *original, pst_error *error)
{
    size_t first_folder = copy->folders.count;
    PST_TRY(pst_in_context(pst_job_read(copy, name, text, error), error, "the converted job does not load"));
    copy_without_omissions(repository, chosen, copy, first_folder, original);
    PST_EACH (folder, *chosen) {
        PST_EACH (object, (*folder)->objects) {
            const pst_object *twin = find_twin(copy, first_folder, object);
            if (twin)
                PST_TRY(compare_object(original, object, copy, twin, error));
        }
    }
    return PST_OK;
}

pst_status pst_convert_exports(const pst_repository *repository, const char *file, const char *name, pst_arena *arena,
                               const char **text, pst_text_list *omissions, pst_error *error)
{
    folders chosen = {0};
    pst_repository copy = {0};
    pst_repository original = {0};
    PST_EACH (folder, repository->folders) {
        if (!file || strcmp((*folder)->file, file) == 0)
            *PST_APPEND(arena, chosen) = *folder;
        else
            *PST_APPEND(&copy.arena, copy.folders) = *folder;
    }
    pst_status status = pst_job_file_write(repository, chosen.items, chosen.count, arena, text, omissions, error);
    if (status == PST_OK)
        status = verify(repository, &chosen, name, *text, &copy, &original, error);
    pst_arena_free(&copy.arena);
    pst_arena_free(&original.arena);
    return status;
}
