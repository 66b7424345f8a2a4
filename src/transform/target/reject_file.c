#include "transform/target/reject_file.h"

#include <fcntl.h>

static pst_status open_file(pst_reject_file *rejects, pst_error *error)
{
    PST_TRY(pst_make_folders(pst_path_folder(rejects->spec->arena, rejects->path), error));
    return pst_file_open(&rejects->file, rejects->path, O_WRONLY | O_CREAT | O_APPEND, error);
}

pst_status pst_reject_file_open(pst_reject_file *rejects, pst_error *error)
{
    return rejects->is_displaced || rejects->spec->rules->is_confidential ? PST_OK : open_file(rejects, error);
}

void pst_reject_file_add(pst_reject_file *rejects, int row_indicator, const pst_vector *columns,
                         const pst_rejection *rejection)
{
    rejects->row_count++;
    if (rejects->spec->rules->is_confidential || (rejects->is_displaced && row_indicator <= PST_ROW_REJECT))
        return;
    pst_buffer *line = &rejects->pending;
    pst_buffer_add_format(line, "%d,D", row_indicator);
    for (size_t i = 0; i < rejects->spec->column_count; i++) {
        const pst_column *column = &rejects->spec->columns[i];
        bool is_null = !column->is_used || columns[i].nulls[rejection->row];
        pst_buffer_add_byte(line, ',');
        if (!is_null)
            pst_rules_add_text(rejects->spec->rules, column->type.kind,
                               pst_vector_get(columns[i], column->type.kind, rejection->row), line);
        char indicator = is_null ? 'N' : 'D';
        pst_buffer_add_format(line, ",%c",
                              rejection->indicator && i == rejection->column ? rejection->indicator : indicator);
    }
    pst_buffer_add_byte(line, '\n');
}

pst_status pst_reject_file_flush(pst_reject_file *rejects, pst_error *error)
{
    rejects->lost_characters +=
        pst_code_page_encode(pst_rules_report_code_page(rejects->spec->rules), &rejects->pending);
    size_t length = rejects->pending.length;
    if (length == 0)
        return PST_OK;
    rejects->pending.length = 0;
    if (!rejects->file.is_open)
        PST_TRY(open_file(rejects, error));
    return pst_file_write(&rejects->file, PST_NEXT_BYTES, rejects->pending.bytes, length, error);
}

void pst_reject_file_close(pst_reject_file *rejects)
{
    pst_file_close(&rejects->file);
    pst_buffer_free(&rejects->pending);
}
