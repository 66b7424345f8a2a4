/* The preflight's look at what a job reads, writes and starts on this machine. */
#include "connect/flat_file/input.h"
#include "connect/flat_file/merge.h"
#include "migrate/preflight.h"
#include "session/connections.h"
#include "transform/target/target.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_made(const pst_preflight *self, const char *path)
{
    PST_EACH (made, self->made_files) {
        if (strcmp(*made, path) == 0)
            return true;
    }
    return false;
}

/* The reader's own code follows a file list. It opens none of the files yet. */
static pst_status check_input(const pst_connector_spec *spec, pst_error *error)
{
    pst_input input = {0};
    pst_run run = {0};
    pst_run_begin(&run);
    struct stat facts;
    bool is_pipe = stat(spec->path, &facts) == 0 && S_ISFIFO(facts.st_mode);
    pst_status status = is_pipe ? PST_OK : pst_input_open(&input, spec, &run, error);
    pst_input_close(&input);
    pst_run_end(&run);
    return status == PST_OK ? PST_OK : PST_INVALID;
}

/* A target is written under another name and then renamed, so it is its folder that must be writable. */
static pst_status check_output(const char *path, bool creates_folder, pst_arena *arena, pst_error *error)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && S_ISDIR(facts.st_mode))
        return pst_fail(error, PST_INVALID, "%s is a folder, not a file", path);
    const char *place = exists && !S_ISREG(facts.st_mode) ? path : pst_path_folder(arena, path);
    while (creates_folder && access(place, F_OK) != 0 && errno == ENOENT && strchr(place + 1, '/'))
        place = pst_path_folder(arena, place);
    if (access(place == path ? path : pst_path_join(arena, place, "."), W_OK) == 0)
        return PST_OK;
    pst_error_set_system(error, "cannot write %s in %s", pst_path_base_name(path), place);
    return PST_INVALID;
}

static pst_status check_hdfs_output(const pst_blueprint *blueprint, const char *path, pst_error *error)
{
    const pst_connection *connection;
    pst_hdfs *client;
    PST_TRY(pst_choose_hdfs(blueprint->options, &path, blueprint->arena, &connection, error));
    PST_TRY(pst_hdfs_open(connection, &client, error));
    pst_status status = pst_hdfs_check_writable(client, path, error);
    pst_hdfs_close(client);
    return status == PST_OK ? PST_OK : PST_INVALID;
}

static void look_at_output(pst_preflight *self, pst_blueprint *blueprint, const char *instance, const char *path,
                           bool creates_folder)
{
    pst_arena *arena = &self->prober.arena;
    pst_error error;
    if (path && self->is_surveying && !is_made(self, path))
        *PST_APPEND(arena, self->made_files) = pst_arena_text(arena, path);
    if (path && !self->is_surveying)
        pst_blueprint_accept(blueprint, instance,
                             pst_path_is_hdfs(path) ? check_hdfs_output(blueprint, path, &error)
                                                    : check_output(path, creates_folder, blueprint->arena, &error),
                             &error);
}

static void look_at_log(pst_preflight *self, pst_blueprint *blueprint)
{
    pst_path path;
    pst_error error;
    pst_status status =
        pst_job_path(blueprint->settings, pst_property_text(blueprint->properties, "Session Log File directory"),
                     pst_property_text(blueprint->properties, "Session Log File Name"), PST_PATH_OTHER,
                     "$PMSessionLogDir", &path, &error);
    if (pst_blueprint_accept(blueprint, "the session log", status, &error))
        look_at_output(self, blueprint, "the session log", path.path, true);
}

void pst_preflight_files(pst_preflight *preflight, pst_blueprint *blueprint)
{
    PST_EACH (target, blueprint->binder.targets) {
        const pst_node *node = (*target)->node;
        const pst_connector_spec *spec = &node->endpoint.spec;
        look_at_output(preflight, blueprint, node->name, spec->path, spec->creates_folder);
        look_at_output(preflight, blueprint, node->name, node->endpoint.reject_path, true);
        if (spec->merge && node->partition == 0)
            look_at_output(preflight, blueprint, node->name, pst_merge_path(spec->merge), true);
    }
    if (preflight->is_surveying)
        return;
    look_at_log(preflight, blueprint);
    PST_EACH (reader, blueprint->binder.readers) {
        const pst_connector_spec *spec = &(*reader)->endpoint.spec;
        pst_error error;
        if (!spec->path || spec->commands.rows || is_made(preflight, spec->path) || check_input(spec, &error) == PST_OK)
            continue;
        if (preflight->runs_commands)
            pst_preflight_warn(preflight, blueprint, "%s: %s, unless a command brings it", (*reader)->name,
                               error.message);
        else
            pst_blueprint_accept(blueprint, (*reader)->name, PST_INVALID, &error);
    }
}

