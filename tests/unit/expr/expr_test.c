#include "base/buffer.h"
#include "expr/function.h"
#include "expr/harness.h"
#include "expr/md5.h"

#include "seeded.h"

#include <criterion/criterion.h>
#include <openssl/evp.h>
#include <stdio.h>

static harness *run;

static void prepare(void)
{
    run = harness_new("", "n integer = 4, 0, NULL, -2; s string = 'a', 'é', NULL, 'x'; $$V integer = 0");
}

static void release(void)
{
    harness_free(run);
}

TestSuite(expr, .init = prepare, .fini = release);

static const char *results_of(const char *text)
{
    return harness_run(run, text, 100);
}

static const char *first_error_of(const char *text)
{
    results_of(text);
    cr_assert_gt(run->errors.count, 0);
    return run->errors.items[0].message;
}

static const pst_syntax *parsed(const char *text)
{
    const pst_syntax *syntax;
    pst_error error;
    cr_assert_eq(pst_expr_parse(text, &run->host, &run->arena, &syntax, &error), PST_OK, "%s", error.message);
    return syntax;
}

static const pst_expr *compiled(const char *text)
{
    const pst_expr *expr;
    pst_error error;
    cr_assert_eq(harness_compile(run, text, &expr, &error), PST_OK, "%s", error.message);
    return expr;
}

static const char *repeated(const char *before, const char *middle, const char *after, size_t count)
{
    pst_buffer text = {0};
    for (size_t i = 0; i < count; i++)
        pst_buffer_add_text(&text, before);
    pst_buffer_add_text(&text, middle);
    for (size_t i = 0; i < count; i++)
        pst_buffer_add_text(&text, after);
    return pst_buffer_finish(&text, &run->arena);
}

Test(expr, a_compile_error_shows_its_line_and_a_caret)
{
    cr_assert_str_eq(results_of("n + -- first\r\n\t'é' || wrong\r\n+ 1"), "refused: no port wrong\n"
                                                                          "     'é' || wrong\n"
                                                                          "            ^");
}

Test(expr, a_long_line_is_shown_around_its_fault)
{
    const char *message = results_of(repeated("n + ", "wrong", " + n", 500));
    const char *line = strchr(message, '\n') + 1;
    const char *caret_line = strchr(line, '\n') + 1;
    cr_assert_eq(strstr(line, "wrong") - line, strchr(caret_line, '^') - caret_line);
    cr_assert_lt(strlen(message), 300);
}

Test(expr, a_row_error_names_the_function_and_the_values)
{
    cr_assert_str_eq(first_error_of("TO_DATE(s, 'YYYY')"), "TO_DATE('a', 'YYYY'): not a date in that format");
    cr_assert_str_eq(first_error_of("8 / n"), "8 / 0: division by zero");
    cr_assert_str_eq(first_error_of("ERROR('bad ' || s)"), "bad a");
}

Test(expr, a_row_error_does_not_show_a_key)
{
    cr_assert_null(strstr(first_error_of("AES_DECRYPT(DEC_HEX('00'), 'hunter2')"), "hunter2"));
}

Test(expr, long_chains_do_not_count_as_nesting)
{
    cr_assert_str_eq(results_of(repeated("n = 7 OR ", "n = 0", "", 20000)), "0, 1, NULL, 0");
    const char *joined = pst_arena_format(&run->arena, "LENGTH(%s)", repeated("s || ", "s", "", 19999));
    cr_assert_str_eq(results_of(joined), "20000, 20000, NULL, 20000");
}

Test(expr, deep_nesting_works_up_to_a_limit_that_is_named)
{
    cr_assert_str_eq(results_of(repeated("IIF(n = 7, 0, ", "n", ")", 1990)), "4, 0, NULL, -2");
    cr_assert_str_eq(results_of(repeated("LENGTH(", "n", ")", 1990)), "1, 1, NULL, 1");
    cr_assert(strstr(results_of(repeated("(", "n", ")", 100000)), "nest more than 2000 deep"));
    cr_assert(strstr(results_of(repeated("n + ", "n", "", 100000)), "nest more than 2000 deep"));
    cr_assert(strstr(results_of(repeated("NOT ", "n", "", 100000)), "nest more than 2000 deep"));
}

Test(expr, syntax_tells_a_planner_what_it_reads_and_does)
{
    pst_text_list names = {0};
    pst_syntax_list_ports(parsed("IIF(a, :LKP.find(b), 'c' || $$V || SYSDATE) -- d"), &run->arena, &names);
    cr_assert_eq(names.count, 2);
    cr_assert_str_eq(names.items[0], "a");
    cr_assert_str_eq(names.items[1], "b");
    cr_assert(pst_syntax_has_effects(parsed("IIF(a, ABORT('x'))")));
    cr_assert(pst_syntax_has_effects(parsed(":SP.log(a, PROC_RESULT)")));
    cr_assert_not(pst_syntax_has_effects(parsed(":LKP.find(a) / 0")));
    cr_assert_eq(pst_syntax_aggregate_depth(parsed("1 + MAX(COUNT(*))")), 2);
    cr_assert(pst_expr_text_is_empty(" -- nothing\n // at all"));
    cr_assert_not(pst_expr_text_is_empty("-- one\n1"));
}

Test(expr, only_state_and_effects_make_an_expression_ordered)
{
    cr_assert(pst_expr_is_ordered(compiled("'' || CUME(n)")));
    cr_assert(pst_expr_is_ordered(compiled("RAND(1)")));
    cr_assert(pst_expr_is_ordered(compiled("1 + SETVARIABLE($$V, 1)")));
    cr_assert_not(pst_expr_is_ordered(compiled("IIF(RAND() > n, SYSDATE, ABORT('x'))")));
}

