#include "mask/cipher/scramble.h"

#include "base/utf8.h"
#include "mask/cipher/cycle.h"
#include "value/digits.h"

enum {
    GROUP_SIZE = 256,
    SHIFTS_IN_A_BLOCK = sizeof(pst_block) / sizeof(uint16_t),
    MARK_BITS = 21,
};

/* With a head of at most this size and any alphabet, multiplying by a reciprocal divides exactly. */
#define LARGEST_HEAD (UINT64_C(1) << 48)
#define STREAM_FLAG (UINT64_C(1) << 63)

typedef enum {
    TABULATED, /* ASCII, and the scrambler has a table */
    UNICODE,
    LATIN_1,
} text_form;

typedef struct {
    pst_string text; /* without trailing blanks */
    text_form form;
    size_t head_length; /* in characters */
    size_t length;
} outline;

typedef struct {
    size_t offset;
    size_t position;
    pst_letter letter;
} reading;

PST_ALWAYS_INLINE const pst_letter *read_letter(const pst_scrambler *scrambler, pst_string text, text_form form,
                                                reading *at)
{
    size_t position = at->position++;
    if (form == TABULATED)
        return &scrambler->ascii[(uint8_t)text.bytes[at->offset++]];
    size_t offset = at->offset;
    uint32_t character = form == UNICODE ? pst_utf8_decode(text, &offset) : (uint8_t)text.bytes[offset++];
    at->offset = offset;
    at->letter = scrambler->classify(scrambler->self, text, position, character);
    return &at->letter;
}