/* A word of the shell without its quotes, or NULL at the end of a simple command. */
static const char *next_word(const char **at, pst_arena *arena)
{
    const char *next = *at + strspn(*at, " \t");
    if (*next == '#')
        next += strcspn(next, "\n");
    pst_buffer word = {0};
    const char *start = next;
    for (char quote = 0; *next && (quote || !strchr(" \t\n;|()", *next)); next++) {
        if (!quote && *next == '&' && (next == start || !strchr("<>", next[-1])))
            break;
        if (*next == quote || (!quote && strchr("'\"`", *next)))
            quote = quote ? '\0' : *next;
        if (*next == '\\' && next[1])
            next++;
        if (!strchr("'\"", *next))
            pst_buffer_add_byte(&word, *next);
    }
    *at = next;
    const char *text = pst_buffer_finish(&word, arena);
    return next == start ? NULL : text;
}

static bool is_on_path(const char *program, pst_arena *arena)
{
    const char *path = getenv("PATH");
    char *rest = pst_arena_text(arena, path ? path : "/usr/bin:/bin");
    for (const char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":")) {
        if (access(pst_path_join(arena, folder, program), X_OK) == 0)
            return true;
    }
    return false;
}

static bool is_among(const char *word, const char *words, pst_arena *arena)
{
    return strstr(words, pst_arena_format(arena, " %s ", word)) != NULL;
}

/* Only the shell knows what a variable or a pattern stands for. */
static bool is_literal(const char *word)
{
    return word && !strpbrk(word, "$`*?~<>{");
}

static pst_status check_program(const pst_command *command, const char *program, const char *argument, pst_arena *arena,
                                pst_error *error)
{
    static const char built_in[] =
        " : . [ [[ ] } break continue done echo esac eval exit export false fi let local print"
        " printf pwd read return set shift source test trap true typeset ulimit umask unset wait ";
    static const char interpreters[] = " . source sh bash ksh dash csh zsh perl python python3 ";
    if (!is_literal(program))
        return PST_OK;
    const char *path = pst_path_join(arena, command->folder, program);
    if (strchr(program, '/') && access(path, X_OK) != 0)
        return pst_fail_system(error, "cannot run %s", path);
    if (!strchr(program, '/') && !is_among(program, built_in, arena) && !is_on_path(program, arena))
        return pst_fail(error, PST_INVALID, "there is no program %s on the PATH", program);
    if (!is_among(pst_path_base_name(program), interpreters, arena) || !is_literal(argument) || argument[0] == '-')
        return PST_OK;
    path = pst_path_join(arena, command->folder, argument);
    return access(path, R_OK) == 0 ? PST_OK : pst_fail_system(error, "cannot read the script %s", path);
}

static pst_status check_programs(const pst_command *command, pst_arena *arena, pst_error *error)
{
    static const char leaders[] = " ! { if then elif else while until do exec nohup time ";
    pst_command here = *command;
    /* It reads the text as it is shown, so that no message can hold a secret. */
    for (const char *at = pst_command_shown(command, arena); *at; at += *at != '\0') {
        const char *program = next_word(&at, arena);
        while (program && (is_among(program, leaders, arena) || (strchr(program, '=') && !strstr(program, "PATH="))))
            program = next_word(&at, arena);
        const char *argument = program ? next_word(&at, arena) : NULL;
        bool changes_folder = program && strcmp(program, "cd") == 0;
        /* What follows these depends on more than the text. */
        if (program && (is_among(program, " for case function ", arena) || strstr(program, "PATH=") ||
                        (changes_folder && !is_literal(argument))))
            return PST_OK;
        if (changes_folder)
            here.folder = pst_path_join(arena, here.folder, argument);
        else
            PST_TRY(check_program(&here, program, argument, arena, error));
        bool is_opaque = program && is_among(program, " . source eval export ", arena);
        for (const char *word = argument; word; word = next_word(&at, arena))
            is_opaque |= strstr(word, "<<") || strstr(word, "$(") || word[strlen(word) - (*word != '\0')] == '$';
        if (is_opaque)
            return PST_OK;
    }
    return PST_OK;
}

pst_status pst_preflight_command(void *preflight, const pst_command *command, pst_error *error)
{
    pst_preflight *self = preflight;
    self->runs_commands = true;
    pst_arena arena = {0};
    pst_status status = self->is_surveying ? PST_OK : check_programs(command, &arena, error);
    status = pst_in_context(status, error, "the command [%s]", pst_command_shown(command, &arena));
    pst_arena_free(&arena);
    return status == PST_OK ? PST_OK : PST_INVALID;
}
