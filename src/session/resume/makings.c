#include "session/resume/makings.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/shadow_paths.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
    PIECE_BYTES = 1 << 20
};

static void add(const pst_blueprint *blueprint, pst_settings *makings, const char *description, uint64_t hash)
{
    pst_settings_put(makings, description, pst_arena_format(blueprint->arena, "%016" PRIx64, hash), blueprint->arena);
}

/* The token salts it, since parameters carry passwords too. */
static uint64_t hash_text(const pst_blueprint *blueprint, const char *text)
{
    const char *token = blueprint->journal->record.token;
    return XXH3_64bits_withSeed(text, strlen(text), XXH3_64bits(token, strlen(token)));
}

static void add_definitions(const pst_blueprint *blueprint, pst_settings *makings)
{
    const pst_mapping *mapping = blueprint->job->mapping;
    add(blueprint, makings, "the number of load order groups", blueprint->group_count);
    add(blueprint, makings, "the data movement mode", blueprint->rules.is_unicode);
    PST_EACH (object, mapping->folder->objects) {
        if (object->identity.kind == PST_OBJECT_MAPPING && pst_same_name(object->identity.name, mapping->name))
            add(blueprint, makings, "the mapping", object->fingerprint);
    }
    PST_EACH (declared, mapping->variables) {
        const pst_parameter *parameter = blueprint->parameters.items[declared - mapping->variables.items];
        add(blueprint, makings, pst_arena_format(blueprint->arena, "the value of %s", declared->name),
            hash_text(blueprint, parameter->text));
    }
}

static pst_status hash_file(const char *path, uint64_t *hash, pst_error *error)
{
    pst_file file = {0};
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    char *piece = pst_allocate_zeroed(1, PIECE_BYTES);
    pst_status status = PST_OK;
    for (size_t got = PIECE_BYTES; status == PST_OK && got == PIECE_BYTES;) {
        status = pst_file_read(&file, PST_NEXT_BYTES, piece, PIECE_BYTES, &got, error);
        if (status == PST_OK)
            *hash = XXH3_64bits_withSeed(piece, got, *hash);
    }
    pst_free(piece);
    pst_file_close(&file);
    return status;
}

static bool is_read_now(const pst_blueprint *blueprint, const pst_node *reader)
{
    PST_EACH (pipeline, blueprint->plan.pipelines) {
        if ((*pipeline)->tally == &reader->endpoint.tally && (*pipeline)->stream->group == blueprint->journal->group)
            return true;
    }
    return false;
}

/* A pipe or a command cannot be read ahead. Like the files in a list, it is judged by the rows that it gives. */
static pst_status add_files(const pst_blueprint *blueprint, pst_settings *makings, pst_error *error)
{
    PST_EACH (item, blueprint->binder.readers) {
        const pst_node *reader = *item;
        const char *path = reader->endpoint.spec.path;
        if (!path || reader->endpoint.spec.commands.rows || !is_read_now(blueprint, reader))
            continue;
        path = pst_path_to_read(blueprint->binder.path_rules, path, blueprint->arena);
        struct stat found;
        uint64_t hash = 0;
        if (stat(path, &found) == 0 && S_ISREG(found.st_mode))
            PST_TRY(hash_file(path, &hash, error));
        const char *partition =
            reader->partition ? pst_arena_format(blueprint->arena, ", partition %zu,", reader->partition + 1) : "";
        add(blueprint, makings, pst_arena_format(blueprint->arena, "the file of %s%s", reader->name, partition), hash);
    }
    return PST_OK;
}

pst_status pst_note_makings(const pst_blueprint *blueprint, pst_error *error)
{
    pst_settings *makings = &blueprint->journal->makings;
    *makings = (pst_settings){0};
    add_definitions(blueprint, makings);
    return add_files(blueprint, makings, error);
}

pst_status pst_compare_makings(const pst_blueprint *blueprint, pst_error *error)
{
    pst_settings present = {0};
    add_definitions(blueprint, &present);
    if (blueprint->journal->stage == PST_STAGE_LOADING)
        PST_TRY(add_files(blueprint, &present, error));
    PST_EACH (making, present) {
        const char *earlier = pst_settings_find(&blueprint->journal->makings, making->name);
        if (!earlier || strcmp(earlier, making->value) != 0)
            return pst_fail(error, PST_FAILED, "%s has changed", making->name);
    }
    return PST_OK;
}
