/* flags.h - reading flags into the arguments, which borrow their texts. */
#pragma once

#include "cli/arguments.h"

/* The lines of help for the flags that run shares with other commands. */
extern const char pst_flags_help[];

PST_MUST_USE pst_status pst_read_mode(pst_arguments *arguments, const char *text, pst_error *error);
/* *next is the place of the flag, and moves past its value. The list of texts ends in NULL. */
PST_MUST_USE pst_status pst_arguments_read_flag(pst_arguments *arguments, char ***next, pst_error *error);

typedef struct {
    const char *name; /* NULL ends a list */
    const char **value;
} pst_plain_flag;

/* For a command that has flags of its own alone, each with a value. It fills paths and wants_help. */
PST_MUST_USE pst_status pst_read_plain_arguments(int count, char **texts, const pst_plain_flag *flags,
                                                 pst_arguments *arguments, pst_error *error);
