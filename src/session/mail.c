#include "session/mail.h"

#include "base/buffer.h"
#include "base/shadow_paths.h"
#include "connect/mail/mail.h"
#include "session/settings_internal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    const pst_job_settings *settings;
    pst_mailing *mailing;
    pst_mail mail;
} draft;

static void warn(draft *self, const char *message)
{
    *PST_APPEND(self->settings->arena, self->mailing->warnings) = message;
}

static void attach(draft *self, const char *name)
{
    pst_path path = {0};
    pst_error error;
    pst_status status = pst_job_path(self->settings, "", name, PST_PATH_OTHER_INPUT, NULL, &path, &error);
    if (status == PST_OK)
        path.path = pst_path_to_read(&self->settings->options->service.path_rules, path.path, self->settings->arena);
    if (status == PST_OK && access(path.path, R_OK) != 0)
        status = pst_fail_system(&error, "cannot open %s", path.path);
    if (status == PST_OK)
        *PST_APPEND(self->settings->arena, self->mail.attachments) = path.path;
    else
        warn(self, pst_arena_format(self->settings->arena, "the mail lacks an attachment: %s", error.message));
}

static const char *describe_tables(const pst_session_result *session, pst_arena *arena)
{
    pst_buffer text = {0};
    PST_EACH (source, session->sources)
        pst_buffer_add_format(&text, "Source %s: %" PRIu64 " rows read, %" PRIu64 " skipped\n", source->name,
                              source->rows_read, source->rows_skipped);
    PST_EACH (target, session->targets)
        pst_buffer_add_format(&text, "Target %s: %" PRIu64 " rows loaded, %" PRIu64 " rejected\n", target->name,
                              target->rows_written, target->rows_rejected);
    return pst_buffer_finish(&text, arena);
}

/* NULL for a letter that is no such code. */
static const char *session_code(draft *self, char code)
{
    const pst_session_result *session = self->mailing->session;
    pst_arena *arena = self->settings->arena;
    long seconds = (long)session->seconds;
    switch (code) {
    case 'b':
        return pst_log_time(session->start, arena);
    case 'c':
        return pst_log_time(session->end, arena);
    case 'e':
        return pst_task_status_title(session->outcome);
    case 'g':
        if (session->log_path)
            attach(self, session->log_path);
        return "";
    case 'i':
        return pst_arena_format(arena, "%ld:%02ld:%02ld (h:m:s)", seconds / 3600, seconds / 60 % 60, seconds % 60);
    case 'l':
        return pst_arena_format(arena, "%" PRIu64, session->rows_written);
    case 'r':
        return pst_arena_format(arena, "%" PRIu64, session->rows_rejected);
    case 't':
        return describe_tables(session, arena);
    default:
        return NULL;
    }
}

static const char *code_value(draft *self, char code)
{
    static const struct {
        char code;
        bool needs_session;
        const char *parameter;
    } names[] = {
        {'d', false, "$PMRepositoryServiceName"},
        {'m', true, "$PMMappingName"},
        {'n', false, "$PMFolderName"},
        {'s', true, "$PMSessionName"},
        {'u', false, "$PMRepositoryUserName"},
        {'v', false, "$PMIntegrationServiceName"},
        {'w', false, "$PMWorkflowName"},
        {'y', true, "$PMSessionRunMode"},
        {'z', false, "$PMWorkflowRunInstanceName"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        if (names[i].code == code && (self->mailing->session || !names[i].needs_session))
            return pst_job_parameter(self->settings, names[i].parameter);
    }
    return self->mailing->session ? session_code(self, code) : NULL;
}

/* Reads the code or the format tag that the text starts with. Returns what follows it. */
static const char *add_mark(draft *self, const char *text, pst_buffer *result)
{
    const char *end = strncmp(text, "%a<", strlen("%a<")) == 0 ? strchr(text, '>') : NULL;
    if (end) {
        text += strlen("%a<");
        attach(self, pst_arena_text_of_length(self->settings->arena, text, (size_t)(end - text)));
        return end + 1;
    }
    const char *tag = text[1] == 'n' ? "\n" : text[1] == 't' ? "\t" : NULL;
    const char *value = *text == '%' ? code_value(self, text[1]) : tag;
    pst_buffer_add(result, value ? value : text, value ? strlen(value) : 1);
    return text + (value ? 2 : 1);
}

/* Codes count only in the task's own text: a variable's value, which may come from a row, cannot attach a file. */
static const char *expand(draft *self, const char *text)
{
    pst_arena *arena = self->settings->arena;
    pst_buffer result = {0};
    while (*text) {
        size_t length = strcspn(text, "%\\");
        pst_buffer_add_text(&result, pst_job_paste(self->settings, pst_arena_text_of_length(arena, text, length)));
        text = text[length] ? add_mark(self, text + length, &result) : text + length;
    }
    return pst_buffer_finish(&result, arena);
}

static pst_status keep_in_shadow(const pst_job_settings *settings, const pst_mail *mail, pst_error *error)
{
    pst_arena *arena = settings->arena;
    const char *folder = pst_path_join(arena, settings->options->service.path_rules.shadow_folder, "Mail");
    const char *name = pst_replace_all(settings->job->name, "/", "_", arena);
    const char *path = pst_arena_format(arena, "%s/%" PRId64 ".%s.txt", folder, settings->job->run.id, name);
    pst_buffer written = {0};
    pst_buffer_add_format(&written, "To: %s\nSubject: %s\n", mail->recipients, mail->subject);
    PST_EACH (attachment, mail->attachments)
        pst_buffer_add_format(&written, "Attached: %s\n", *attachment);
    pst_buffer_add_format(&written, "\n%s\n", mail->text);
    const char *text = pst_buffer_finish(&written, arena);
    pst_file file = {0};
    PST_TRY(pst_make_folders(folder, error));
    PST_TRY(pst_file_open(&file, path, O_WRONLY | O_CREAT | O_APPEND, error));
    pst_status status = pst_file_write(&file, PST_NEXT_BYTES, text, strlen(text), error);
    pst_file_close(&file);
    return status;
}

void pst_job_send_mail(const pst_job_settings *settings, const pst_properties *task, pst_mailing *mailing)
{
    draft self = {.settings = settings, .mailing = mailing};
    pst_mail *mail = &self.mail;
    mail->recipients = pst_job_paste(settings, pst_property_text(task, "Email User Name"));
    if (pst_text_is_blank(mail->recipients))
        return;
    mail->subject = expand(&self, pst_property_text(task, "Email Subject"));
    const char *title = pst_arena_format(settings->arena, "the mail [%s] to [%s]", mail->subject, mail->recipients);
    if (settings->options->no_commands) {
        warn(&self, pst_arena_format(settings->arena, "--no-commands leaves out %s", title));
        return;
    }
    mail->text = expand(&self, pst_property_text(task, "Email Text"));
    pst_log_flush(mailing->log);
    pst_error error;
    const pst_options *options = settings->options;
    if ((options->shadow ? keep_in_shadow(settings, mail, &error)
                         : pst_mail_send(&options->service.mail, mail, &error)) == PST_OK)
        pst_log_line(mailing->log, "DIRECTOR", options->shadow ? "Kept %s in the shadow folder." : "Sent %s.", title);
    else
        warn(&self, pst_arena_format(settings->arena, "%s was not sent: %s", title, error.message));
}
