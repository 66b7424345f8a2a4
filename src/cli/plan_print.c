/* The tables, masks, samples and settings of a plan, as text and as JSON. */
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/plan.h"
#include "cli/summary.h"
#include "testdata/files/files.h"

#include <stdlib.h>

/* Prints rows of cells in columns. The one at right_aligned, if any, holds numbers. */
static void print_grid(const pst_text_rows *rows, size_t column_count, size_t right_aligned, const char *indent,
                       pst_arena *arena)
{
    int *widths = PST_NEW_ARRAY(arena, int, column_count);
    PST_EACH (row, *rows) {
        for (size_t i = 0; i < column_count; i++) {
            int width = (int)pst_utf8_units(pst_string_of((*row)[i]));
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    PST_EACH (row, *rows) {
        pst_buffer line = {0};
        for (size_t i = 0; i < column_count; i++) {
            int padding = widths[i] - (int)pst_utf8_units(pst_string_of((*row)[i]));
            pst_buffer_add_format(&line, "%*s%s%*s  ", i == right_aligned ? padding : 0, "", (*row)[i],
                                  i == right_aligned ? 0 : padding, "");
        }
        while (line.length > 0 && line.bytes[line.length - 1] == ' ')
            line.length--;
        printf("%s%s\n", indent, pst_buffer_finish(&line, arena));
    }
}

static void add_row(pst_text_rows *rows, const char *first, const char *second, const char *third, pst_arena *arena)
{
    const char *cells[] = {first, second, third};
    *PST_APPEND(arena, *rows) = pst_arena_copy(arena, cells, sizeof cells);
}

/* A run counts the rows of a whole file, under its first table. */
void pst_print_plan_tables(const pst_test_plan *plan, bool is_preview)
{
    pst_text_rows rows = {0};
    uint64_t total = 0;
    add_row(&rows, "table", "rows", "target", plan->arena);
    PST_EACH (item, plan->tables) {
        const pst_test_table *table = *item;
        if (!table->to || (!is_preview && pst_keeps_its_form(table) && table->holder != table))
            continue;
        total += table->rows_written;
        add_row(&rows, table->name, pst_grouped_number(table->rows_written, plan->arena),
                pst_destination_of(plan, table), plan->arena);
    }
    add_row(&rows, "total", pst_grouped_number(total, plan->arena), "", plan->arena);
    print_grid(&rows, 3, 1, "  ", plan->arena);
}

json_t *pst_plan_table_json(const pst_test_plan *plan, const pst_test_table *table)
{
    const char *destination = pst_destination_of(plan, table);
    return json_pack("{s:o, s:I, s:o}", "name", pst_json_text(table->name), "rows", (json_int_t)table->rows_written,
                     "target", destination ? pst_json_text(destination) : json_null());
}

static json_t *value_json(const char *literal, pst_arena *arena)
{
    if (strcmp(literal, "NULL") == 0)
        return json_null();
    if (*literal != '\'')
        return strpbrk(literal, ".eI") ? json_real(strtod(literal, NULL)) : json_integer(strtoll(literal, NULL, 10));
    return pst_json_text(
        pst_replace_all(pst_arena_text_of_length(arena, literal + 1, strlen(literal) - 2), "''", "'", arena));
}

static json_t *samples_json(const pst_sample_list *samples, const pst_test_table *table, pst_arena *arena)
{
    json_t *rows = json_array();
    PST_EACH (own, *samples) {
        for (size_t row = 0; own->table == table && row < own->rows.count; row++) {
            json_t *values = json_object();
            for (size_t i = 0; i < own->columns.count; i++)
                json_object_set_new(values, own->columns.items[i], value_json(own->rows.items[row][i], arena));
            json_array_append_new(rows, values);
        }
    }
    return rows;
}

static void print_table_json(const pst_test_plan *plan, const pst_test_table *table, const pst_sample_list *samples)
{
    json_t *masks = json_object();
    json_t *settings = json_object();
    PST_EACH (column, table->columns) {
        if ((*column)->is_masked)
            json_object_set_new(masks, (*column)->shape->name,
                                json_pack("{s:o, s:o}", "rule", pst_json_text((*column)->rule_text), "origin",
                                          pst_json_text((*column)->rule_origin)));
    }
    pst_plan_values values = pst_effective_settings(plan, table);
    PST_EACH (value, values)
        json_object_set_new(settings, value->setting->key,
                            json_pack("{s:o, s:s}", "value", pst_json_text(value->text), "origin", value->origin));
    json_t *object = pst_plan_table_json(plan, table);
    json_object_update_new(object, json_pack("{s:o, s:o, s:o}", "masks", masks, "samples",
                                             samples_json(samples, table, plan->arena), "settings", settings));
    pst_print_json(object);
}

static void print_masks(const pst_test_plan *plan)
{
    pst_text_rows rows = {0};
    PST_EACH (table, plan->tables) {
        PST_EACH (column, (*table)->columns) {
            if ((*column)->is_masked || plan->file->generate)
                add_row(&rows, pst_arena_format(plan->arena, "%s.%s", (*table)->name, (*column)->shape->name),
                        (*column)->rule_text, strcmp((*column)->rule_origin, "mask") == 0 ? "" : (*column)->rule_origin,
                        plan->arena);
        }
    }
    puts(plan->file->generate ? "\nRules" : rows.count > 0 ? "\nMasks" : "\nNo column is masked.");
    print_grid(&rows, 3, SIZE_MAX, "  ", plan->arena);
}

static bool are_alike(pst_plan_value left, pst_plan_value right)
{
    return left.node == right.node && strcmp(left.origin, right.origin) == 0 && strcmp(left.text, right.text) == 0;
}

static void add_setting(pst_text_rows *rows, pst_plan_value value, pst_arena *arena)
{
    const char *origin =
        value.node ? pst_arena_format(arena, "%s, line %zu", value.origin, value.node->line) : value.origin;
    add_row(rows, value.setting->key,
            *value.text ? pst_replace_all(pst_trimmed(value.text, arena), "\n", " ", arena) : "-", origin, arena);
}

/* Whether every table that has the setting has this value for it. */
static bool is_shared(const pst_plan_values *all, size_t table_count, pst_plan_value value)
{
    for (size_t i = 0; i < table_count; i++) {
        PST_EACH (other, all[i]) {
            if (other->setting == value.setting && !are_alike(*other, value))
                return false;
        }
    }
    return true;
}

static void print_settings(const pst_test_plan *plan)
{
    pst_arena *arena = plan->arena;
    size_t count = plan->tables.count;
    pst_plan_values *all = PST_NEW_ARRAY(arena, pst_plan_values, count);
    pst_text_rows *own = PST_NEW_ARRAY(arena, pst_text_rows, count);
    pst_text_rows shared = {0};
    pst_text_list met = {0};
    for (size_t i = 0; i < count; i++)
        all[i] = pst_effective_settings(plan, plan->tables.items[i]);
    for (size_t i = 0; i < count; i++) {
        PST_EACH (value, all[i]) {
            if (pst_schema_lists(&met, value->setting->key))
                continue;
            bool is_for_all = is_shared(all, count, *value);
            add_setting(is_for_all ? &shared : &own[i], *value, arena);
            if (is_for_all)
                *PST_APPEND(arena, met) = value->setting->key;
        }
    }
    puts("\nSettings");
    print_grid(&shared, 3, SIZE_MAX, "  ", arena);
    for (size_t i = 0; i < count; i++) {
        if (own[i].count > 0)
            printf("  %s\n", plan->tables.items[i]->name);
        print_grid(&own[i], 3, SIZE_MAX, "    ", arena);
    }
}

void pst_print_plan_preview(const pst_test_plan *plan, const pst_sample_list *samples, bool as_json)
{
    if (as_json) {
        PST_EACH (table, plan->tables)
            print_table_json(plan, *table, samples);
        return;
    }
    puts("Rows");
    pst_print_plan_tables(plan, true);
    print_masks(plan);
    PST_EACH (own, *samples) {
        pst_text_rows rows = {0};
        if (own->rows.count == 0)
            continue;
        *PST_APPEND(plan->arena, rows) = own->columns.items;
        PST_EACH (row, own->rows)
            *PST_APPEND(plan->arena, rows) = *row;
        printf("\nMasked samples of %s\n", own->table->name);
        print_grid(&rows, own->columns.count, SIZE_MAX, "  ", plan->arena);
    }
    print_settings(plan);
}