PST_ALWAYS_INLINE uint64_t fold(uint64_t hash, uint64_t word)
{
    return ((hash << 23 | hash >> 41) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

PST_ALWAYS_INLINE pst_cycle_place read_text(const pst_scrambler *scrambler, outline *shape, text_form form)
{
    pst_string text = shape->text;
    pst_cycle_place head = {.size = 1};
    reading at;
    at.offset = at.position = 0;
    while (at.offset < text.length) {
        size_t offset = at.offset;
        const pst_letter *letter = read_letter(scrambler, text, form, &at);
        if (head.size * letter->size > LARGEST_HEAD) {
            at.offset = offset;
            at.position--;
            break;
        }
        head.value += letter->index * head.size;
        head.size *= letter->size;
        head.tweak = fold(head.tweak, letter->mark);
    }
    shape->head_length = at.position;
    head.tweak = scrambler->ignores_layout ? 0 : head.tweak;
    while (at.offset < text.length) {
        const pst_letter *letter = read_letter(scrambler, text, form, &at);
        head.tweak = fold(head.tweak, (uint64_t)letter->index << MARK_BITS | letter->mark);
    }
    shape->length = at.position;
    return head;
}

PST_ALWAYS_INLINE char *write_letter(const pst_letter *letter, uint32_t index, text_form form, char *to)
{
    uint32_t character = form == TABULATED ? letter->first + index : pst_letter_character(letter, index);
    if (form == UNICODE)
        return to + pst_utf8_encode(character, to);
    *to = (char)character;
    return to + 1;
}

PST_ALWAYS_INLINE char *write_text(const pst_scrambler *scrambler, outline shape, text_form form, uint64_t head,
                                   const char *shifts, char *restrict to)
{
    reading at;
    at.offset = at.position = 0;
    while (at.position < shape.head_length) {
        const pst_letter *letter = read_letter(scrambler, shape.text, form, &at);
        uint64_t quotient = pst_bits_below(head * 2, letter->reciprocal);
        to = write_letter(letter, (uint32_t)(head - quotient * letter->size), form, to);
        head = quotient;
    }
    for (; at.position < shape.length; shifts += sizeof(uint16_t)) {
        const pst_letter *letter = read_letter(scrambler, shape.text, form, &at);
        uint16_t shift;
        memcpy(&shift, shifts, sizeof shift);
        uint32_t sum = letter->index + (shift * letter->size >> 16);
        to = write_letter(letter, sum - (letter->size & -(uint32_t)(sum >= letter->size)), form, to);
    }
    return to;
}

static size_t stream_blocks(const outline *shape)
{
    return (shape->length - shape->head_length + SHIFTS_IN_A_BLOCK - 1) / SHIFTS_IN_A_BLOCK;
}

static pst_cycle_place read_outline(const pst_scrambler *scrambler, pst_string text, outline *shape)
{
    shape->text = pst_without_trailing_blanks(text);
    if (scrambler->ascii && pst_is_ascii(shape->text)) {
        shape->form = TABULATED;
        return read_text(scrambler, shape, TABULATED);
    }
    shape->form = pst_utf8_is_valid(shape->text) ? UNICODE : LATIN_1;
    return read_text(scrambler, shape, shape->form);
}

static const pst_block *make_streams(const pst_cipher_work *work, const outline *shapes, const pst_cycle_place *heads,
                                     size_t count)
{
    size_t block_count = 0;
    for (size_t i = 0; i < count; i++)
        block_count += stream_blocks(&shapes[i]);
    pst_block *blocks = PST_TAKE_ARRAY(work->scratch, pst_block, block_count);
    pst_block *next = blocks;
    for (size_t i = 0; i < count; i++) {
        for (size_t block = 0; block < stream_blocks(&shapes[i]); block++)
            *next++ = (pst_block){STREAM_FLAG | block, heads[i].value};
    }
    pst_aes_encrypt(work->aes, blocks, block_count);
    return blocks;
}

static void scramble_group(const pst_scrambler *scrambler, const pst_cipher_work *work, const pst_string *in,
                           const uint64_t *tweaks, pst_selection rows, pst_string *out)
{
    outline shapes[GROUP_SIZE];
    pst_cycle_place heads[GROUP_SIZE];
    size_t bytes = 0;
    for (size_t i = 0; i < rows.count; i++) {
        heads[i] = read_outline(scrambler, in[rows.rows[i]], &shapes[i]);
        heads[i].tweak ^= tweaks ? tweaks[rows.rows[i]] : 0;
        bytes += in[rows.rows[i]].length;
    }
    pst_cycle_advance(work->aes, heads, rows.count);
    char *to = pst_arena_take(work->memory, bytes * (scrambler->may_grow ? PST_UTF8_MOST_BYTES : 1));
    pst_arena_mark mark = pst_arena_position(work->scratch);
    const pst_block *stream = make_streams(work, shapes, heads, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        char *start = to;
        if (shapes[i].form == TABULATED)
            to = write_text(scrambler, shapes[i], TABULATED, heads[i].value, (const char *)stream, to);
        else
            to = write_text(scrambler, shapes[i], shapes[i].form, heads[i].value, (const char *)stream, to);
        for (size_t blank = shapes[i].text.length; blank < in[rows.rows[i]].length; blank++)
            *to++ = ' ';
        out[rows.rows[i]] = (pst_string){start, (size_t)(to - start)};
        stream += stream_blocks(&shapes[i]);
    }
    pst_arena_rewind(work->scratch, mark);
}

void pst_scramble(const pst_scrambler *scrambler, const pst_cipher_work *work, const pst_string *in,
                  const uint64_t *tweaks, pst_selection rows, pst_string *out)
{
    for (size_t done = 0; done < rows.count; done += GROUP_SIZE) {
        pst_selection group = {rows.rows + done, rows.count - done < GROUP_SIZE ? rows.count - done : GROUP_SIZE};
        scramble_group(scrambler, work, in, tweaks, group, out);
    }
}

void pst_scrambler_tabulate(pst_scrambler *scrambler, pst_arena *arena)
{
    pst_letter *table = PST_TAKE_ARRAY(arena, pst_letter, PST_ASCII_SIZE);
    for (uint32_t character = 0; character < PST_ASCII_SIZE; character++)
        table[character] = scrambler->classify(scrambler->self, pst_string_of(""), 0, character);
    scrambler->ascii = table;
}

static pst_letter classify_standard(const void *self, pst_string text, size_t position, uint32_t character)
{
    (void)self;
    (void)text;
    (void)position;
    return pst_letter_of(character);
}

pst_scrambler pst_standard_scrambler(pst_arena *arena)
{
    pst_scrambler scrambler = {.classify = classify_standard};
    pst_scrambler_tabulate(&scrambler, arena);
    return scrambler;
}
