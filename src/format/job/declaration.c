#include "format/job/declaration.h"

#include "base/buffer.h"
#include "base/spelling.h"
#include "base/text.h"
#include "expr/call.h"

#include <stdlib.h>

/* Oracle's NUMBER with a precision. It is written as number(10,2), and the floating one as number(15). */
#define EXACT_NUMBER "number(p,s)"
#define BLANKS " \t\r\n"

const pst_trait pst_port_traits[] = {
    {"inout", PST_PORT_INPUT | PST_PORT_OUTPUT},
    {"in", PST_PORT_INPUT},
    {"out", PST_PORT_OUTPUT},
    {"var", PST_PORT_VARIABLE},
    {"master", PST_PORT_MASTER},
    {"lookup", PST_PORT_LOOKUP},
    {"hidden", PST_PORT_HIDDEN},
    {"return", PST_PORT_RETURN},
    {"generated_key", PST_PORT_GENERATED_KEY},
    {"generated_id", PST_PORT_GENERATED_COLUMN_ID},
    {"group_by", PST_PORT_GROUP_BY},
    {"rank_by", PST_PORT_RANK},
    {"rank_index", PST_PORT_RANK_INDEX},
    {"key", PST_PORT_SORT_KEY},
    {"descending", PST_PORT_DESCENDING},
    {"new_lookup_row", PST_PORT_NEW_LOOKUP_ROW},
    {"same", 0},
    {0},
};

const pst_trait pst_field_traits[] = {
    {"key", PST_FIELD_KEY},
    {"not_null", PST_FIELD_NOT_NULL},
    {"file_name", PST_FIELD_FILE_NAME},
    {0},
};

const pst_trait pst_variable_traits[] = {
    {"max", PST_VARIABLE_MAX},
    {"min", PST_VARIABLE_MIN},
    {"count", PST_VARIABLE_COUNT},
    {"expression", PST_VARIABLE_EXPRESSION},
    {"persistent", PST_VARIABLE_PERSISTENT},
    {"null", PST_VARIABLE_NULL},
    {0},
};

bool pst_datatype_is_known(const char *datatype)
{
    pst_type type;
    return pst_type_from_name(datatype, 1, 0, true, &type);
}

bool pst_stated_types_match(pst_stated_type left, pst_stated_type right)
{
    return pst_same_name(left.datatype, right.datatype) && left.precision == right.precision &&
           left.scale == right.scale;
}

pst_stated_type pst_usual_type(const char *datatype)
{
    static const int precisions[] = {
        [PST_SMALLINT] = 5,
        [PST_INTEGER] = 10,
        [PST_BIGINT] = 19,
        [PST_DOUBLE] = 15,
        [PST_DECIMAL] = PST_ANY_DIGITS,
        [PST_DATE] = 29,
        [PST_STRING] = PST_LONGEST_STRING,
        [PST_BINARY] = PST_LONGEST_STRING,
    };
    const int date_precision = 19;
    const int subsecond_digits = 9;
    pst_type type;
    if (!pst_type_from_name(datatype, 1, 0, true, &type))
        return (pst_stated_type){datatype, 0, 0};
    if (pst_same_name(datatype, "date"))
        return (pst_stated_type){datatype, date_precision, 0};
    return (pst_stated_type){datatype, precisions[type.kind], type.kind == PST_DATE ? subsecond_digits : 0};
}

bool pst_is_floating_number(const char *datatype, const char *database_type)
{
    return pst_same_name(datatype, "number") && pst_same_name(database_type, "Oracle");
}

pst_stated_type pst_port_type_of(pst_stated_type column, const char *database_type)
{
    pst_type type;
    if (!pst_type_from_name(column.datatype, 1, 0, true, &type))
        return column;
    bool is_floating = pst_is_floating_number(column.datatype, database_type);
    if (is_floating || (type.kind != PST_DECIMAL && !pst_kind_has_bytes(type.kind)))
        return pst_usual_type(pst_kind_name(is_floating ? PST_DOUBLE : type.kind));
    bool is_national = type.kind == PST_STRING && strchr("nN", column.datatype[0]);
    return (pst_stated_type){is_national ? "nstring" : pst_kind_name(type.kind), column.precision, column.scale};
}

static const pst_trait *find_trait(const pst_trait *traits, const char *word)
{
    while (traits->word && !pst_same_name(traits->word, word))
        traits++;
    return traits->word ? traits : NULL;
}

