/* A COBOL copybook as columns. Each occurrence of a field is a column, and FILLER is none. */
#include "base/file.h"
#include "base/name_index.h"
#include "base/utf8.h"
#include "model/limits.h"
#include "testdata/files/files.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    INDICATOR_COLUMN = 6,
    CODE_END = 72,
    DEEPEST_LEVEL = 49,
    CONDITION_LEVEL = 88,
    LONE_ITEM_LEVEL = 77,
    RENAMES_LEVEL = 66,
    LONGEST_RECORD = 32752,
};

typedef struct item item;
struct item {
    size_t line;
    long level;
    const char *name;
    const char *picture; /* with its repeats written out */
    const char *usage;
    const char *redefines;
    size_t occurs;
    bool is_variable;
    bool has_own_sign; /* leading or separate, which is copied as text */
    bool has_sign_byte;
    item *parent;
    PST_LIST(item *) children;
    size_t offset;      /* within its parent */
    size_t size;        /* of one occurrence */
    size_t field_count; /* likewise */
    pst_field field;
};

typedef struct {
    const char *path;
    pst_arena *arena;
    item top;
    item *last;
} copybook;

static pst_status refuse(const copybook *self, const item *entry, const char *fault, pst_error *error)
{
    return pst_fail(error, PST_INVALID, "%s, line %zu: %s: %s", self->path, entry->line, entry->name, fault);
}

static pst_status refuse_past(const copybook *self, const item *entry, const char *fault, int limit, const char *unit,
                              pst_error *error)
{
    return refuse(self, entry, pst_arena_format(self->arena, "%s %d%s", fault, limit, unit), error);
}

/* Without the sequence numbers and comments of the fixed form. A line in the free form has its level before column 7.
 */
static const char *code_of(const char *line, pst_arena *arena)
{
    size_t length = strlen(line);
    size_t digits = strspn(line, "0123456789");
    bool is_fixed = strspn(line, " ") >= INDICATOR_COLUMN || digits == INDICATOR_COLUMN ||
                    (digits > INDICATOR_COLUMN && length > digits);
    if (is_fixed && length > INDICATOR_COLUMN)
        line = pst_arena_text_of_length(arena, line + INDICATOR_COLUMN,
                                        (length < CODE_END ? length : CODE_END) - INDICATOR_COLUMN);
    else if (is_fixed)
        return "";
    line += strspn(line, " \t");
    const char *remark = strstr(line, "*>");
    return *line == '*' || *line == '/'
               ? ""
               : pst_arena_text_of_length(arena, line, remark ? (size_t)(remark - line) : strlen(line));
}

static const char *written_out(const char *picture, pst_arena *arena)
{
    pst_buffer symbols = {0};
    for (const char *at = picture; *at; at++) {
        char *end = NULL;
        unsigned long count = *at == '(' && symbols.length > 0 ? strtoul(at + 1, &end, 10) : 0;
        if (count == 0 || count > LONGEST_RECORD || *end != ')') {
            pst_buffer_add_byte(&symbols, (char)toupper((unsigned char)*at));
            continue;
        }
        for (char symbol = symbols.bytes[symbols.length - 1]; count > 1; count--)
            pst_buffer_add_byte(&symbols, symbol);
        at = end;
    }
    return pst_buffer_finish(&symbols, arena);
}

static bool is_word(const char *word, const char *choices, pst_arena *arena)
{
    return strcasestr(choices, pst_arena_format(arena, " %s ", word)) != NULL;
}

