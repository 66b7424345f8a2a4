#include "mask/dictionary/choices.h"

#include "mask/values.h"

#include <stdlib.h>

pst_status pst_choices_read_conditions(pst_choices *choices, pst_mask *mask, pst_error *error)
{
    pst_settings pairs = pst_rule_items(mask->rule, "lookup", mask->arena);
    PST_EACH (pair, pairs) {
        pst_lookup_condition *condition = PST_APPEND(mask->arena, choices->conditions);
        condition->name = pair->value;
        PST_TRY(pst_mask_find_column(mask, pair->name, false, &condition->source, error));
    }
    return PST_OK;
}

/* The built-in genders are F and M, which "female" and "Male" also match. */
static uint64_t add_to_group(const pst_choices *choices, const pst_lookup_condition *condition, uint64_t group,
                             pst_string text)
{
    if (choices->dictionary.is_built_in && pst_same_name(condition->name, "gender") && text.length > 1)
        text.length = 1;
    return pst_mix(group, pst_mask_digest(PST_STRING, (pst_value){.string = text}, true).low);
}

static int compare_choices(const void *left_item, const void *right_item)
{
    const pst_choice *left = left_item;
    const pst_choice *right = right_item;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

pst_status pst_choices_list(pst_choices *choices, const pst_mask *mask, size_t column, pst_error *error)
{
    const pst_dictionary *dictionary = &choices->dictionary;
    PST_EACH (condition, choices->conditions)
        PST_TRY(pst_dictionary_find_column(dictionary, condition->name, 0, mask->arena, &condition->column, error));
    pst_choice *items = PST_TAKE_ARRAY(mask->arena, pst_choice, dictionary->row_count);
    size_t count = 0;
    for (size_t row = 0; row < dictionary->row_count; row++) {
        pst_choice choice = {.text = pst_dictionary_cell(dictionary, row, column), .row = (uint32_t)row};
        if (choice.text.length == 0 ||
            !pst_mask_value_read(choice.text, mask->target.type, mask->target.content, &choice.value))
            continue;
        choice.digest = pst_mask_digest(mask->target.type.kind, choice.value, true).low;
        PST_EACH (condition, choices->conditions)
            choice.group =
                add_to_group(choices, condition, choice.group, pst_dictionary_cell(dictionary, row, condition->column));
        items[count++] = choice;
    }
    if (choices->conditions.count > 0)
        qsort(items, count, sizeof *items, compare_choices);
    choices->all = (pst_choice_range){items, count};
    if (count == 0)
        return pst_fail(error, PST_INVALID, "no value of the dictionary %s fits the column's type and length",
                        dictionary->name);
    return PST_OK;
}

static size_t count_groups_before(pst_choice_range range, uint64_t group, bool or_equal)
{
    size_t low = 0;
    for (size_t high = range.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (range.items[middle].group < group || (or_equal && range.items[middle].group == group))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

pst_choice_range pst_choices_for(const pst_choices *choices, const pst_mask_call *call, size_t row)
{
    if (choices->conditions.count == 0)
        return choices->all;
    uint64_t group = 0;
    PST_EACH (condition, choices->conditions) {
        pst_kind kind = condition->source.type.kind;
        pst_value value = pst_vector_get(call->batch->columns[condition->source.slot], kind, row);
        pst_string text = value.is_null ? pst_string_of("") : pst_mask_value_text(kind, value, call->work.scratch);
        group = add_to_group(choices, condition, group, text);
    }
    size_t start = count_groups_before(choices->all, group, false);
    return (pst_choice_range){choices->all.items + start, count_groups_before(choices->all, group, true) - start};
}

static int compare_digests(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(uint64_t));
}

size_t pst_choices_distinct_count(const pst_choices *choices, pst_arena *arena)
{
    uint64_t *digests = PST_TAKE_ARRAY(arena, uint64_t, choices->all.count);
    for (size_t i = 0; i < choices->all.count; i++)
        digests[i] = choices->all.items[i].digest;
    qsort(digests, choices->all.count, sizeof *digests, compare_digests);
    size_t count = 0;
    for (size_t i = 0; i < choices->all.count; i++)
        count += i == 0 || digests[i] != digests[i - 1];
    return count;
}
