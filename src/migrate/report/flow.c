/* The tasks and the links of a workflow or a worklet. Commands are left out, since they often hold passwords. */
#include "migrate/report/internal.h"

static json_int_t position_of_worklet(pst_reporting *self, const pst_workflow *worklet, size_t parent)
{
    json_int_t position = pst_report_position_of(self, "flows", worklet);
    if (position >= 0)
        return position;
    *PST_APPEND(&self->arena, self->flows) = worklet;
    return pst_report_add_for(self, "flows", worklet,
                              json_pack("{s:o, s:o, s:o, s:I}", "name", pst_json_text(worklet->name), "folder",
                                        pst_json_text(worklet->folder->name), "file",
                                        pst_json_text(worklet->folder->file), "parent", (json_int_t)parent));
}

static json_t *describe_task(pst_reporting *self, size_t position, const pst_task_instance *task)
{
    const pst_workflow *flow = self->flows.items[position];
    json_t *node = json_pack("{s:o, s:o, s:b}", "name", pst_json_text(task->name), "type", pst_json_text(task->type),
                             "isDisabled", !task->is_enabled);
    const pst_session *session;
    const pst_workflow *worklet;
    pst_error ignored;
    if (pst_same_name(task->type, "Session") &&
        pst_require_session(self->repository, flow, task, &session, &ignored) == PST_OK)
        json_object_set_new(node, "session", json_integer(pst_report_position_of(self, "sessions", session)));
    if (pst_same_name(task->type, "Worklet") &&
        pst_require_worklet(self->repository, flow, task, &worklet, &ignored) == PST_OK)
        json_object_set_new(node, "flow", json_integer(position_of_worklet(self, worklet, position)));
    return node;
}

static json_int_t position_of_task(const pst_workflow *flow, const char *name)
{
    PST_EACH (task, flow->instances) {
        if (pst_same_name(task->name, name))
            return task - flow->instances.items;
    }
    return -1;
}

json_t *pst_report_flow(pst_reporting *self, size_t position)
{
    const pst_workflow *flow = self->flows.items[position];
    json_t *nodes = json_array();
    PST_EACH (task, flow->instances)
        json_array_append_new(nodes, describe_task(self, position, task));
    json_t *links = json_array();
    PST_EACH (link, flow->links) {
        json_int_t from = position_of_task(flow, link->from);
        json_int_t to = position_of_task(flow, link->to);
        if (from >= 0 && to >= 0)
            json_array_append_new(links, json_pack("[I, I, o]", from, to, pst_json_text(link->condition)));
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "description", pst_json_text(flow->description), "layout",
                     pst_lay_out(self->layouter, nodes, links), "nodes", nodes, "links", links);
}
