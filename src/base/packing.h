/* packing.h - values as bytes for another process of the same program, and back.
 *
 * What is taken must have been put, in the same order. So check a version and a checksum before taking from a file.
 */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

#include <stdint.h>

/* The bytes that have not been taken yet. It borrows them. */
typedef pst_string pst_packed;

void pst_put_number(pst_buffer *buffer, uint64_t number);
/* Puts their length too. */
void pst_put_bytes(pst_buffer *buffer, const void *bytes, size_t size);
/* Accepts NULL. */
void pst_put_text(pst_buffer *buffer, const char *text);

uint64_t pst_take_number(pst_packed *packed);
/* Strings and texts are views of the packed bytes. */
pst_string pst_take_bytes(pst_packed *packed);
const char *pst_take_text(pst_packed *packed);
/* For bytes that were put from a value of this size. */
void pst_take_into(pst_packed *packed, void *value, size_t size);
/* The same, for an array. */
void *pst_take_copy(pst_packed *packed, pst_arena *arena);

uint64_t pst_checksum(const void *bytes, size_t size);
