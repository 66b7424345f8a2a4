#include "mask/techniques/layout.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdlib.h>

typedef PST_LIST(uint32_t) character_set; /* ascending */

/* The letters of a format that mask, and then the alphabets for a position that no format speaks of. */
static const char set_names[] = "ADNX0aU";

struct pst_mask_layout {
    char *format; /* NULL for none */
    size_t format_length;
    character_set source;
    bool masks_only_source;
    bool limits_results;
    bool keeps_case;
    character_set results[sizeof set_names - 1];
};

static int compare_characters(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static bool has(const character_set *set, uint32_t character)
{
    return set->count > 0 && bsearch(&character, set->items, set->count, sizeof character, compare_characters);
}

static character_set set_of(const char *text, pst_arena *arena)
{
    character_set set = {0};
    pst_string characters = pst_string_of(text ? text : "");
    for (size_t offset = 0; offset < characters.length && set.count < PST_LARGEST_ALPHABET;) {
        uint32_t character = pst_utf8_decode(characters, &offset);
        if (has(&set, character))
            continue;
        *PST_APPEND(arena, set) = character;
        qsort(set.items, set.count, sizeof character, compare_characters);
    }
    return set;
}

static bool belongs(char name, uint32_t character)
{
    int letter = character < PST_ASCII_SIZE ? (int)character : 'a';
    if (name == 'A' || name == 'N')
        return name == 'A' ? isalpha(letter) : isalnum(letter);
    if (name == 'a' || name == 'U')
        return name == 'a' ? islower(letter) : isupper(letter);
    return name == 'X' || isdigit(letter);
}

static const character_set *results_for(const pst_mask_layout *layout, char name)
{
    return &layout->results[strchr(set_names, name) - set_names];
}

static void choose_results(pst_mask_layout *layout, const pst_rule *rule, pst_arena *arena)
{
    character_set allowed = set_of(pst_rule_text(rule, "use_only"), arena);
    character_set barred = set_of(pst_rule_text(rule, "use_except"), arena);
    layout->limits_results = allowed.count > 0;
    for (uint32_t character = '!'; character <= '~' && !layout->limits_results; character++)
        *PST_APPEND(arena, allowed) = character;
    for (size_t i = 0; set_names[i]; i++) {
        PST_EACH (character, allowed) {
            if (belongs(set_names[i], *character) && !has(&barred, *character))
                *PST_APPEND(arena, layout->results[i]) = *character;
        }
    }
}

static pst_status read_format(pst_mask_layout *layout, const char *text, pst_arena *arena, pst_error *error)
{
    layout->format = pst_arena_text(arena, text);
    layout->format_length = strlen(text);
    for (char *letter = layout->format; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
        if (!strchr("ADNX+R", *letter) || (*letter == 'R' && letter[1]))
            return pst_fail(error, PST_INVALID, "a format is made of A, D, N, X and +, and may end with R");
        if (strchr("ADN", *letter) && results_for(layout, *letter)->count == 0)
            return pst_fail(error, PST_INVALID, "no result character is left for the format's %c", *letter);
    }
    return PST_OK;
}

pst_status pst_mask_layout_read(const pst_mask *mask, const pst_mask_layout **layout, pst_error *error)
{
    static const pst_option options[] = {PST_LAYOUT_OPTIONS};
    const pst_rule *rule = mask->rule;
    bool keeps_case = pst_rule_flag(rule, "case_insensitive", true);
    bool is_given = !keeps_case;
    for (size_t i = 0; i < PST_COUNT_OF(options); i++)
        is_given = is_given || pst_rule_text(rule, options[i].name);
    *layout = NULL;
    if (!is_given)
        return PST_OK;
    if (mask->target.type.kind != PST_STRING || mask->target.content != PST_HOLDS_ITS_TYPE)
        return pst_fail(error, PST_INVALID, "a format and sets of characters are for text columns");
    const char *only = pst_rule_text(rule, "mask_only");
    if (only && pst_rule_text(rule, "mask_except"))
        return pst_fail(error, PST_INVALID, "give mask_only or mask_except, not both");
    pst_mask_layout *made = PST_NEW(mask->arena, pst_mask_layout);
    made->source = set_of(only ? only : pst_rule_text(rule, "mask_except"), mask->arena);
    made->masks_only_source = only && *only;
    made->keeps_case = keeps_case;
    choose_results(made, rule, mask->arena);
    if (results_for(made, 'X')->count == 0)
        return pst_fail(error, PST_INVALID, "no result character is left");
    *layout = made;
    const char *format = pst_rule_text(rule, "format");
    return format && *format ? read_format(made, format, mask->arena, error) : PST_OK;
}

/* The name of the set that replaces the character, + to keep it, or 0 to leave it to its own alphabet. */
static char name_at(const pst_mask_layout *layout, size_t position, uint32_t character)
{
    if (has(&layout->source, character) != layout->masks_only_source)
        return '+';
    if (layout->format) {
        char last = layout->format[layout->format_length - 1];
        char name = (char)(position < layout->format_length ? layout->format[position] : last == 'R' ? 'R' : '+');
        return (char)(name == 'R' ? 'X' : name);
    }
    int letter = character < PST_ASCII_SIZE ? (int)character : 0;
    if (layout->limits_results || (layout->masks_only_source && !isalnum(letter)))
        return 'X';
    if (isalpha(letter))
        return (char)(!layout->keeps_case ? 'A' : isupper(letter) ? 'U' : 'a');
    return isdigit(letter) ? '0' : '\0';
}

pst_letter pst_mask_layout_classify(const void *layout, pst_string text, size_t position, uint32_t character)
{
    (void)text;
    char name = name_at(layout, position, character);
    if (name == '+' || !name)
        return name ? pst_letter_kept(character) : pst_letter_of(character);
    const character_set *results = results_for(layout, name);
    results = results->count ? results : results_for(layout, 'X');
    return pst_letter_among(character, results->items, (uint32_t)results->count);
}

bool pst_mask_layout_holds(const pst_mask_layout *layout, pst_string text)
{
    text = pst_without_trailing_blanks(text);
    for (size_t offset = 0, position = 0; offset < text.length; position++) {
        uint32_t character = pst_utf8_decode(text, &offset);
        pst_letter letter = pst_mask_layout_classify(layout, text, position, character);
        if (pst_letter_character(&letter, letter.index) != character)
            return false;
    }
    return true;
}