static pst_status read_clauses(copybook *self, const pst_text_list *words, size_t next, item *entry, pst_error *error)
{
    pst_arena *arena = self->arena;
    while (next < words->count) {
        const char *word = words->items[next++];
        next += next + 1 < words->count && pst_same_name(words->items[next], "IS");
        const char *operand = next < words->count ? words->items[next] : "";
        if (is_word(word, " PIC PICTURE ", arena))
            entry->picture = written_out(words->items[next < words->count ? next++ : 0], arena);
        else if (is_word(word, " OCCURS TO ", arena))
            entry->occurs = strtoul(operand, NULL, 10);
        else if (pst_same_name(word, "REDEFINES"))
            entry->redefines = operand;
        else if (strncasecmp(word, "COMP", strlen("COMP")) == 0 ||
                 is_word(word, " BINARY PACKED-DECIMAL DISPLAY ", arena))
            entry->usage = is_word(words->items[next - 2], " REDEFINES ON BY KEY ", arena)
                               ? entry->usage
                               : pst_replace_all(word, "UTATIONAL", "", arena);
        else if (is_word(word, " SYNC SYNCHRONIZED POINTER NATIONAL DISPLAY-1 INDEX ", arena))
            return refuse(self, entry, pst_arena_format(arena, "%s is not supported", word), error);
        entry->is_variable |= pst_same_name(word, "DEPENDING");
        entry->has_own_sign |= is_word(word, " LEADING SEPARATE ", arena);
        entry->has_sign_byte |= pst_same_name(word, "SEPARATE");
    }
    return entry->occurs > 0 && entry->occurs <= LONGEST_RECORD ? PST_OK
                                                                : refuse(self, entry, "OCCURS needs a number", error);
}

static pst_status add_entry(copybook *self, const pst_text_list *words, size_t line, pst_error *error)
{
    char *end = NULL;
    item *entry = PST_NEW(self->arena, item);
    *entry = (item){line, strtol(words->items[0], &end, 10), "FILLER", .picture = "", .occurs = 1};
    if (*end || entry->level < 1)
        return pst_fail(error, PST_INVALID,
                        "%s, line %zu: an entry starts with its level number, such as 05, and this one with %s",
                        self->path, line, words->items[0]);
    if (entry->level == CONDITION_LEVEL || entry->level == RENAMES_LEVEL || entry->level == LONE_ITEM_LEVEL)
        return PST_OK;
    bool is_named = words->count > 1 && !is_word(words->items[1], " PIC PICTURE REDEFINES OCCURS ", self->arena);
    entry->name = is_named ? words->items[1] : entry->name;
    if (entry->level > DEEPEST_LEVEL)
        return refuse_past(self, entry, "the levels of a record end at", DEEPEST_LEVEL, "", error);
    for (entry->parent = self->last; entry->parent->level >= entry->level;)
        entry->parent = entry->parent->parent;
    entry->usage = entry->parent->usage;
    entry->has_own_sign = entry->parent->has_own_sign;
    entry->has_sign_byte = entry->parent->has_sign_byte;
    PST_TRY(read_clauses(self, words, 1 + is_named, entry, error));
    if (*entry->parent->picture)
        return refuse(self, entry->parent, "a field with a PICTURE cannot hold others", error);
    *PST_APPEND(self->arena, entry->parent->children) = entry;
    self->last = entry;
    return PST_OK;
}

static pst_status read_entries(copybook *self, const char *text, pst_error *error)
{
    pst_text_list lines = pst_split_text(
        pst_replace_all(pst_replace_all(text, "\r\n", "\n", self->arena), "\r", "\n", self->arena), '\n', self->arena);
    pst_text_list words = {0};
    for (size_t line = 1; line <= lines.count; line++) {
        for (const char *at = code_of(lines.items[line - 1], self->arena); *(at += strspn(at, " \t\x1A"));) {
            const char *closing = strchr("'\"", *at) ? strchr(at + 1, *at) : NULL;
            const char *end = (closing ? closing : at) + strcspn(closing ? closing : at, " \t");
            size_t length = (size_t)(end - at) - (strchr(".,;", end[-1]) != NULL);
            const char *word = pst_arena_text_of_length(self->arena, at, length);
            if (length > 0 && !is_word(word, " EJECT SKIP1 SKIP2 SKIP3 ", self->arena))
                *PST_APPEND(self->arena, words) = word;
            if (end[-1] == '.' && words.count > 0) {
                PST_TRY(add_entry(self, &words, line, error));
                words.count = 0;
            }
            at = end;
        }
    }
    return words.count == 0
               ? PST_OK
               : pst_fail(error, PST_INVALID, "%s: the last entry does not end with a full stop", self->path);
}

