/* PostgreSQL's catalog. Each query gives a table's oid first, and has its rows in the order of those. */
#include "connect/database/schema/readers.h"

#include <stdlib.h>

#define ANY_TABLE "c.relkind IN ('r', 'p')"
#define TABLES                                                                                                         \
    "(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE " ANY_TABLE                     \
    " AND n.nspname !~ '^(pg_|information_schema$)' AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE classid ="           \
    " 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'))"
#define NAMES(table, numbers)                                                                                          \
    "(SELECT string_agg(a.attname, chr(1) ORDER BY u.n) FROM unnest(" numbers ") WITH ORDINALITY u(attnum, n)"         \
    " JOIN pg_attribute a ON a.attrelid = " table " AND a.attnum = u.attnum)"

typedef struct {
    unsigned long oid;
    pst_schema_table *table;
} numbered_table;

typedef struct {
    pst_arena *arena;
    PST_LIST(numbered_table) tables;
} catalog;

static const char tables_sql[] =
    "SELECT c.oid, n.nspname, c.relname, pg_get_partkeydef(c.oid), pg_get_expr(c.relpartbound, c.oid)"
    " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid IN " TABLES " ORDER BY 1";

static const char columns_sql[] =
    "WITH RECURSIVE base(oid, type, modifier) AS (SELECT oid, oid, -1 FROM pg_type WHERE typtype <> 'd' UNION ALL"
    " SELECT d.oid, b.type, greatest(d.typtypmod, b.modifier) FROM pg_type d JOIN base b ON b.oid = d.typbasetype)"
    " SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod),"
    " CASE WHEN bt.typname = 'citext' THEN 'citext' WHEN bt.typtype = 'b'"
    " THEN format_type(b.type, greatest(a.atttypmod, b.modifier)) END,"
    " (a.attnotnull OR t.typnotnull)::int, pg_get_expr(d.adbin, d.adrelid), a.attgenerated::text, a.attidentity::text,"
    " CASE WHEN a.attcollation <> t.typcollation THEN a.attcollation::regcollation::text END, s.oid::regclass::text,"
    " (EXISTS (SELECT 1 FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.oid AND deptype = 'a'"
    " AND refobjid = a.attrelid AND refobjsubid = a.attnum))::int,"
    " (SELECT string_agg(enumlabel, chr(1) ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = b.type),"
    " (SELECT format('START %s INCREMENT %s MINVALUE %s MAXVALUE %s', seqstart, seqincrement, seqmin, seqmax)"
    " FROM pg_sequence JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = seqrelid AND deptype = 'i'"
    " WHERE refobjid = a.attrelid AND refobjsubid = a.attnum)"
    " FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid JOIN base b ON b.oid = t.oid"
    " JOIN pg_type bt ON bt.oid = b.type LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum"
    " LEFT JOIN LATERAL (SELECT c.oid FROM pg_depend p JOIN pg_class c ON c.oid = p.refobjid AND c.relkind = 'S'"
    " WHERE p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid LIMIT 1) s ON true"
    " WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attrelid IN " TABLES " ORDER BY 1, a.attnum";

static void take_column(const catalog *self, pst_schema_table *table, const char **row)
{
    pst_schema_column *column = pst_schema_add_column(table, row[1], row[2], self->arena);
    pst_schema_classify(column, row[3], PST_VENDOR_POSTGRESQL);
    column->is_not_null = *row[4] == '1';
    column->is_generated = *row[6] != '\0';
    if (column->is_generated)
        column->generated_sql = pst_arena_format(self->arena, "(%s)", row[5]);
    else
        column->default_sql = row[5];
    column->is_always_identity = *row[7] == 'a';
    if (*row[7] && *row[12])
        column->identity_sql = pst_arena_format(self->arena, "GENERATED %s AS IDENTITY (%s)",
                                                column->is_always_identity ? "ALWAYS" : "BY DEFAULT", row[12]);
    column->collation_sql = row[8];
    column->sequence_sql = row[9];
    column->owns_sequence = *row[10] == '1';
    column->is_counter = (*row[7] || *row[9]) && pst_kind_is_number(column->type.kind);
    column->labels = pst_split_text(row[11], '\1', self->arena);
}

