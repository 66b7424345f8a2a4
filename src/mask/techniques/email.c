/* Email addresses. The standard mask scrambles letters and digits where they stand, so it is unique and always fits.
 * The advanced one puts an address together from other columns or rules. */
#include "base/utf8.h"
#include "mask/techniques/techniques.h"

#include <ctype.h>

enum {
    /* Random letters that make a collision among a hundred million addresses less likely than one in a million. */
    DISTINCT_LETTERS = 16,
    LETTER_COUNT = 26,
};

typedef struct {
    pst_mask_source source;
    size_t length;
} name_part;

typedef struct {
    bool is_advanced;
    PST_LIST(name_part) names;
    const char *delimiter;
    pst_mask *user_mask;
    pst_mask *domain_mask;
    const char *domain;
    bool keeps_domain;
} addressing;

static pst_status add_name(pst_mask *mask, addressing *self, const char *option, const char *length, pst_error *error)
{
    const char *column = pst_rule_text(mask->rule, option);
    if (!column)
        return PST_OK;
    name_part *part = PST_APPEND(mask->arena, self->names);
    part->length = pst_rule_count(mask->rule, length, PST_UNLIMITED);
    PST_TRY(pst_mask_find_column(mask, column, true, &part->source, error));
    return part->source.type.kind == PST_STRING ? PST_OK
                                                : pst_fail(error, PST_INVALID, "%s must be a text column", option);
}

static pst_status add_part(pst_mask *mask, const char *role, pst_mask **part, pst_error *error)
{
    const pst_rule *rule = pst_rule_part(mask->rule, role);
    return rule ? pst_mask_compile_part(mask, rule, (pst_mask_target){.type = mask->target.type}, part, error) : PST_OK;
}

static pst_status email_compile(pst_mask *mask, pst_error *error)
{
    addressing *self = PST_NEW(mask->arena, addressing);
    mask->self = self;
    PST_TRY(add_name(mask, self, "first_name", "first_name_length", error));
    PST_TRY(add_name(mask, self, "last_name", "last_name_length", error));
    PST_TRY(add_part(mask, "user_rule", &self->user_mask, error));
    PST_TRY(add_part(mask, "domain_rule", &self->domain_mask, error));
    self->delimiter = pst_rule_text(mask->rule, "delimiter");
    self->domain = pst_rule_text(mask->rule, "domain");
    self->keeps_domain = pst_rule_flag(mask->rule, "keep_domain", false);
    if ((self->domain != NULL) + (self->domain_mask != NULL) + self->keeps_domain > 1)
        return pst_fail(error, PST_INVALID, "give only one of domain, domain_rule and keep_domain");
    if (self->names.count > 0 && self->user_mask)
        return pst_fail(error, PST_INVALID, "give user_rule or the name columns, not both");
    self->is_advanced = self->names.count > 0 || self->user_mask || self->domain_mask || self->domain;
    if (!self->is_advanced)
        return PST_OK;
    size_t least_user = mask->target.is_unique ? DISTINCT_LETTERS : 1;
    return pst_mask_require_length(mask, least_user + 1 + strlen(self->domain ? self->domain : "a.b"), error);
}

static size_t user_length(pst_string text)
{
    const char *at = memrchr(text.bytes, '@', text.length);
    return at ? (size_t)(at - text.bytes) : text.length;
}

static char *add_letters(char *to, size_t count, pst_block *draw)
{
    while (count-- > 0)
        *to++ = (char)('a' + pst_draw_below(draw, LETTER_COUNT));
    return to;
}

/* No permutation can turn other scripts into ASCII, so such an address gets enough random letters to stay distinct. */
static pst_string in_ascii(const pst_mask_call *call, pst_string text, pst_block *draw)
{
    text = pst_without_trailing_blanks(text);
    char *masked = pst_arena_take(call->work.memory, text.length + DISTINCT_LETTERS);
    char *start = masked + DISTINCT_LETTERS;
    char *end = start;
    size_t letter_count = 0;
    for (size_t offset = 0; offset < text.length;) {
        uint32_t character = pst_utf8_decode(text, &offset);
        bool is_drawn = character >= PST_ASCII_SIZE || isalnum((int)character);
        *end = (char)character;
        end = is_drawn ? add_letters(end, 1, draw) : end + 1;
        letter_count += is_drawn;
    }
    for (; letter_count < DISTINCT_LETTERS && end - start < call->mask->target.type.precision; letter_count++)
        add_letters(--start, 1, draw);
    return (pst_string){start, (size_t)(end - start)};
}

static void restore_domains(pst_mask_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string real = call->in.strings[row];
        pst_string masked = call->out.strings[row];
        size_t kept = real.length - user_length(real);
        size_t taken = kept ? user_length(masked) : masked.length;
        size_t room = (size_t)call->mask->target.type.precision -
                      pst_utf8_units((pst_string){real.bytes + real.length - kept, kept});
        taken = taken < room ? taken : room;
        char *text = pst_arena_take(call->work.memory, taken + kept);
        memcpy(mempcpy(text, masked.bytes, taken), real.bytes + real.length - kept, kept);
        call->out.strings[row] = (pst_string){text, taken + kept};
    }
}

