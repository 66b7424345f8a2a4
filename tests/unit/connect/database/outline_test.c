#include "base/buffer.h"
#include "connect/database/outline.h"

#include <criterion/criterion.h>

/* Each table as the letter of its role (read, changed, emptied, new, temporary) and its text. */
static const char *tables_of(const pst_sql_outline *outline, pst_arena *arena)
{
    pst_buffer text = {0};
    PST_EACH (name, outline->names) {
        if (pst_name_is_table(name))
            pst_buffer_add_format(&text, "%s%c:%.*s", text.length ? " " : "", "rcent"[name->role],
                                  (int)name -> text.length, name->text.bytes);
    }
    return pst_buffer_finish(&text, arena);
}

Test(outline, finds_the_effect_and_the_tables_in_each_vendors_sql)
{
    static const struct {
        const char *sql;
        pst_sql_effect effect;
        const char *tables;
    } cases[] = {
        {"SELECT a, b FROM x, s.y z LEFT JOIN w ON f(z.a, 1) = w.a, v ORDER BY a, b", PST_EFFECT_READS,
         "r:x r:s.y r:w r:v"},
        {"SELECT EXTRACT(YEAR FROM d), 'FROM q' FROM x WHERE a IS DISTINCT FROM b -- FROM z", PST_EFFECT_READS, "r:x"},
        {"SELECT (SELECT max(a) FROM x), b FROM (SELECT b, c FROM y) t, (u JOIN v USING (a))", PST_EFFECT_READS,
         "r:x r:y r:u r:v"},
        {"SELECT a FROM { x LEFT OUTER JOIN y ON x.a = y.a }", PST_EFFECT_READS, "r:x r:y"},
        {"SELECT a[1] FROM [my db]..[x y] WITH (NOLOCK), \"S\".\"T\", unnest(b);", PST_EFFECT_READS,
         "r:[my db]..[x y] r:\"S\".\"T\""},
        {"WITH gone AS (DELETE FROM x RETURNING a) SELECT a FROM gone", PST_EFFECT_CHANGES_ROWS, "c:x r:gone"},
        {"SELECT a INTO #t FROM x", PST_EFFECT_CHANGES_ROWS, "t:#t r:x"},
        {"SELECT a INTO TEMP t FROM x", PST_EFFECT_CHANGES_ROWS, "t:t r:x"},
        {"SELECT a INTO temp FROM x", PST_EFFECT_CHANGES_ROWS, "n:temp r:x"},
        {"SELECT 1 DELETE FROM x", PST_EFFECT_CHANGES_ROWS, "c:x"},
        {"INSERT INTO output.x (a, b) SELECT a, b FROM y ON CONFLICT (a) DO UPDATE SET b = 1", PST_EFFECT_CHANGES_ROWS,
         "c:output.x r:y"},
        {"INSERT OR REPLACE INTO x VALUES (replace(a, b, c))", PST_EFFECT_CHANGES_ROWS, "c:x"},
        {"UPDATE a SET b = 1, c = 2 FROM dbo.x a JOIN y ON a.k = y.k", PST_EFFECT_CHANGES_ROWS, "c:dbo.x r:y"},
        {"UPDATE x JOIN y ON x.k = y.k SET y.b = 1", PST_EFFECT_CHANGES_ROWS, "c:x c:y"},
        {"MERGE INTO x t USING (SELECT a FROM y) s ON (t.a = s.a) WHEN MATCHED THEN UPDATE SET b = 1, c = 2"
         " WHEN NOT MATCHED THEN INSERT (a) VALUES (s.a)",
         PST_EFFECT_CHANGES_ROWS, "c:x r:y"},
        {"DELETE x WHERE a IN (SELECT a FROM y)", PST_EFFECT_CHANGES_ROWS, "c:x r:y"},
        {"DELETE FROM x", PST_EFFECT_CHANGES_ROWS, "e:x"},
        {"truncate table [dbo].[x], y", PST_EFFECT_DEFINES, "e:[dbo].[x] e:y"},
        {"CREATE TABLE IF NOT EXISTS x (a int REFERENCES y (a) ON DELETE CASCADE)", PST_EFFECT_DEFINES, "n:x r:y"},
        {"CREATE GLOBAL TEMPORARY TABLE x AS SELECT a FROM y", PST_EFFECT_DEFINES, "t:x r:y"},
        {"ALTER TABLE x RENAME TO y", PST_EFFECT_DEFINES, "c:x n:y"},
        {"ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY'", PST_EFFECT_SETS_UP, ""},
        {"BEGIN TRANSACTION", PST_EFFECT_CONTROLS, ""},
        {"UPDATE STATISTICS x", PST_EFFECT_TENDS, ""},
        {"ALTER TABLE x EXCHANGE PARTITION p WITH TABLE y", PST_EFFECT_UNKNOWN, "c:x r:y"},
        {"SET SESSION TRANSACTION READ WRITE", PST_EFFECT_UNKNOWN, ""},
        {"DROP SCHEMA s", PST_EFFECT_UNKNOWN, ""},
        {"{call p(1)}", PST_EFFECT_UNKNOWN, ""},
    };
    pst_arena arena = {0};
    for (size_t i = 0; i < PST_COUNT_OF(cases); i++) {
        pst_sql_outline outline = pst_sql_outline_of(cases[i].sql, &arena);
        cr_expect_eq(outline.effect, cases[i].effect, "%s: %d", cases[i].sql, outline.effect);
        const char *tables = tables_of(&outline, &arena);
        cr_expect_str_eq(tables, cases[i].tables, "%s: %s", cases[i].sql, tables);
    }
    pst_arena_free(&arena);
}