/* A partition gets its parent's indexes and constraints by itself. */
static const char indexes_sql[] =
    "SELECT i.indrelid, c.relname, i.indisprimary::int + i.indisunique::int, pg_get_constraintdef(k.oid),"
    " substr(pg_get_indexdef(c.oid), length(format('CREATE %sINDEX %I ON %s%I.%I ', CASE WHEN i.indisunique THEN"
    " 'UNIQUE ' END, c.relname, CASE WHEN c.relkind = 'I' THEN 'ONLY ' END, n.nspname, t.relname)) + 1),"
    " (i.indexprs IS NOT NULL OR i.indpred IS NOT NULL OR m.amname <> 'btree' OR i.indisexclusion)::int, " //
    NAMES("i.indrelid", "(i.indkey::int2[])[:i.indnkeyatts - 1]")                                          //
    " FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam"
    " JOIN pg_class t ON t.oid = i.indrelid JOIN pg_namespace n ON n.oid = t.relnamespace"
    " LEFT JOIN pg_constraint k ON k.conindid = c.oid AND k.contype IN ('p', 'u', 'x')"
    " WHERE NOT c.relispartition AND (i.indisvalid OR c.relkind = 'I') AND i.indrelid IN " TABLES " ORDER BY 1, c.oid";

static void take_index(const catalog *self, pst_schema_table *table, const char **row)
{
    pst_schema_index index = {
        .name = row[1],
        .kind = (pst_index_kind)(*row[2] - '0'),
        .is_constraint = *row[3] != '\0',
        .definition = *row[3] ? row[3] : row[4],
        .is_special = *row[5] == '1',
        .columns = pst_split_text(row[6], '\1', self->arena),
    };
    PST_EACH (column, table->columns) {
        if (index.is_special && !pst_schema_lists(&index.columns, column->name) &&
            pst_sql_mentions(index.definition, column->name))
            *PST_APPEND(self->arena, index.columns) = column->name;
    }
    *PST_APPEND(self->arena, table->indexes) = index;
}

static const char foreign_keys_sql[] = "SELECT k.conrelid, k.conname, n.nspname, p.relname, " //
    NAMES("k.conrelid", "k.conkey") ", "                                                      //
    NAMES("k.confrelid", "k.confkey")                                                         //
    ", substring(pg_get_constraintdef(k.oid) FROM '[)]( (MATCH|ON UPDATE|ON DELETE|DEFERRABLE|NOT VALID).*)$')"
    " FROM pg_constraint k JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace n ON n.oid = p.relnamespace"
    " WHERE k.contype = 'f' AND k.conparentid = 0 AND k.conrelid IN " TABLES " ORDER BY 1, k.oid";

static void take_foreign_key(const catalog *self, pst_schema_table *table, const char **row)
{
    *PST_APPEND(self->arena, table->foreign_keys) = (pst_schema_foreign_key){
        .name = row[1],
        .parent_schema = row[2],
        .parent_table = row[3],
        .columns = pst_split_text(row[4], '\1', self->arena),
        .parent_columns = pst_split_text(row[5], '\1', self->arena),
        .options = row[6],
    };
}

static const char clauses_sql[] =
    "SELECT * FROM (SELECT conrelid AS owner, 'c', conname, pg_get_constraintdef(k.oid) FROM pg_constraint k"
    " JOIN pg_class c ON c.oid = conrelid WHERE contype = 'c' AND (coninhcount = 0 OR NOT c.relispartition)"
    " UNION ALL SELECT tgrelid, 't', tgname, CASE tgenabled WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE' END"
    " FROM pg_trigger WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')"
    " UNION ALL SELECT ev_class, 'r', rulename, CASE ev_enabled WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE' END"
    " FROM pg_rewrite WHERE ev_enabled IN ('O', 'A')) clauses WHERE owner IN " TABLES " ORDER BY 1, 3";

static void take_clause(const catalog *self, pst_schema_table *table, const char **row)
{
    pst_schema_clause clause = {row[2], row[3]};
    if (*row[1] == 'c')
        *PST_APPEND(self->arena, table->checks) = clause;
    else if (*row[1] == 't')
        *PST_APPEND(self->arena, table->triggers) = clause;
    else
        *PST_APPEND(self->arena, table->rules) = clause;
}

static const char ancestors_sql[] =
    "SELECT inhrelid, inhparent FROM pg_inherits WHERE inhrelid IN " TABLES " ORDER BY 1, inhseqno";