static void apply_standard(pst_mask_call *call)
{
    const addressing *self = call->mask->self;
    pst_row *foreign_rows = PST_TAKE_ARRAY(call->work.scratch, pst_row, call->rows.count);
    pst_string *texts = call->out.strings;
    pst_mask_call foreign = *call;
    foreign.rows = (pst_selection){foreign_rows, 0};
    PST_EACH_ROW (row, call->rows) {
        texts[row] = call->in.strings[row];
        if (!pst_is_ascii(texts[row]))
            foreign_rows[foreign.rows.count++] = (pst_row)row;
        /* Alone, the user name is permuted within its domain. The @ comes along, to be found again. */
        if (self->keeps_domain && user_length(texts[row]) < texts[row].length)
            texts[row].length = user_length(texts[row]) + 1;
    }
    pst_scramble(pst_mask_standard_scrambler(call->mask), &call->work, texts, NULL, call->rows, texts);
    pst_block *draw = pst_mask_draw(&foreign, false);
    PST_EACH_ROW (row, foreign.rows)
        texts[row] = in_ascii(call, call->in.strings[row], draw++);
    if (self->keeps_domain)
        restore_domains(call);
}

/* Takes only what an address may hold. */
static void add_plain(pst_buffer *address, pst_string text, size_t most)
{
    for (size_t i = 0; i < text.length && most > 0; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        if (!isalnum(byte) && (!byte || !strchr("._-+", byte)))
            continue;
        pst_buffer_add_byte(address, (char)byte);
        most--;
    }
}

static pst_string text_at(pst_vector column, size_t row)
{
    return column.nulls[row] ? pst_string_of("") : column.strings[row];
}

/* The part before or after the @ of each row: of the value, for a nested rule; else of its standard mask. */
static pst_vector masked_part(pst_mask_call *call, const pst_mask *mask, bool is_domain)
{
    pst_vector parts = pst_vector_new(call->work.memory, PST_STRING, call->batch->evaluation.row_count);
    PST_EACH_ROW (row, call->rows) {
        pst_string text = pst_without_trailing_blanks(mask ? call->in.strings[row] : call->out.strings[row]);
        size_t split = user_length(text);
        pst_string domain = split + 1 < text.length ? (pst_string){text.bytes + split + 1, text.length - split - 1}
                                                    : pst_string_of("example.com");
        pst_vector_set(parts, PST_STRING, row,
                       (pst_value){.string = is_domain ? domain : (pst_string){text.bytes, split}});
    }
    return mask ? pst_mask_apply(mask, call->batch, parts, call->rows) : parts;
}

static void add_user(const pst_mask_call *call, pst_string user, size_t row, pst_buffer *address)
{
    const addressing *self = call->mask->self;
    PST_EACH (name, self->names) {
        if (address->length > 0 && self->delimiter)
            pst_buffer_add_text(address, self->delimiter);
        add_plain(address, text_at(call->batch->columns[name->source.slot], row), name->length);
    }
    if (address->length == 0)
        add_plain(address, user, PST_UNLIMITED);
}

/* The user name gives way where the column is short. A domain that leaves it no room is cut. */
static pst_string compose(const pst_mask_call *call, pst_buffer *user, pst_string domain, pst_block *draw)
{
    size_t room = (size_t)call->mask->target.type.precision - 1;
    size_t letter_count = call->mask->target.is_unique ? DISTINCT_LETTERS : user->length == 0;
    domain = pst_utf8_cut(domain, room - (letter_count ? letter_count : 1));
    room -= letter_count + pst_utf8_units(domain);
    pst_string name = pst_utf8_cut((pst_string){pst_buffer_reserve(user, 1) - user->length, user->length}, room);
    char *text = pst_arena_take(call->work.memory, name.length + letter_count + 1 + domain.length);
    char *end = add_letters(mempcpy(text, name.bytes, name.length), letter_count, draw);
    *end++ = '@';
    end = mempcpy(end, domain.bytes, domain.length);
    return (pst_string){text, (size_t)(end - text)};
}

static void email_apply(pst_mask_call *call)
{
    const addressing *self = call->mask->self;
    apply_standard(call);
    if (!self->is_advanced)
        return;
    pst_vector users = masked_part(call, self->user_mask, false);
    pst_vector domains = masked_part(call, self->domain_mask, true);
    pst_block *draw = pst_mask_draw(call, false);
    pst_buffer user = {0};
    PST_EACH_ROW (row, call->rows) {
        user.length = 0;
        add_user(call, text_at(users, row), row, &user);
        call->out.strings[row] =
            compose(call, &user, self->domain ? pst_string_of(self->domain) : text_at(domains, row), draw++);
    }
    pst_buffer_free(&user);
}

static const pst_option email_options[] = {
    {"first_name", .kind = PST_OPTION_COLUMN}, {"first_name_length", .kind = PST_OPTION_COUNT},
    {"last_name", .kind = PST_OPTION_COLUMN},  {"last_name_length", .kind = PST_OPTION_COUNT},
    {"delimiter", .kind = PST_OPTION_TEXT},    {"user_rule", .kind = PST_OPTION_RULE},
    {"domain", .kind = PST_OPTION_TEXT},       {"domain_rule", .kind = PST_OPTION_RULE},
    {"keep_domain", .kind = PST_OPTION_FLAG},  {0},
};

const pst_technique pst_email_technique = {
    .form = {"email", "|e_mail|email_address|", email_options},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .compile = email_compile,
    .apply = email_apply,
};
