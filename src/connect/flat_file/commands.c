#include "connect/flat_file/commands.h"

#include <fcntl.h>

static pst_status run_logged(const pst_command *command, pst_command_ties ties, pst_run *run, pst_error *error)
{
    const char *thread = ties.input ? "WRITER_1_*_1" : "MAPPING";
    pst_arena arena = {0};
    pst_command_end end;
    ties.stop_requested = run->stop_requested;
    pst_run_log(run, thread, "Running the command [%s].", pst_command_shown(command, &arena));
    pst_status status = pst_command_run(command, ties, &arena, &end, error);
    if (*end.messages)
        pst_run_log(run, thread, "%s", end.messages);
    pst_arena_free(&arena);
    return status;
}

pst_status pst_gather_output(const pst_command *command, pst_run *run, pst_file *printed, pst_error *error)
{
    *printed = (pst_file){0};
    PST_TRY(pst_file_open_scratch(printed, run->scratch_folder, error));
    return run_logged(command, (pst_command_ties){.output = printed}, run, error);
}

pst_status pst_gather_text(const pst_command *command, pst_run *run, pst_arena *arena, pst_string *printed,
                           pst_error *error)
{
    pst_file file;
    pst_status status = pst_gather_output(command, run, &file, error);
    if (status == PST_OK)
        status = pst_file_read_whole(&file, arena, printed, error);
    pst_file_close(&file);
    return status;
}

static bool takes_footer_at_once(const pst_output *output, const pst_file_commands *commands)
{
    return commands->rows || !output->hidden_path;
}

pst_status pst_finish_with_commands(pst_output *output, const pst_file_commands *commands, pst_run *run,
                                    pst_error *error)
{
    if (commands->footer && takes_footer_at_once(output, commands)) {
        pst_string footer;
        PST_TRY(pst_gather_text(commands->footer, run, output->arena, &footer, error));
        PST_TRY(pst_output_write(output, footer, error));
    }
    return pst_output_finish(output, error);
}

typedef struct {
    const pst_output *output;
    const pst_command *command;
    pst_run *run;
} footing;

/* A footer command often counts the rows of the target itself, so they must be in place. */
static pst_status append_footer(void *context, pst_error *error)
{
    const footing *self = context;
    const pst_output *output = self->output;
    pst_string footer;
    PST_TRY(pst_gather_text(self->command, self->run, output->arena, &footer, error));
    pst_file file;
    PST_TRY(pst_file_open(&file, output->path, O_WRONLY | O_APPEND, error));
    pst_status status = pst_file_write(&file, PST_NEXT_BYTES, footer.bytes, footer.length, error);
    if (status == PST_OK)
        status = pst_file_finish(&file, error);
    pst_file_close(&file);
    return status;
}

pst_status pst_publish_with_commands(pst_output *output, const pst_file_commands *commands, pst_run *run,
                                     pst_error *error)
{
    if (commands->rows) {
        PST_TRY(run_logged(commands->rows, (pst_command_ties){.input = &output->lock}, run, error));
        pst_output_close(output, false);
        return PST_OK;
    }
    if (!commands->footer || takes_footer_at_once(output, commands))
        return pst_output_publish(output, error);
    footing footer = {output, commands->footer, run};
    return pst_output_publish_with(output, &(pst_last_step){append_footer, &footer}, error);
}