static int compare_numbers(const void *left, const void *right)
{
    unsigned long first = ((const numbered_table *)left)->oid;
    unsigned long second = ((const numbered_table *)right)->oid;
    return (first > second) - (first < second);
}

static pst_schema_table *table_numbered(const catalog *self, const char *oid)
{
    numbered_table wanted = {.oid = strtoul(oid, NULL, 10)};
    const numbered_table *found =
        bsearch(&wanted, self->tables.items, self->tables.count, sizeof wanted, compare_numbers);
    return found ? found->table : NULL;
}

static void take_ancestor(const catalog *self, pst_schema_table *table, const char **row)
{
    const pst_schema_table *ancestor = table_numbered(self, row[1]);
    if (ancestor)
        *PST_APPEND(self->arena, table->ancestors) = ancestor;
}

/* An edge leads from an object to one that it uses, or to one of its parts. Older objects come first. */
static const char needs_sql[] =
    "WITH RECURSIVE edge(class, id, to_class, to_id) AS MATERIALIZED (SELECT classid, objid, refclassid, refobjid"
    " FROM pg_depend WHERE refobjid >= 16384 AND (refclassid::regclass::text IN ('pg_type', 'pg_proc', 'pg_opclass',"
    " 'pg_operator', 'pg_extension') OR (classid = 'pg_attrdef'::regclass AND deptype = 'n'))"
    " UNION ALL SELECT refclassid, refobjid, classid, objid FROM pg_depend WHERE objid >= 16384"
    " AND deptype IN ('a', 'i') AND classid::regclass::text IN ('pg_attrdef', 'pg_constraint', 'pg_class')),"
    " need(root, class, id) AS (SELECT oid, 'pg_class'::regclass::oid, oid FROM " TABLES " t"
    " UNION SELECT root, to_class, to_id FROM need JOIN edge USING (class, id)),"
    " object(class, id, kind, space, name, definition) AS ("
    " SELECT tableoid, oid, 'EXTENSION', extnamespace, extname, '' FROM pg_extension"
    " UNION ALL SELECT c.tableoid, c.oid, 'SEQUENCE', relnamespace, relname, format(' AS %s INCREMENT %s MINVALUE %s"
    " MAXVALUE %s START %s CACHE %s%s', seqtypid::regtype, seqincrement, seqmin, seqmax, seqstart, seqcache,"
    " CASE WHEN seqcycle THEN ' CYCLE' END) FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid"
    " UNION ALL SELECT tableoid, oid, 'FUNCTION', pronamespace, proname, substring(pg_get_functiondef(oid) FROM "
    "'[(].*')"
    " FROM pg_proc WHERE prokind = 'f' AND oid IN (SELECT id FROM need)"
    " UNION ALL SELECT tableoid, oid, CASE typtype WHEN 'd' THEN 'DOMAIN' ELSE 'TYPE' END, typnamespace, typname,"
    " CASE typtype WHEN 'e' THEN format(' AS ENUM (%s)', (SELECT string_agg(quote_literal(enumlabel), ', '"
    " ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))"
    " WHEN 'c' THEN format(' AS (%s)', (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)),"
    " ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped))"
    " WHEN 'r' THEN (SELECT format(' AS RANGE (SUBTYPE = %s)', rngsubtype::regtype) FROM pg_range WHERE rngtypid = "
    "t.oid)"
    " ELSE concat(' AS ', format_type(typbasetype, typtypmod), ' DEFAULT ' || pg_get_expr(typdefaultbin, 0),"
    " CASE WHEN typnotnull THEN ' NOT NULL' END, (SELECT string_agg(format(' CONSTRAINT %I %s', conname,"
    " replace(pg_get_constraintdef(oid), ') NOT VALID', ')')), '') FROM pg_constraint WHERE contypid = t.oid"
    " AND contype = 'c')) END FROM pg_type t WHERE typtype IN ('e', 'c', 'r', 'd') AND oid IN (SELECT id FROM need))"
    " SELECT root, kind, nspname, name, definition FROM need JOIN object USING (class, id)"
    " JOIN pg_namespace n ON n.oid = space WHERE NOT EXISTS (SELECT 1 FROM pg_depend WHERE classid = class"
    " AND objid = id AND deptype IN ('e', 'i')) ORDER BY 1, kind <> 'EXTENSION', id";