static size_t count_symbols(const char *picture, const char *symbols)
{
    size_t count = 0;
    for (; *picture; picture++)
        count += strchr(symbols, *picture) != NULL;
    return count;
}

static pst_status describe_number(const copybook *self, item *entry, const char **form, pst_error *error)
{
    pst_arena *arena = self->arena;
    const char *usage = entry->usage ? entry->usage : "DISPLAY";
    size_t digits = count_symbols(entry->picture, "9");
    const char *unsigned_mark = strchr(entry->picture, 'S') ? "" : "U";
    entry->field = (pst_field){.datatype = "decimal",
                               .precision = (int)digits,
                               .scale = (int)count_symbols(strchrnul(entry->picture, 'V'), "9")};
    if (is_word(usage, " COMP-1 COMP-2 ", arena)) {
        entry->field = (pst_field){.datatype = "double", .precision = 15};
        entry->size = pst_same_name(usage, "COMP-1") ? sizeof(float) : sizeof(double);
        *form = entry->size == sizeof(float) ? "FLOAT" : "DOUBLE";
    } else if (is_word(usage, " COMP-3 PACKED-DECIMAL ", arena)) {
        entry->size = digits / 2 + 1;
        *form = pst_arena_format(arena, "%sPACKED", unsigned_mark);
    } else if (is_word(usage, " COMP COMP-4 BINARY ", arena)) {
        entry->size = digits <= 4 ? 2 : 4 * (1 + (digits > 9));
        *form = pst_arena_format(arena, "NUM%zu%s", 8 * entry->size, unsigned_mark);
    } else if (pst_same_name(usage, "DISPLAY")) {
        entry->size = digits;
        *form = pst_arena_format(arena, "%sZONED", unsigned_mark);
    } else {
        return refuse(self, entry, pst_arena_format(arena, "the USAGE %s is not supported", usage), error);
    }
    return entry->size > 0 && digits <= PST_DECIMAL_DIGITS
               ? PST_OK
               : refuse(self, entry, "it needs a PICTURE of up to 28 digits", error);
}

static pst_status describe_leaf(const copybook *self, item *entry, pst_error *error)
{
    const char *picture = entry->picture;
    bool is_display = !entry->usage || pst_same_name(entry->usage, "DISPLAY");
    const char *form = "CHAR";
    if (picture[strspn(picture, "9SVXAZB0/,.+-*$CRD")])
        return refuse(self, entry, "its PICTURE has a symbol that is not supported, or a full stop is missing", error);
    if (!picture[strspn(picture, "9SV")] && !(is_display && entry->has_own_sign)) {
        PST_TRY(describe_number(self, entry, &form, error));
    } else {
        entry->size = strlen(picture) - count_symbols(picture, "SV") + (entry->has_sign_byte && strchr(picture, 'S'));
        entry->field = (pst_field){.datatype = "string", .precision = (int)entry->size};
    }
    entry->field.usage = form;
    entry->field_count = 1;
    return entry->size > 0 ? PST_OK : refuse(self, entry, "its PICTURE takes no byte", error);
}

