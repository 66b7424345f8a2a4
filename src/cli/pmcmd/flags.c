/* pmcmd's flags, in PowerCenter's long and short spellings. */
#include "cli/pmcmd/pmcmd.h"

#include <stdlib.h>

typedef struct {
    const char *names[2];
    const char **text;
    bool *presence;
    bool when_present;
} flag;

typedef struct {
    const char *run_id;
    const char *ignored_text;
    bool ignored_presence;
} other_values;

static bool find_flag(const char *name, pst_pmcmd_call *call, other_values *other, flag *found)
{
    pst_arguments *arguments = &call->arguments;
    const flag flags[] = {
        {{"service", "sv"}, .text = &arguments->service_name},
        {{"folder", "f"}, .text = &arguments->request.folder},
        {{"workflow", "w"}, .text = &arguments->request.workflow},
        {{"paramfile", "paramfile"}, .text = &call->server_parameter_file},
        {{"localparamfile", "lpf"}, .text = &arguments->options.parameter_file},
        {{"runinsname", "rin"}, .text = &arguments->run.instance},
        {{"wfrunid", "wfrunid"}, .text = &other->run_id},
        {{"startfrom", "startfrom"}, .text = &arguments->run.task},
        {{"password", "p"}, .text = (const char **)&call->password},
        {{"domain", "d"}, .text = &other->ignored_text},
        {{"user", "u"}, .text = &other->ignored_text},
        {{"uservar", "uv"}, .text = &other->ignored_text},
        {{"passwordvar", "pv"}, .text = &other->ignored_text},
        {{"usersecuritydomain", "usd"}, .text = &other->ignored_text},
        {{"usersecuritydomainvar", "usdv"}, .text = &other->ignored_text},
        {{"timeout", "t"}, .text = &other->ignored_text},
        {{"osprofile", "o"}, .text = &other->ignored_text},
        {{"wait", "wait"}, .presence = &call->waits, .when_present = true},
        {{"nowait", "nowait"}, .presence = &call->waits},
        {{"recover", "recovery"}, .presence = &arguments->run.recovers, .when_present = true},
        {{"norecovery", "norecovery"}, .presence = &other->ignored_presence},
        {{"help", "-help"}, .presence = &arguments->wants_help, .when_present = true},
    };
    for (size_t i = 0; i < PST_COUNT_OF(flags); i++) {
        *found = flags[i];
        if (pst_is_one_of(name, found->names, PST_COUNT_OF(found->names)))
            return true;
    }
    return false;
}

/* A misplaced argument may be a password, so a message gives its place and not its text. */
pst_status pst_pmcmd_read_flags(char **texts, pst_pmcmd_call *call, pst_error *error)
{
    other_values other = {0};
    pst_status status = PST_OK;
    for (char **next = texts; *next; next++) {
        flag found;
        long place = next - texts + 2;
        if (**next != '-') {
            if (call->name && status == PST_OK)
                status = pst_fail(error, PST_INVALID, "Argument %ld is a second name; the command takes one.", place);
            call->name = *next;
        } else if (!find_flag(*next + 1, call, &other, &found)) {
            status = pst_fail(error, PST_INVALID, "Argument %ld is an unknown option.", place);
        } else if (found.presence) {
            *found.presence = found.when_present;
        } else if (!next[1]) {
            status = pst_fail(error, PST_INVALID, "The option -%s needs a value.", found.names[0]);
        } else {
            next++;
            *found.text = **next ? *next : NULL;
        }
    }
    char *end = NULL;
    call->arguments.run.run_id = other.run_id ? strtoll(other.run_id, &end, 10) : 0;
    if (other.run_id && (*end || call->arguments.run.run_id < 1))
        return pst_fail(error, PST_INVALID, "The option -wfrunid needs the number of a run.");
    return status;
}
