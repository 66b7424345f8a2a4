/* A starter job for a delimited file: where its rows start, whether the first has names, and what the others hold. */
#include "base/compression.h"
#include "base/utf8.h"
#include "connect/flat_file/header.h"
#include "migrate/init/guess.h"
#include "migrate/init/sample.h"

#include <unicode/uchar.h>

typedef struct {
    pst_sample sample;
    pst_arena *arena;
    pst_starter *starter;
    pst_date_candidates formats;
    size_t first_row; /* the header, or else the first of the data */
    bool has_header;
    pst_guess *guesses; /* from the rows after the first, until that proves to be data */
} study;

static size_t filled_fields(const study *self, size_t row)
{
    size_t filled = 0;
    for (size_t field = 0; field < self->sample.chunk.records[row].field_count; field++)
        filled += pst_sample_field(&self->sample, row, field).length > 0;
    return filled;
}

static bool is_full_row(const study *self, size_t row)
{
    return self->sample.chunk.records[row].field_count == self->sample.field_count && filled_fields(self, row) > 0;
}

static bool is_all_text(const study *self, size_t row)
{
    for (size_t field = 0; field < self->sample.field_count; field++) {
        pst_guess own = pst_guess_start(&self->formats, self->arena);
        pst_guess_add(&own, pst_sample_field(&self->sample, row, field), self->arena);
        if (!pst_guess_is_text(&own))
            return false;
    }
    return true;
}

/* Captions that span several columns leave gaps, and the real names follow. */
static bool is_upper_header(const study *self, size_t row)
{
    return row + 2 < self->sample.chunk.record_count && filled_fields(self, row) < filled_fields(self, row + 1) &&
           is_all_text(self, row) && is_all_text(self, row + 1) && !is_all_text(self, row + 2);
}

/* A spreadsheet pads a title with empty fields. */
static size_t find_first_row(const study *self)
{
    const size_t most_title_rows = 20;
    size_t count = self->sample.chunk.record_count;
    size_t first = 0;
    while (first < count && !is_full_row(self, first))
        first++;
    for (size_t row = first; row < count && row < first + most_title_rows; row++) {
        if (is_full_row(self, row) && filled_fields(self, row) > 1 && !is_upper_header(self, row))
            return row;
    }
    return first;
}

static void add_row(study *self, size_t row)
{
    for (size_t field = 0; field < self->sample.field_count; field++)
        pst_guess_add(&self->guesses[field], pst_sample_field(&self->sample, row, field), self->arena);
}

/* Returns the number of rows after the first. */
static size_t study_rows(study *self)
{
    size_t rows = 0;
    size_t odd_rows = 0;
    size_t odd_line = 0;
    for (size_t row = self->first_row + 1; row < self->sample.chunk.record_count; row++) {
        if (is_full_row(self, row)) {
            add_row(self, row);
            rows++;
        } else if (filled_fields(self, row) > 0 && odd_rows++ == 0) {
            odd_line = self->sample.chunk.records[row].line + 1;
        }
    }
    if (odd_rows > 0)
        *PST_APPEND(self->arena, self->starter->doubts) =
            pst_arena_format(self->arena,
                             "%zu of the rows, first on line %zu, do not have %zu fields. The job stops there unless "
                             "you mend them or set stop_on_errors: 0.",
                             odd_rows, odd_line, self->sample.field_count);
    return rows;
}

/* Names are text, unless text stands over a column of numbers or dates: then the others may be years. */
static bool starts_with_names(const study *self)
{
    for (size_t field = 0; field < self->sample.field_count; field++) {
        pst_guess own = pst_guess_start(&self->formats, self->arena);
        pst_guess_add(&own, pst_sample_field(&self->sample, self->first_row, field), self->arena);
        if (own.values > 0 && pst_guess_is_text(&own) && !pst_guess_is_text(&self->guesses[field]))
            return true;
    }
    return is_all_text(self, self->first_row);
}

/* Letters, digits and underscores, so that an expression can name it. */
static const char *name_for(const study *self, pst_string heading, size_t field)
{
    pst_buffer name = {0};
    bool is_parted = false;
    for (size_t offset = 0, start = 0; offset < heading.length; start = offset) {
        UChar32 character = (UChar32)pst_utf8_decode(heading, &offset);
        bool is_kept = u_isalnum(character) || character == '_' || (U_GET_GC_MASK(character) & U_GC_M_MASK);
        if (is_kept && (is_parted || (name.length == 0 && u_isdigit(character))))
            pst_buffer_add_byte(&name, '_');
        pst_buffer_add(&name, heading.bytes + start, is_kept ? offset - start : 0);
        is_parted = !is_kept && name.length > 0;
    }
    if (name.length == 0)
        pst_buffer_add_format(&name, "column%zu", field + 1);
    const char *found = pst_buffer_finish(&name, self->arena);
    PST_EACH (earlier, self->starter->columns) {
        if (pst_same_name(earlier->name, found))
            found = pst_arena_format(self->arena, "%s_%zu", found, field + 1);
    }
    return found;
}