/* Records at the top lie over each other without saying so. */
static pst_status measure(const copybook *self, item *group, bool is_last, pst_error *error)
{
    for (size_t i = 0; i < group->children.count; i++) {
        item *entry = group->children.items[i];
        bool ends_record = entry->level == 1 || (is_last && i + 1 == group->children.count);
        PST_TRY(entry->children.count > 0 ? measure(self, entry, ends_record && entry->occurs == 1, error)
                                          : describe_leaf(self, entry, error));
        if (entry->is_variable && !ends_record)
            return refuse(self, entry, "OCCURS DEPENDING ON is supported only at the end of a record", error);
        entry->offset = entry->level == 1 ? 0 : group->size;
        if (entry->redefines && i == 0)
            return refuse(self, entry, "REDEFINES must follow the field that it names", error);
        if (entry->redefines)
            entry->offset = group->children.items[i - 1]->offset;
        size_t end = entry->offset + entry->size * entry->occurs;
        group->size = end > group->size ? end : group->size;
        if (group->size > LONGEST_RECORD)
            return refuse_past(self, entry, "the record passes the limit of", LONGEST_RECORD, " bytes", error);
        /* The record's length does not bound these, since fields may lie over each other. */
        group->field_count += entry->field_count * entry->occurs;
        if (group->field_count > PST_MOST_PORTS)
            return refuse_past(self, entry, "with each occurrence, the fields pass the limit of", PST_MOST_PORTS, "",
                               error);
    }
    return PST_OK;
}

typedef struct {
    pst_arena *arena;
    pst_schema_table *shape;
    pst_fields *fields;
    pst_name_index names;
} listing;

static bool is_taken(const listing *self, const char *name)
{
    return pst_name_index_find(&self->names, name) != PST_NO_NAME;
}

static void add_column(listing *self, const item *entry, size_t offset, const char *suffix)
{
    pst_field field = entry->field;
    const char *name =
        pst_replace_all(pst_arena_format(self->arena, "%s%s", entry->name, suffix), "-", "_", self->arena);
    for (const item *group = entry->parent; group && is_taken(self, name); group = group->parent)
        name = pst_replace_all(pst_arena_format(self->arena, "%s_%s", group->name, name), "-", "_", self->arena);
    const char *type = pst_arena_format(self->arena, "%s(%d,%d)", field.datatype, field.precision, field.scale);
    pst_schema_add_column(self->shape, name, type, self->arena);
    pst_name_index_add(&self->names, name, self->arena);
    field.physical_offset = (int)offset;
    field.physical_length = (int)entry->size;
    *PST_APPEND(self->arena, *self->fields) = field;
}

static void add_columns(listing *self, const item *entry, size_t offset, const char *suffix)
{
    for (size_t i = 0; i < entry->occurs; i++) {
        const char *own = entry->occurs > 1 ? pst_arena_format(self->arena, "%s_%zu", suffix, i + 1) : suffix;
        size_t start = offset + entry->offset + i * entry->size;
        if (entry->children.count == 0 && !pst_same_name(entry->name, "FILLER"))
            add_column(self, entry, start, own);
        PST_EACH (child, entry->children)
            add_columns(self, *child, start, own);
    }
}

pst_status pst_read_copybook(const char *path, size_t offset, pst_arena *arena, pst_schema_table *shape,
                             pst_fields *fields, pst_error *error)
{
    pst_string content;
    PST_TRY(pst_file_load(path, arena, &content, error));
    if (memchr(content.bytes, '\0', content.length))
        return pst_fail(error, PST_INVALID, "%s is not plain text; save it as UTF-8", path);
    copybook self = {path, arena, {.name = "RECORD", .picture = "", .occurs = 1}, &self.top};
    PST_TRY(read_entries(&self, pst_without_byte_order_mark(content).bytes, error));
    PST_TRY(measure(&self, &self.top, true, error));
    listing columns = {.arena = arena, .shape = shape, .fields = fields};
    PST_EACH (column, shape->columns)
        pst_name_index_add(&columns.names, column->name, arena);
    if (self.top.children.count > 0)
        add_columns(&columns, &self.top, offset, "");
    if (fields->count == 0)
        return pst_fail(error, PST_INVALID, "%s has no field", path);
    /* FILLER may end the record. */
    pst_settings_put(&fields->items[0].settings, "record_length",
                     pst_arena_format(arena, "%zu", offset + self.top.size), arena);
    return PST_OK;
}

bool pst_fields_overlap(const pst_field *left, const pst_field *right)
{
    return left != right && left->physical_offset < right->physical_offset + right->physical_length &&
           right->physical_offset < left->physical_offset + left->physical_length;
}
