#include "testdata/job/job.h"

#include "testdata/files/flows.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"

const char *pst_sample_table(const pst_test_table *table, pst_arena *arena)
{
    return pst_arena_format(arena, "penstock_sample_%s", table->label);
}

static pst_test_load *add_load(pst_test_job *job, pst_test_table *table, size_t partition, const char *share)
{
    const pst_builder *builder = &job->builder;
    pst_test_load *load = PST_NEW(builder->arena, pst_test_load);
    *load = (pst_test_load){table, table->label, .partition = partition, .share = share};
    if (*share)
        load->label = pst_arena_format(builder->arena, "%s__%zu", table->label, partition + 1);
    load->mapping = pst_build_mapping(builder, pst_arena_format(builder->arena, "m_%s", load->label));
    load->session =
        pst_build_session(builder, job->workflow, pst_arena_format(builder->arena, "s_%s", load->label), load->mapping);
    pst_settings *settings = &load->session->layer.settings;
    pst_build_set(builder, settings, "Confidential", "YES");
    pst_build_set(builder, settings, "Enable high precision", "YES");
    pst_build_set(builder, settings, "Stop on errors", "1");
    if (pst_level_is(table->level, "format", "Fixed Width"))
        pst_build_set(builder, settings, "Custom Properties", "RemoveOutputHeaderHash=Yes");
    pst_build_set(builder, settings, "DateTime Format String", pst_level_text(table->level, "datetime_format"));
    pst_build_set(builder, settings, "Session Log File Name",
                  pst_arena_format(builder->arena, "%s.%s.log", job->workflow->name, load->label));
    *PST_APPEND(builder->arena, job->loads) = load;
    return load;
}

static pst_status build_load(const pst_test_job *job, pst_test_load *load, pst_error *error)
{
    const pst_test_table *table = load->table;
    bool is_to_scratch = job->purpose == PST_FOR_STAGING || job->purpose == PST_FOR_SAMPLES;
    pst_test_flow flow = {job, &job->builder, load, table, is_to_scratch ? job->plan->scratch : table->to, {0}};
    if (!is_to_scratch && pst_keeps_its_form(table))
        return table->form == PST_FORM_XML ? pst_flow_copy_document(&flow, error) : pst_flow_copy_records(&flow, error);
    PST_TRY(table->form == PST_FORM_TABLE ? pst_flow_read_table(&flow, error) : pst_flow_read_file(&flow, error));
    PST_TRY(pst_flow_mask(&flow, error));
    if (flow.to->folder)
        return pst_flow_write_flat_file(&flow, error);
    pst_flow_write_table(&flow);
    return PST_OK;
}

/* A rule with a storage table would write to it. */
static bool has_samples(const pst_test_table *table)
{
    bool stores = false;
    PST_EACH (column, table->columns) {
        PST_EACH (setting, (*column)->rule)
            stores |= strstr(setting->name, "storage") != NULL;
    }
    return pst_table_has_masks(table) && !stores;
}

static bool has_load(const pst_test_job *job, const pst_test_table *table)
{
    if (job->purpose == PST_FOR_STAGING)
        return table->from->folder != NULL;
    if (job->purpose == PST_FOR_SAMPLES)
        return has_samples(table);
    return table->to && (table->holder == table || !pst_keeps_its_form(table));
}

static pst_status add_table(pst_test_job *job, pst_test_table *table, pst_error *error)
{
    pst_text_list shares = {0};
    if (job->purpose == PST_FOR_LOADING || job->purpose == PST_FOR_EMITTING)
        PST_TRY(pst_share_table(job->plan, table, &shares, error));
    else
        *PST_APPEND(job->builder.arena, shares) = "";
    for (size_t i = 0; i < shares.count; i++)
        PST_TRY(build_load(job, add_load(job, table, i, shares.items[i]), error));
    return PST_OK;
}

static void add_script(const pst_test_job *job, const pst_test_load *load, const char *setting,
                       const pst_text_list *statements)
{
    pst_settings *changes = pst_build_changes(&job->builder, load->session, load->target_name);
    const char *earlier = pst_settings_find(changes, setting);
    pst_buffer script = {0};
    pst_buffer_add_text(&script, earlier ? earlier : "");
    PST_EACH (statement, *statements)
        pst_buffer_add_format(&script, "%s;\n", pst_replace_all(*statement, ";", "\\;", job->builder.arena));
    const char *text = pst_buffer_finish(&script, job->builder.arena);
    if (*text)
        pst_build_set(&job->builder, changes, setting, text);
}

/* SQLite takes one writer at a time, and tables that are written directly need their parents first. */
static void arrange(const pst_test_job *job, const pst_publication *publication)
{
    bool is_emitted = job->purpose == PST_FOR_EMITTING;
    const pst_test_load *last = NULL;
    const char *unchecking = publication->may_alter ? pst_unchecking_sql(publication->place) : NULL;
    if (publication->has_work_tables && !pst_place_is(publication->place, PST_VENDOR_SQLITE))
        return;
    PST_EACH (table, publication->tables) {
        PST_EACH (load, job->loads) {
            if ((*load)->table != *table)
                continue;
            if (is_emitted && unchecking)
                add_script(job, *load, "Pre SQL", &(pst_text_list){&unchecking, 1, 0});
            if (is_emitted && !last)
                add_script(job, *load, "Pre SQL", &publication->opening.statements);
            if (last)
                pst_build_order(&job->builder, job->workflow, last->session->name, (*load)->session->name);
            last = *load;
        }
    }
    if (is_emitted && last)
        add_script(job, last, "Post SQL", &publication->closing.statements);
}

pst_status pst_build_test_job(pst_test_job *job, pst_error *error)
{
    static const char *const endings[] = {
        [PST_FOR_LOADING] = "", [PST_FOR_EMITTING] = "", [PST_FOR_STAGING] = "_files", [PST_FOR_SAMPLES] = "_samples"};
    pst_test_plan *plan = job->plan;
    const char *name = pst_arena_format(plan->arena, "plan_%s%s", plan->file->name, endings[job->purpose]);
    job->builder = pst_build_folder(plan->repository, name, plan->file->path);
    job->workflow = pst_build_workflow(&job->builder, name);
    PST_EACH (table, plan->tables) {
        if (has_load(job, *table))
            PST_TRY(add_table(job, *table, error));
    }
    for (size_t i = 0; job->publications && i < job->publications->count; i++)
        arrange(job, job->publications->items[i]);
    return PST_OK;
}