static bool can_match_names(const study *self)
{
    for (size_t field = 0; field < self->sample.field_count; field++) {
        pst_string heading = pst_sample_field(&self->sample, self->first_row, field);
        if (heading.length == 0 && self->guesses[field].values > 0)
            return false;
        for (size_t earlier = 0; heading.length > 0 && earlier < field; earlier++) {
            if (pst_string_equals(heading, pst_sample_field(&self->sample, self->first_row, earlier)))
                return false;
        }
    }
    return true;
}

/* With a comma between fields, a point marks the decimals unless a number shows otherwise. */
static pst_notation find_notation(const study *self)
{
    bool proves[PST_NOTATIONS] = {false};
    for (size_t field = 0; field < self->sample.field_count; field++) {
        for (pst_notation each = 0; each < PST_NOTATIONS; each++)
            proves[each] |= pst_guess_proves(&self->guesses[field], each);
    }
    if (proves[PST_POINT_NOTATION] != proves[PST_COMMA_NOTATION])
        return proves[PST_POINT_NOTATION] ? PST_POINT_NOTATION : PST_COMMA_NOTATION;
    return !proves[PST_COMMA_NOTATION] && *self->sample.dialect.delimiters.items[0].bytes != ';' ? PST_POINT_NOTATION
                                                                                                 : PST_NOTATIONS;
}

static void add_columns(study *self, bool matches_names, pst_notation notation)
{
    for (size_t field = 0; field < self->sample.field_count; field++) {
        pst_string heading =
            self->has_header ? pst_sample_field(&self->sample, self->first_row, field) : pst_string_of("");
        if (matches_names && heading.length == 0)
            continue;
        pst_starter_column column = {.name = name_for(self, heading, field)};
        if (heading.length > 0 && !pst_string_equals(heading, pst_string_of(column.name)))
            column.heading = pst_arena_text_of_length(self->arena, heading.bytes, heading.length);
        pst_guess_settle(&self->guesses[field], notation, &column, self->arena);
        *PST_APPEND(self->arena, self->starter->columns) = column;
    }
}

static bool is_padded(const study *self)
{
    pst_string line = pst_record_text(&self->sample.chunk, &self->sample.chunk.records[self->first_row]);
    size_t padded = 0;
    for (size_t i = 0; i + 1 < line.length; i++)
        padded += line.bytes[i] == *self->sample.dialect.delimiters.items[0].bytes && line.bytes[i + 1] == ' ';
    return padded > 0 && padded + 1 >= self->sample.field_count;
}

static void add_settings(study *self, bool matches_names, pst_notation notation)
{
    const pst_sample *sample = &self->sample;
    const char *delimiter = sample->dialect.delimiters.items[0].bytes;
    size_t skipped = self->first_row + self->has_header;
    const pst_setting settings[] = {
        {"delimiter", *delimiter == '\t' ? "tab" : delimiter},
        {"header", matches_names ? "true" : "false"},
        {"skip_rows", !matches_names && skipped ? pst_arena_format(self->arena, "%zu", skipped) : NULL},
        {"code_page", sample->code_page},
        {"row_delimiter", sample->dialect.row_delimiter == '\r' ? "13" : NULL},
        {"decimal_separator", notation == PST_COMMA_NOTATION ? "," : NULL},
        {"trim", is_padded(self) ? "true" : NULL},
    };
    for (size_t i = 0; i < PST_COUNT_OF(settings); i++) {
        if (settings[i].value)
            *PST_APPEND(self->arena, self->starter->settings) = settings[i];
    }
    if (sample->is_code_page_guessed)
        *PST_APPEND(self->arena, self->starter->doubts) =
            "The file is not UTF-8. MS1252, as Windows saves it in Western Europe, is a guess: check its accents.";
}

static const char *stem_of(const char *path, pst_arena *arena)
{
    char *name = pst_arena_text(arena, pst_path_base_name(path));
    for (int endings = pst_compression_of(name) ? 2 : 1; endings > 0 && strrchr(name, '.') > name; endings--)
        *strrchr(name, '.') = '\0';
    return name;
}

pst_status pst_starter_of_file(const char *path, pst_arena *arena, pst_starter *starter, pst_error *error)
{
    *starter = (pst_starter){.name = stem_of(path, arena), .origin = path};
    study self = {.arena = arena, .starter = starter, .formats = pst_usual_date_formats(arena)};
    PST_TRY(pst_sample_take(path, arena, &self.sample, error));
    self.first_row = find_first_row(&self);
    if (self.first_row == self.sample.chunk.record_count)
        return pst_fail(error, PST_INVALID, "%s has no rows", path);
    self.guesses = PST_NEW_ARRAY(arena, pst_guess, self.sample.field_count);
    for (size_t field = 0; field < self.sample.field_count; field++)
        self.guesses[field] = pst_guess_start(&self.formats, arena);
    size_t rows = study_rows(&self);
    self.has_header = starts_with_names(&self);
    if (!self.has_header)
        add_row(&self, self.first_row);
    bool matches_names = self.has_header && can_match_names(&self);
    pst_notation notation = find_notation(&self);
    add_settings(&self, matches_names, notation);
    add_columns(&self, matches_names, notation);
    starter->summary =
        pst_arena_format(arena, "Reads %s. The types come from its %s%zu rows.", pst_path_base_name(path),
                         self.sample.is_whole ? "" : "first ", rows + !self.has_header);
    return PST_OK;
}
