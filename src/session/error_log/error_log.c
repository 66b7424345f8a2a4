/* Turns each row error into an entry: finds its transformation's view of the row, and that of its source. */
#include "session/error_log/error_log.h"

#include "session/error_log/entry.h"
#include "transform/target/target.h"

#include <xxhash.h>

enum {
    READER_ERROR = 1,
    WRITER_ERROR = 2,
    TRANSFORMATION_ERROR = 3,
    WRITER_CODE = 8114,
    TRANSFORMATION_CODE = 7007,
};

static const char absent[] = "N/A";

struct pst_error_log {
    const pst_blueprint *blueprint;
    pst_error_sink sink;
    pst_error_heading heading;
    const char *delimiter;
    bool logs_row_data;
    bool logs_source_data;
    bool is_open;
    pst_arena scratch;
    const pst_tally *last_tally; /* with the next two, for counting the errors of one row */
    uint64_t last_number;
    unsigned sequence;
    pst_status status;
    pst_error fault;
};

static pst_error_heading heading_of(const pst_blueprint *blueprint)
{
    const pst_job *job = blueprint->job;
    const pst_folder *folder = job->mapping->folder;
    const char *path = pst_arena_format(blueprint->arena, "%s/%s", blueprint->binder.session_name, job->name);
    return (pst_error_heading){
        .repository = folder && *folder->repository_name ? folder->repository_name : absent,
        .folder = pst_folder_name(folder),
        .workflow = job->workflow ? job->workflow->name : absent,
        .session = job->name,
        .mapping = job->mapping->name,
        .run_id = job->run.id,
        .session_id = XXH32(path, strlen(path), 0) & INT32_MAX,
        .start = blueprint->rules.session_start,
    };
}

void pst_bind_error_log(pst_blueprint *blueprint)
{
    const pst_properties *session = blueprint->properties;
    if (pst_property_is(session, "Error Log Type", "None"))
        return;
    pst_error_log *log = PST_NEW(blueprint->arena, pst_error_log);
    bool shows_data = !blueprint->rules.is_confidential;
    log->blueprint = blueprint;
    log->delimiter = pst_property_text(session, "Data Column Delimiter");
    log->logs_row_data = shows_data && pst_property_flag(session, "Log Row Data");
    log->logs_source_data = shows_data && pst_property_flag(session, "Log Source Row Data");
    pst_error error;
    pst_status status = pst_property_is(session, "Error Log Type", "Flat File")
                            ? pst_bind_error_file(blueprint, &log->sink, &error)
                            : pst_bind_error_tables(blueprint, &log->sink, &error);
    if (pst_blueprint_accept(blueprint, "the row error log", status, &error))
        blueprint->error_log = log;
    /* Only reject files are written before each commit, and a session that resumes does not meet those rows again. */
    PST_EACH (target, blueprint->binder.targets)
        (*target)->rejects.is_displaced = !pst_property_is(session, "Recovery Strategy", "Resume from last checkpoint");
}

pst_status pst_error_log_open(pst_error_log *log, pst_error *error)
{
    if (!log)
        return PST_OK;
    log->is_open = true;
    log->heading = heading_of(log->blueprint);
    return pst_in_context(log->sink.open(log->sink.self, &log->heading, error), error, "the row error log");
}

static const pst_node *find_owner(const pst_binder *binder, const pst_tally *tally)
{
    const pst_nodes *lists[] = {&binder->nodes, &binder->readers};
    for (size_t i = 0; i < PST_COUNT_OF(lists); i++) {
        PST_EACH (node, *lists[i]) {
            if (tally == &(*node)->tally || tally == &(*node)->endpoint.tally)
                return *node;
        }
    }
    return NULL;
}

static bool shows_row(const pst_row_view *view, const pst_row_place *place)
{
    if (view->flow.stream != place->stream)
        return false;
    pst_selection rows = pst_selection_before(place->edges[view->flow.edge].rows, (size_t)place->row + 1);
    return rows.count > 0 && rows.rows[rows.count - 1] == place->row;
}

/* columns is NULL where the values are no longer at hand. */
static void describe_row(pst_error_log *log, const pst_row_view *view, const pst_vector *columns, size_t row,
                         bool has_data, pst_logged_row *logged)
{
    pst_buffer ports = {0};
    pst_buffer data = {0};
    PST_EACH (viewed, view->ports) {
        const char *separator = viewed == view->ports.items ? "" : log->delimiter;
        char indicator = pst_viewed_indicator(viewed, columns, row);
        pst_buffer_add_format(&ports, "%s%s:%s", *separator ? ", " : "", viewed->port->name,
                              viewed->port->definition->datatype);
        pst_buffer_add_format(&data, "%s%c:", separator, indicator);
        if (indicator == 'D' && has_data)
            pst_add_viewed_value(viewed, columns, row, &log->blueprint->rules, &data);
    }
    const pst_mapping *mapplet = view->node->instance->mapplet;
    logged->name = view->node->name;
    logged->mapplet = mapplet ? mapplet->name : absent;
    logged->group = view->group;
    logged->ports = pst_buffer_finish(&ports, &log->scratch);
    const char *text = pst_buffer_finish(&data, &log->scratch);
    logged->data = has_data ? text : absent;
}

