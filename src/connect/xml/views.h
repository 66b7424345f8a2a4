/* views.h - how the groups and columns of an XML definition lie in a document.
 *
 * The elements that the views mention form one tree. A view has a row for each occurrence of its element. Everything
 * lives in the arena. Whoever binds the views sets each column's type and use; after that they are read-only.
 */
#pragma once

#include "engine/connector.h"

#include <stdatomic.h>

#define PST_XML_INSTANCE_NAMESPACE "http://www.w3.org/2001/XMLSchema-instance"

typedef struct pst_xml_element pst_xml_element;
typedef struct pst_xml_view pst_xml_view;
typedef struct pst_xml_column pst_xml_column;
typedef PST_LIST(pst_xml_column *) pst_xml_columns;

typedef struct {
    const char *written; /* with its prefix */
    const char *local;
    const char *space; /* the namespace; NULL matches any */
} pst_xml_name;

struct pst_xml_element {
    pst_xml_name name;
    size_t index;
    pst_xml_element *parent;
    PST_LIST(pst_xml_element *) children;
    PST_LIST(pst_xml_view *) views;
    pst_xml_columns held;     /* those that are its text or its attributes */
    pst_xml_columns anchored; /* those that have a value for each of its occurrences */
};

typedef enum {
    PST_XML_VALUE,
    PST_XML_GENERATED_KEY,
    PST_XML_GENERATED_FOREIGN_KEY,
    PST_XML_FILE_NAME,
    PST_XML_UNPLACED, /* it has no place in a document */
} pst_xml_role;

/* A pivoted column takes only this occurrence of the element, from 1. */
typedef struct {
    const pst_xml_element *element;
    size_t position;
} pst_xml_pivot;

struct pst_xml_column {
    const pst_field *field;
    size_t index;
    size_t place; /* in its view */
    pst_xml_view *view;
    pst_xml_role role;
    pst_xml_column *referenced; /* of a foreign key */
    const char *schema_type;    /* without a prefix, such as dateTime */

    pst_xml_element *element; /* these four are for a value */
    pst_xml_name attribute;   /* written is NULL for the element's text */
    pst_xml_element *anchor;
    PST_LIST(pst_xml_pivot) pivots;

    pst_type type;
    bool is_used;
};

struct pst_xml_view {
    const char *name;
    size_t index;
    pst_xml_element *element;
    pst_xml_columns columns;
    pst_xml_column *key; /* the primary one, or NULL */

    bool is_used;
    /* For reading, where the generated key is needed: a key is *first_key and the number of those before it. */
    const int64_t *first_key;
    atomic_uint_fast64_t *key_count;
};

typedef struct {
    pst_xml_element *root;
    PST_LIST(pst_xml_element *) elements;
    PST_LIST(pst_xml_view *) views;
    pst_xml_columns columns; /* one for each field, in order */
    pst_settings namespaces; /* by prefix */
    const pst_settings *documents;
} pst_xml_views;

/* For a field's referenced_field: the key of the nearest view around its own. */
#define PST_XML_NEAREST_KEY ".."

/* documents are the definition's TABLE, ADAPTER and SCHEMA. A field of no view's group gets a column without a view. */
PST_MUST_USE pst_status pst_xml_views_make(const pst_settings *documents, const pst_fields *fields, pst_arena *arena,
                                           pst_xml_views **views, pst_error *error);