static void take_need(const catalog *self, pst_schema_table *table, const char **row)
{
    *PST_APPEND(self->arena, table->needs) = (pst_schema_need){row[1], row[2], row[3], row[4]};
}

static const char *narrowed(const pst_schema_reading *reading, const char *sql)
{
    if (!reading->only)
        return sql;
    const pst_schema *schema = reading->schema;
    const char *condition = pst_arena_format(reading->arena, "c.relname = %s AND n.nspname = %s",
                                             pst_sql_literal(schema->dialect, reading->only, reading->arena),
                                             pst_sql_literal(schema->dialect, schema->home, reading->arena));
    return pst_replace_all(sql, ANY_TABLE, condition, reading->arena);
}

static pst_status read_tables(const pst_schema_reading *reading, pst_error *error)
{
    static const struct {
        const char *sql;
        size_t column_count;
        void (*take)(const catalog *self, pst_schema_table *table, const char **row);
    } parts[] = {
        {columns_sql, 13, take_column}, {indexes_sql, 7, take_index},      {foreign_keys_sql, 7, take_foreign_key},
        {clauses_sql, 4, take_clause},  {ancestors_sql, 2, take_ancestor}, {needs_sql, 5, take_need},
    };
    pst_arena *arena = reading->arena;
    catalog self = {.arena = arena};
    pst_text_rows rows;
    PST_TRY(pst_database_texts(reading->database, narrowed(reading, tables_sql), 5, arena, &rows, error));
    PST_EACH (row, rows) {
        pst_schema_table *table = pst_schema_add_table(reading, (*row)[1], (*row)[2]);
        table->partition_key = (*row)[3];
        table->partition_bound = (*row)[4];
        table->row_id = "ctid";
        *PST_APPEND(arena, self.tables) = (numbered_table){strtoul((*row)[0], NULL, 10), table};
    }
    for (size_t i = 0; i < PST_COUNT_OF(parts) && self.tables.count > 0; i++) {
        PST_TRY(pst_database_texts(reading->database, narrowed(reading, parts[i].sql), parts[i].column_count, arena,
                                   &rows, error));
        PST_EACH (row, rows) {
            pst_schema_table *table = table_numbered(&self, (*row)[0]);
            if (table)
                parts[i].take(&self, table, *row);
        }
    }
    PST_TRY(pst_database_texts(reading->database, "SELECT matviewname FROM pg_matviews", 1, arena, &rows, error));
    PST_EACH (row, rows)
        *PST_APPEND(arena, reading->schema->derived) = (*row)[0];
    return PST_OK;
}

static pst_status set_up(const pst_schema_reading *reading, const char *path, const char *jit, pst_error *error)
{
    const pst_dialect *dialect = reading->schema->dialect;
    const char *sql =
        pst_arena_format(reading->arena, "SELECT set_config('search_path', %s, false), set_config('jit', '%s', false)",
                         pst_sql_literal(dialect, path, reading->arena), jit);
    return pst_database_execute(reading->database, sql, NULL, error);
}

/* The server writes names without a prefix where the search path finds them. Compiling the queries would take longer
 * than running them. */
pst_status pst_schema_read_postgresql(const pst_schema_reading *reading, pst_error *error)
{
    pst_schema *schema = reading->schema;
    const char **state = NULL;
    const char *sql = pst_arena_format(
        reading->arena,
        "SELECT current_setting('search_path'), current_setting('jit'), current_schema(), (SELECT nspname"
        " FROM pg_namespace, (SELECT %s::text AS name) given WHERE lower(nspname) = lower(name) ORDER BY nspname <> "
        "name LIMIT 1)",
        pst_sql_literal(schema->dialect, schema->home, reading->arena));
    PST_TRY(pst_database_first_row(reading->database, sql, 4, reading->arena, &state, error));
    if (*state[3])
        schema->home = state[3];
    if (!*schema->home)
        schema->home = *state[2] ? state[2] : "public";
    PST_TRY(set_up(reading, pst_sql_name(schema->dialect, schema->home, reading->arena), "off", error));
    PST_TRY(read_tables(reading, error));
    return set_up(reading, state[0], state[1], error);
}
