/* loading.h - the exports and jobs that a command's paths lead to. Messages live in the arguments' arena. */
#pragma once

#include "cli/arguments.h"

/* Loads all that it can, and adds a message for each path or file that it cannot. */
void pst_arguments_load(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems);
/* The same, and prints those messages. False when nothing could be loaded. */
bool pst_arguments_load_some(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems);
