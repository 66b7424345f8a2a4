#include "connect/flat_file/split.h"

#include "value/digits.h"

typedef struct {
    const pst_file_dialect *dialect;
    const char *chunk_end;
    const char *next;
    const char *line_end;  /* before any CR */
    const char *next_line; /* NULL once the chunk has run out */
    size_t line_count;
    char *value_end;
    bool has_open_quote;
    bool has_text_after_quote;
} splitter;

/* Makes the line that begins at next_line the current one. */
static bool take_line(splitter *state)
{
    const char *start = state->next_line;
    char row_delimiter = state->dialect->row_delimiter;
    const char *end = memchr(start, row_delimiter, (size_t)(state->chunk_end - start));
    state->next_line = end ? end + 1 : NULL;
    if (!end)
        return false;
    state->line_end = end - (row_delimiter == '\n' && end > start && end[-1] == '\r');
    state->line_count++;
    return true;
}

static inline bool is_at(const splitter *state, const char *place, pst_string token)
{
    if (token.length == 0 || token.length > (size_t)(state->line_end - place) || *place != token.bytes[0])
        return false;
    for (size_t i = 1; i < token.length; i++) {
        if (place[i] != token.bytes[i])
            return false;
    }
    return true;
}

/* The length of the delimiter that starts at place, or 0. */
static inline size_t delimiter_at(const splitter *state, const char *place)
{
    PST_EACH (delimiter, state->dialect->delimiters) {
        if (is_at(state, place, *delimiter))
            return delimiter->length;
    }
    return 0;
}

static inline void keep(splitter *state, size_t length)
{
    for (size_t i = 0; i < length; i++)
        *state->value_end++ = *state->next++;
}

/* Marks the word's first byte that equals the given one, and perhaps later ones. */
static inline uint64_t find_in_word(uint64_t word, char byte)
{
    uint64_t difference = word ^ PST_EVERY_BYTE((unsigned char)byte);
    return (difference - PST_EVERY_BYTE(1)) & ~difference & PST_EVERY_BYTE(0x80);
}

/* Keeps ordinary bytes, a word at a time, up to the line's end or what may be the token or an escape. */
static inline void keep_until(splitter *state, pst_string token)
{
    pst_string escape = state->dialect->escape.length ? state->dialect->escape : token;
    size_t rest = (size_t)(state->line_end - state->next);
    size_t length = 0;
    uint64_t found = 0;
    while (length < rest && !found) {
        uint64_t word = pst_load_word(state->next + length);
        pst_store_word(state->value_end + length, word);
        found = find_in_word(word, token.bytes[0]) | find_in_word(word, escape.bytes[0]);
        length += found ? (size_t)__builtin_ctzll(found) / 8 : 8;
    }
    length = length < rest ? length : rest;
    state->next += length;
    state->value_end += length;
}

static void keep_escaped(splitter *state, size_t length)
{
    if (state->dialect->keeps_escape)
        keep(state, state->dialect->escape.length);
    else
        state->next += state->dialect->escape.length;
    keep(state, length);
}

static void take_unquoted(splitter *state)
{
    pst_string escape = state->dialect->escape;
    bool has_one_delimiter = state->dialect->delimiters.count == 1;
    while (state->next < state->line_end && !delimiter_at(state, state->next)) {
        size_t escaped = is_at(state, state->next, escape) ? delimiter_at(state, state->next + escape.length) : 0;
        if (escaped)
            keep_escaped(state, escaped);
        else
            keep(state, 1);
        if (has_one_delimiter)
            keep_until(state, state->dialect->delimiters.items[0]);
    }
}

static void take_quoted(splitter *state)
{
    const pst_file_dialect *dialect = state->dialect;
    pst_string quote = {&dialect->quote, 1};
    state->next++;
    for (;;) {
        if (state->next == state->line_end) {
            if (!dialect->quotes_span_lines || !take_line(state)) {
                state->has_open_quote = true;
                return;
            }
        } else if (is_at(state, state->next, dialect->escape) &&
                   is_at(state, state->next + dialect->escape.length, quote)) {
            keep_escaped(state, 1);
        } else if (*state->next != dialect->quote) {
            keep(state, 1);
            keep_until(state, quote);
        } else if (is_at(state, ++state->next, quote)) {
            keep(state, 1);
        } else {
            return;
        }
    }
}

static pst_string take_field(splitter *state)
{
    const char *value = state->value_end;
    if (state->dialect->quote && state->next < state->line_end && *state->next == state->dialect->quote) {
        take_quoted(state);
        while (state->next < state->line_end && !delimiter_at(state, state->next))
            state->has_text_after_quote |= *state->next++ != ' ';
    } else {
        take_unquoted(state);
    }
    return (pst_string){value, (size_t)(state->value_end - value)};
}

static bool take_delimiter(splitter *state)
{
    size_t length = delimiter_at(state, state->next);
    state->next += length;
    while (state->dialect->merges_delimiters && delimiter_at(state, state->next))
        state->next += delimiter_at(state, state->next);
    return length > 0;
}

bool pst_split_record(const pst_file_dialect *dialect, size_t most_fields, pst_chunk *chunk, size_t *position)
{
    /* Values only ever shrink, so one buffer of the chunk's size holds them all. */
    if (!chunk->split_end)
        chunk->split_end = pst_arena_take(chunk->memory, chunk->length + PST_CHUNK_PADDING);
    const char *start = chunk->bytes + *position;
    splitter state = {.dialect = dialect,
                      .chunk_end = chunk->bytes + chunk->length,
                      .next = start,
                      .next_line = start,
                      .value_end = chunk->split_end};
    if (!take_line(&state))
        return false;
    pst_file_record record = {.start = (uint32_t)*position,
                              .line = (uint32_t)chunk->line_count,
                              .first_field = (uint32_t)chunk->split_fields.count,
                              .is_split = true};
    do {
        pst_string value = take_field(&state);
        if (record.field_count++ < most_fields)
            *PST_APPEND(chunk->memory, chunk->split_fields) = value;
    } while (take_delimiter(&state));
    if (!state.next_line)
        return false;

    record.length = (uint32_t)(state.line_end - start);
    record.has_open_quote = state.has_open_quote;
    record.has_text_after_quote = state.has_text_after_quote;
    chunk->records[chunk->record_count++] = record;
    chunk->line_count += state.line_count;
    chunk->split_end = state.value_end;
    *position = (size_t)(state.next_line - chunk->bytes);
    return true;
}
