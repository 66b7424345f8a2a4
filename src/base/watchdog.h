/* watchdog.h - a small shell that puts something right if this process is killed.
 *
 * It waits on a pipe that only this process holds open, and runs its script when that closes. It leads a process group
 * of its own, so a signal to this process's group does not reach it. A zeroed watchdog may be dismissed.
 */
#pragma once

#include "base/file.h"

#include <sys/types.h>

typedef struct {
    pid_t process;
    pst_file leash;
} pst_watchdog;

/* The script finds the arguments as $1, $2 and $3. */
typedef struct {
    const char *script;
    const char *arguments[3];
    const pst_file *held; /* may be NULL; it stays open, and so locked, until the script has ended */
} pst_watchdog_orders;

PST_MUST_USE pst_status pst_watchdog_start(pst_watchdog *watchdog, pst_watchdog_orders orders, pst_error *error);
/* Ends it without its script having run. */
void pst_watchdog_dismiss(pst_watchdog *watchdog);
