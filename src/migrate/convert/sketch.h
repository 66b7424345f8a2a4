/* sketch.h - a portrait in the making. Private to the files that draw one. */
#pragma once

#include "session/settings.h"

typedef struct {
    const pst_repository *repository;
    pst_arena *arena;
    pst_text_list lines;
} pst_sketch;

void pst_sketch_line(pst_sketch *sketch, const char *format, ...) PST_PRINTF(2, 3);
void pst_sketch_variables(pst_sketch *sketch, const char *place, const pst_variables *variables);
/* Those with a value, the last of each name. */
void pst_sketch_pairs(pst_sketch *sketch, const char *place, const pst_settings *pairs);

void pst_sketch_definition(pst_sketch *sketch, const char *place, const pst_definition *definition);
void pst_sketch_transformation(pst_sketch *sketch, const char *place, const pst_transformation *transformation);
void pst_sketch_mapping(pst_sketch *sketch, const pst_mapping *mapping);