/* A table has its own copy of the row, by position in its definition. */
static void describe_table_row(pst_error_log *log, const pst_node *target, const pst_row_place *place,
                               pst_logged_row *logged)
{
    pst_row_view view = {.node = target, .group = "Input"};
    for (size_t i = 0; i < target->ports.count; i++) {
        const pst_column *column = &target->endpoint.spec.columns[i];
        *PST_APPEND(&log->scratch, view.ports) =
            (pst_viewed_port){&target->ports.items[i], column->type.kind, i, column->is_used};
    }
    describe_row(log, &view, place->columns, place->row, log->logs_row_data, logged);
}

static void describe_input(pst_error_log *log, const pst_node *node, const pst_row_place *place, pst_logged_row *logged)
{
    const pst_row_view *first = NULL;
    PST_EACH (view, log->blueprint->views) {
        if ((*view)->node != node || (*view)->is_output)
            continue;
        first = first ? first : *view;
        if (shows_row(*view, place)) {
            describe_row(log, *view, place->columns, place->row, log->logs_row_data, logged);
            return;
        }
    }
    if (first)
        describe_row(log, first, NULL, 0, log->logs_row_data, logged);
}

static void describe_source(pst_error_log *log, const pst_row_place *place, pst_error_entry *entry)
{
    PST_EACH (view, log->blueprint->views) {
        if ((*view)->node->input_count > 0 || !shows_row(*view, place))
            continue;
        describe_row(log, *view, place->columns, place->row, true, &entry->source);
        entry->source.number = place->number;
        entry->source_row_type = (int)pst_edge_row_type(&place->edges[(*view)->flow.edge], place->row);
        return;
    }
}

static void classify(const pst_tally *tally, pst_error_entry *entry)
{
    entry->type = READER_ERROR;
    if (tally->role == PST_ROLE_TARGET) {
        entry->type = WRITER_ERROR;
        entry->code = WRITER_CODE;
    } else if (tally->role == PST_ROLE_TRANSFORMATION) {
        entry->type = TRANSFORMATION_ERROR;
        entry->code = TRANSFORMATION_CODE;
    }
}

static unsigned next_in_row(pst_error_log *log, const pst_tally *tally, uint64_t number)
{
    log->sequence = tally == log->last_tally && number == log->last_number ? log->sequence + 1 : 1;
    log->last_tally = tally;
    log->last_number = number;
    return log->sequence;
}

void pst_error_log_add(pst_error_log *log, const pst_tally *tally, const pst_error_place *place,
                       const char *description)
{
    if (!log || log->status != PST_OK)
        return;
    const pst_node *node = find_owner(&log->blueprint->binder, tally);
    pst_buffer message = {0};
    pst_add_on_one_line(pst_string_of(description), &message);
    pst_error_entry entry = {
        .row = {tally->name, absent, "Input", absent, absent, place->own.number},
        .source = {absent, absent, absent, absent, absent, 0},
        .source_row_type = -1,
        .partition = node ? node->partition + 1 : 1,
        .sequence = next_in_row(log, tally, place->own.number),
        .time = pst_clock_now(&log->blueprint->rules.clock),
        .message = pst_buffer_finish(&message, &log->scratch),
    };
    entry.time.nanoseconds = 0;
    classify(tally, &entry);
    if (node && !place->own.stream)
        describe_table_row(log, node, &place->own, &entry.row);
    else if (node && entry.type != READER_ERROR)
        describe_input(log, node, &place->own, &entry.row);
    if (log->logs_source_data)
        describe_source(log, &place->source, &entry);
    log->status = log->sink.add(log->sink.self, &entry, &log->fault);
    pst_arena_reset(&log->scratch);
}

pst_status pst_error_log_close(pst_error_log *log, pst_error *error)
{
    if (!log || !log->is_open)
        return PST_OK;
    pst_arena_free(&log->scratch);
    pst_status status = log->sink.close(log->sink.self, error);
    if (log->status != PST_OK) {
        status = log->status;
        *error = log->fault;
    }
    return pst_in_context(status, error, "the row error log is incomplete");
}