Test(expr, no_effect_follows_an_abort)
{
    cr_assert_str_eq(results_of("IIF(n = 0, ABORT('stop'), SETCOUNTVARIABLE($$V))"), "1, ABORT");
    cr_assert_eq(run->ports[2].parameter.current.integer, 1);
}

Test(expr, a_condition_selects_true_rows_and_drops_failed_ones)
{
    const pst_expr *condition;
    pst_error error;
    cr_assert_eq(pst_expr_compile_condition(parsed("SYSDATE"), &run->host, &run->arena, &condition, &error),
                 PST_INVALID);
    cr_assert_eq(pst_expr_compile_condition(parsed("1 / n"), &run->host, &run->arena, &condition, &error), PST_OK);
    pst_arena scratch = {0};
    pst_evaluation evaluation = {&run->arena, &scratch, run->row_count, run->columns, .errors = &run->errors};
    pst_selection rows = {(pst_row[]){1, 2, 3}, 3};
    pst_selection chosen = pst_expr_select(condition, &evaluation, &rows);
    pst_arena_free(&scratch);
    cr_assert(chosen.count == 1 && chosen.rows[0] == 3);
    cr_assert(rows.count == 2 && rows.rows[0] == 2 && rows.rows[1] == 3);
    cr_assert(run->errors.count == 1 && run->errors.items[0].row == 1);
}

static void add_or_fail(void *self, pst_evaluation *evaluation, const pst_vector *arguments, pst_selection rows,
                        pst_vector result)
{
    PST_EACH_ROW (row, rows) {
        ++*(int *)self;
        if (arguments[0].nulls[row])
            *PST_APPEND(evaluation->memory, *evaluation->errors) = (pst_row_error){.row = row, .message = "no key"};
        else
            result.integers[row] = arguments[0].integers[row] + arguments[1].integers[row];
    }
}

Test(expr, a_callable_gets_converted_arguments_for_the_rows_that_reach_it)
{
    int calls = 0;
    const pst_type types[] = {pst_widest_type(PST_INTEGER), pst_widest_type(PST_INTEGER)};
    run->callable = &(pst_callable){2, types, types[0], .self = &calls, .call = add_or_fail};
    cr_assert_str_eq(results_of("IIF(n = 0, 0, :lkp.add(n, '10'))"), "14, 0, ERROR, 8");
    cr_assert_eq(calls, 3);
    cr_assert(strstr(results_of(":LKP.add(n)"), "has 2 input ports, but is given 1"));
}

static void double_integers(pst_call *call)
{
    PST_EACH_ROW (row, call->rows)
        call->result.integers[row] = 2 * pst_integer_at(call->operands[0], row);
}

Test(expr, an_upper_layer_can_add_functions)
{
    static const pst_function own[] = {{"TWICE", "integer", PST_BIGINT, .kernel = double_integers}, {0}};
    run->host.functions = &(pst_function_table){(const pst_function *[]){own, NULL}, pst_standard_functions()};
    cr_assert_str_eq(results_of("TWICE(ABS(n))"), "8, 0, NULL, 4");
}

Test(expr, doubtful_types_and_hashes_give_one_warning_each)
{
    results_of("n || s || MD5('plain')");
    cr_assert_eq(run->warnings.count, 0);
    results_of("s > 1");
    cr_assert_eq(run->warnings.count, 1);
    harness_run(run, "MD5(s || 'é')", 1);
    cr_assert_eq(run->warnings.count, 2);
    cr_assert(strstr(run->warnings.items[1], "MD5"));
}

Test(expr, a_saved_double_comes_back_exactly)
{
    pst_type type = pst_widest_type(PST_DOUBLE);
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        pst_value saved = {.number = (double)(int64_t)seeded_next(&seed) / (double)(seeded_next(&seed) >> i % 50)};
        const char *text = pst_parameter_value_write(saved, type, &run->arena);
        pst_value read;
        pst_error error;
        cr_assert_eq(pst_parameter_value_read(text, type, &run->rules, &run->arena, &read, &error), PST_OK);
        cr_assert_eq(read.number, saved.number, "%s", text);
    }
}

Test(expr, every_md5_agrees_with_openssl_for_any_mix_of_lengths)
{
    char bytes[512];
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)seeded_next(&seed);
    for (size_t trial = 0; trial < 400; trial++) {
        pst_string texts[PST_MD5_LANES];
        size_t count = 1 + trial % PST_MD5_LANES;
        for (size_t i = 0; i < count; i++)
            texts[i] = (pst_string){bytes + seeded_below(&seed, 256), seeded_below(&seed, 200)};
        char digits[PST_MD5_LANES * PST_MD5_DIGITS];
        pst_md5_hex((pst_vector_kind)(trial % (pst_best_vectors() + 1)), texts, count, digits);
        for (size_t i = 0; i < count; i++) {
            unsigned char digest[EVP_MAX_MD_SIZE];
            cr_assert(EVP_Digest(texts[i].bytes, texts[i].length, digest, NULL, EVP_md5(), NULL));
            char wanted[PST_MD5_DIGITS + 1];
            for (size_t byte = 0; byte < PST_MD5_DIGITS / 2; byte++)
                (void)snprintf(wanted + 2 * byte, 3, "%02x", digest[byte]);
            cr_assert_arr_eq(digits + i * PST_MD5_DIGITS, wanted, PST_MD5_DIGITS, "length %zu", texts[i].length);
        }
    }
}
