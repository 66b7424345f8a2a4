/* The alm section of a plan. */
#include "base/text.h"
#include "format/service_file.h"
#include "testdata/alm/alm.h"

static const char *const keys[] = {"url",    "domain",      "project", "user", "password",
                                   "entity", "description", "attach",  NULL};

static const pst_yaml *find_entry(const pst_level *level, const char *key)
{
    for (; level; level = level->outer) {
        const pst_yaml *section = level->node ? pst_yaml_find(level->node, "alm") : NULL;
        const pst_yaml *entry = section ? pst_yaml_find(section, key) : NULL;
        if (entry)
            return entry;
    }
    return NULL;
}

typedef struct {
    const pst_level *level;
    bool expands;
    pst_arena *arena;
} reader;

/* *text is NULL for a key that is required, and otherwise holds the default. */
static pst_status read_text(const reader *self, const char *key, const char **text, pst_error *error)
{
    const pst_yaml *entry = find_entry(self->level, key);
    PST_TRY(pst_yaml_text(entry, text, error));
    if (!*text)
        return pst_yaml_fail(pst_level_section(self->level, "alm"), error,
                             "alm needs url, domain, project, user and entity, and has no %s", key);
    pst_error fault;
    if (entry && self->expands && pst_service_expand(*text, self->arena, text, &fault) != PST_OK)
        return pst_yaml_fail(entry, error, "%s: %s", key, fault.message);
    return PST_OK;
}

static pst_status read_url(const reader *self, pst_alm_destination *destination, pst_error *error)
{
    const char *url = NULL;
    PST_TRY(read_text(self, "url", &url, error));
    bool is_web = strncmp(url, "https://", strlen("https://")) == 0 || strncmp(url, "http://", strlen("http://")) == 0;
    if ((!is_web && !strstr(url, "${")) || strpbrk(url, "@?# "))
        return pst_yaml_fail(find_entry(self->level, "url"), error,
                             "url must be like https://alm.example.com/qcbin, with the user and the password apart");
    const char *own_part = strstr(url, "/qcbin");
    size_t length = own_part && own_part[-1] != '/' ? (size_t)(own_part - url) : strlen(url);
    length -= url[length - 1] == '/';
    destination->url = pst_arena_format(self->arena, "%.*s/qcbin", (int)length, url);
    return PST_OK;
}

static pst_status read_entity(const reader *self, pst_alm_destination *destination, pst_error *error)
{
    const char *entity = NULL;
    PST_TRY(read_text(self, "entity", &entity, error));
    size_t length = strspn(entity, "abcdefghijklmnopqrstuvwxyz-");
    const char *number = entity + length + (entity[length] == '/');
    bool is_sound = length > 0 && entity[length] == '/' && pst_is_all_digits(number);
    if (!is_sound && !strstr(entity, "${"))
        return pst_yaml_fail(find_entry(self->level, "entity"), error,
                             "entity must be a collection and a number, such as tests/12 or test-folders/3");
    destination->collection = pst_arena_text_of_length(self->arena, entity, length);
    destination->entity_id = number;
    return PST_OK;
}

pst_status pst_alm_read(const pst_level *level, bool expands, pst_arena *arena, const pst_alm_destination **destination,
                        pst_error *error)
{
    *destination = NULL;
    for (const pst_level *each = level; each; each = each->outer) {
        const pst_yaml *section = each->node ? pst_yaml_find(each->node, "alm") : NULL;
        if (section)
            PST_TRY(pst_yaml_check_keys(section, keys, arena, error));
    }
    bool attaches = pst_level_section(level, "alm") != NULL;
    PST_TRY(pst_yaml_flag(find_entry(level, "attach"), &attaches, error));
    if (!attaches)
        return PST_OK;
    const reader self = {level, expands, arena};
    pst_alm_destination *read = PST_NEW(arena, pst_alm_destination);
    *read = (pst_alm_destination){.node = pst_level_section(level, "alm"), .password = "", .description = ""};
    PST_TRY(read_url(&self, read, error));
    PST_TRY(read_text(&self, "domain", &read->domain, error));
    PST_TRY(read_text(&self, "project", &read->project, error));
    PST_TRY(read_text(&self, "user", &read->user, error));
    PST_TRY(read_text(&self, "password", &read->password, error));
    PST_TRY(read_text(&self, "description", &read->description, error));
    *destination = read;
    return read_entity(&self, read, error);
}