static pst_status refuse_type(const char *name, const pst_trait *traits, pst_arena *arena, pst_error *error)
{
    static const char *const types[] = {"string", "integer", "bigint",    "decimal",
                                        "double", "date",    "timestamp", "binary"};
    pst_text_list known = {0};
    for (size_t i = 0; i < PST_COUNT_OF(types); i++)
        *PST_APPEND(arena, known) = types[i];
    for (; traits->word; traits++)
        *PST_APPEND(arena, known) = traits->word;
    const char *last = strrchr(name, ' ');
    bool starts_well = last && pst_datatype_is_known(pst_arena_text_of_length(arena, name, (size_t)(last - name)));
    const char *wrong = starts_well ? last + 1 : name;
    const char *suggestion =
        strcasestr(name, "not null") ? "; did you mean 'not_null'?" : pst_suggestion(wrong, &known, arena);
    return pst_fail(error, PST_INVALID, "'%s' is not a type%s", wrong,
                    *suggestion ? suggestion : " such as string, integer, decimal(10,2), date or timestamp");
}

/* Takes "(10,2)" out of the text, and gives the number of numbers in it. */
static pst_status take_numbers(char *text, int numbers[2], size_t *count, pst_error *error)
{
    const long most = PST_UNLIMITED;
    char *start = strchr(text, '(');
    char *next = start;
    for (*count = 0; next && *count < 2 && *next == (*count ? ',' : '(');) {
        char *end;
        long number = strtol(next + 1, &end, 10);
        if (end == next + 1 || number > most || number < -most)
            break;
        numbers[(*count)++] = (int)number;
        next = end + strspn(end, " ");
    }
    if (next && *next != ')')
        return pst_fail(error, PST_INVALID, "a type has one or two numbers in its brackets, as in decimal(10,2)");
    if (next)
        memset(start, ' ', (size_t)(next + 1 - start));
    return PST_OK;
}

static const char *take_words(char *text, const pst_trait *traits, pst_arena *arena, unsigned *bits)
{
    pst_buffer name = {0};
    char *rest = NULL;
    for (const char *word = strtok_r(text, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        const pst_trait *trait = find_trait(traits, word);
        if (trait)
            *bits |= trait->bits;
        else
            pst_buffer_add_format(&name, "%s%s", name.length ? " " : "", word);
    }
    return pst_buffer_finish(&name, arena);
}

pst_status pst_declaration_read(const char *text, const pst_trait *traits, const char *own_datatype, pst_arena *arena,
                                pst_declaration *declaration, pst_error *error)
{
    size_t length = strcspn(text, "=");
    char *head = pst_arena_text_of_length(arena, text, length);
    *declaration = (pst_declaration){.value = text[length] ? pst_trimmed(text + length + 1, arena) : NULL};
    int numbers[2] = {0};
    size_t count;
    PST_TRY(take_numbers(head, numbers, &count, error));
    const char *name = take_words(head, traits, arena, &declaration->traits);
    if (own_datatype)
        name = own_datatype;
    else if ((*name || count > 0) && !pst_datatype_is_known(name))
        return refuse_type(name, traits, arena, error);
    if (count == 2 && !own_datatype && pst_same_name(name, "number"))
        name = EXACT_NUMBER;
    declaration->type = count > 0 ? (pst_stated_type){name, numbers[0], numbers[1]} : pst_usual_type(name);
    return PST_OK;
}

static void add_type(pst_buffer *text, pst_stated_type type)
{
    bool is_exact = pst_same_name(type.datatype, EXACT_NUMBER);
    if (pst_datatype_is_known(type.datatype))
        pst_buffer_add_text(text, is_exact ? "number" : type.datatype);
    if (!is_exact && pst_stated_types_match(type, pst_usual_type(type.datatype)))
        return;
    if (is_exact || type.scale != 0)
        pst_buffer_add_format(text, "(%d,%d)", type.precision, type.scale);
    else
        pst_buffer_add_format(text, "(%d)", type.precision);
}

const char *pst_declaration_text(const pst_declaration *declaration, const pst_trait *traits, pst_arena *arena)
{
    pst_buffer text = {0};
    add_type(&text, declaration->type);
    for (unsigned left = declaration->traits; traits->word; traits++) {
        if (traits->bits == 0 || (left & traits->bits) != traits->bits)
            continue;
        pst_buffer_add_format(&text, "%s%s", text.length ? " " : "", traits->word);
        left &= ~traits->bits;
    }
    if (declaration->value)
        pst_buffer_add_format(&text, "%s=%s%s", text.length ? " " : "", strchr(declaration->value, '\n') ? "\n" : " ",
                              declaration->value);
    return pst_buffer_finish(&text, arena);
}

pst_type pst_exact_type_of(pst_stated_type stated)
{
    pst_type type = {0};
    pst_type_from_name(stated.datatype, stated.precision, stated.scale, true, &type);
    return type;
}
