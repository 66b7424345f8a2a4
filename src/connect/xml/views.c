#include "connect/xml/views.h"

#include "connect/xml/paths.h"
#include "connect/xml/schema.h"

#include <stdlib.h>

typedef struct {
    pst_xml_views *views;
    pst_xml_reader reader;
    pst_arena *arena;
} builder;

/* Whether outer lies around inner, and is not inner itself. */
static bool encloses(const pst_xml_element *outer, const pst_xml_element *inner)
{
    for (inner = inner->parent; inner; inner = inner->parent) {
        if (inner == outer)
            return true;
    }
    return false;
}

static pst_status read_namespaces(builder *self, pst_error *error)
{
    const char *text = pst_settings_find(self->views->documents, "ADAPTER");
    xmlNode *top = NULL;
    if (!text)
        return PST_OK;
    PST_TRY(pst_xml_load_part("ADAPTER", text, self->arena, &top, error));
    PST_EACH_CHILD (node, top) {
        const char *space = pst_xml_text(&self->reader, node, "NAMESPACE");
        if (pst_xml_is(node, "NAMESPACEINFO") && *space)
            pst_settings_put(&self->views->namespaces, pst_xml_text(&self->reader, node, "PREFIX"), space, self->arena);
    }
    return PST_OK;
}

static pst_status check_options(builder *self, const xmlNode *node, pst_error *error)
{
    for (char *rest = pst_arena_text(self->arena, pst_xml_text(&self->reader, node, "OPTIONS")); rest;) {
        const char *option = strsep(&rest, "|");
        /* Every foreign key is filled in any case. */
        if (*option && strcmp(option, "FillAllFKs") != 0)
            return pst_fail(error, PST_UNSUPPORTED, "the option %s is not supported", option);
    }
    return PST_OK;
}

static pst_status read_view_part(builder *self, xmlNode *node, pst_xml_view *view, pst_error *error)
{
    const char *relationship = pst_xml_text(&self->reader, node, "RELATIONSHIP");
    if (pst_xml_is(node, "COLUMN") && !xmlFirstElementChild(node) && pst_same_name(relationship, "hierarchy"))
        return PST_OK;
    if (!pst_xml_is(node, "GROUPSAT"))
        return pst_fail(error, PST_UNSUPPORTED, "its <%s>%s%s is not supported", (const char *)node->name,
                        *relationship ? " with the relationship " : "", relationship);
    const char *path = node->children && node->children->content ? (const char *)node->children->content : "";
    pst_xml_column place = {0};
    PST_TRY(pst_xml_follow_path(self->views, NULL, path, self->arena, &place, error));
    if (place.attribute.written || place.pivots.count > 0)
        return pst_fail(error, PST_UNSUPPORTED, "the row '%s' is not supported: it must be an element", path);
    view->element = place.element;
    return PST_OK;
}

static pst_status read_view(builder *self, xmlNode *node, pst_xml_view *view, pst_error *error)
{
    PST_TRY(check_options(self, node, error));
    PST_EACH_CHILD (part, node)
        PST_TRY(read_view_part(self, part, view, error));
    if (!view->element)
        return pst_fail(error, PST_INVALID, "it has no row element");
    *PST_APPEND(self->arena, view->element->views) = view;
    return PST_OK;
}

static pst_status read_views(builder *self, pst_error *error)
{
    const char *text = pst_settings_find(self->views->documents, "TABLE");
    xmlNode *top = NULL;
    if (!text)
        return pst_fail(error, PST_UNSUPPORTED, "the export has no description of its XML views that Penstock knows");
    PST_TRY(pst_xml_load_part("TABLE", text, self->arena, &top, error));
    PST_EACH_CHILD (node, top) {
        if (!pst_xml_is(node, "GROUP"))
            return pst_fail(error, PST_UNSUPPORTED, "<%s> among its views is not supported", (const char *)node->name);
        pst_xml_view *view = PST_NEW(self->arena, pst_xml_view);
        *view =
            (pst_xml_view){.name = pst_xml_text(&self->reader, node, "GROUPNAME"), .index = self->views->views.count};
        /* It would take the columns that belong to no view. */
        if (!*view->name)
            return pst_fail(error, PST_INVALID, "one of its XML views has no name");
        *PST_APPEND(self->arena, self->views->views) = view;
        PST_TRY(pst_in_context(read_view(self, node, view, error), error, "view %s", view->name));
    }
    return self->views->root ? PST_OK : pst_fail(error, PST_INVALID, "it has no XML view");
}

static void anchor_column(builder *self, pst_xml_column *column)
{
    column->anchor = column->view->element;
    while (column->anchor != column->element && !encloses(column->anchor, column->element))
        column->anchor = column->anchor->parent;
    /* A position is counted within the element above it. */
    PST_EACH (pivot, column->pivots) {
        if (pivot->element->parent && encloses(pivot->element->parent, column->anchor))
            column->anchor = pivot->element->parent;
    }
    *PST_APPEND(self->arena, column->anchor->anchored) = column;
    *PST_APPEND(self->arena, column->element->held) = column;
}

static pst_status place_value(builder *self, pst_xml_column *column, const char *path, pst_error *error)
{
    column->role = PST_XML_VALUE;
    PST_TRY(pst_xml_follow_path(self->views, column->view->element, path, self->arena, column, error));
    const char *pivot = pst_settings_find(&column->field->settings, "PivotNumber");
    size_t position = pivot ? strtoul(pivot, NULL, 10) : 0;
    if (position > 0 && column->pivots.count == 0)
        *PST_APPEND(self->arena, column->pivots) = (pst_xml_pivot){column->element, position};
    anchor_column(self, column);
    return PST_OK;
}

/* From "simpleType(xsd:date)", or from the bare name. */
static const char *schema_type_of(const pst_field *field, pst_arena *arena)
{
    const char *text = pst_settings_find(&field->settings, "XSDDatatype");
    text = text ? text : field->datatype;
    const char *start = text + strlen(text);
    while (start > text && start[-1] != ':' && start[-1] != '(')
        start--;
    return pst_arena_text_of_length(arena, start, strcspn(start, ")"));
}

static pst_status add_column(builder *self, const pst_field *field, pst_error *error)
{
    pst_xml_column *column = PST_NEW(self->arena, pst_xml_column);
    *column = (pst_xml_column){.field = field, .index = self->views->columns.count, .role = PST_XML_UNPLACED};
    column->schema_type = schema_type_of(field, self->arena);
    *PST_APPEND(self->arena, self->views->columns) = column;
    PST_EACH (view, self->views->views) {
        if (pst_same_name((*view)->name, field->group))
            column->view = *view;
    }
    if (!column->view)
        return PST_OK;
    column->place = column->view->columns.count;
    *PST_APPEND(self->arena, column->view->columns) = column;
    if (field->is_primary_key && column->view->key)
        return pst_fail(error, PST_UNSUPPORTED, "a view with several primary keys is not supported");
    if (field->is_primary_key)
        column->view->key = column;
    const char *path = pst_settings_find(&field->settings, "XML Mapping");
    if (path && *path)
        return place_value(self, column, path, error);
    if (field->is_primary_key && !*field->referenced_field)
        column->role = PST_XML_GENERATED_KEY;
    else if (field->is_file_name || (!*field->referenced_field && strcasestr(field->name, "FileName")))
        column->role = PST_XML_FILE_NAME;
    return PST_OK;
}

/* The key of that name in a view above, or else the only one that can be meant: that of the nearest. */
static pst_xml_column *find_referenced(const pst_xml_column *column)
{
    pst_xml_column *nearest = NULL;
    for (const pst_xml_element *element = column->view->element; element; element = element->parent) {
        PST_EACH (view, element->views) {
            pst_xml_column *key = *view == column->view ? NULL : (*view)->key;
            if (key && pst_same_name(key->field->name, column->field->referenced_field))
                return key;
            nearest = nearest ? nearest : key;
        }
    }
    return strcmp(column->field->referenced_field, PST_XML_NEAREST_KEY) == 0 ? nearest : NULL;
}

static pst_status link_foreign_key(builder *self, pst_xml_column *column, pst_error *error)
{
    pst_xml_column *key = find_referenced(column);
    if (!key || (key->role != PST_XML_VALUE && key->role != PST_XML_GENERATED_KEY))
        return pst_fail(error, PST_UNSUPPORTED, "a foreign key is supported only to the key of a view around its own");
    column->referenced = key;
    if (column->role == PST_XML_VALUE)
        return PST_OK;
    column->role = key->role == PST_XML_VALUE ? PST_XML_VALUE : PST_XML_GENERATED_FOREIGN_KEY;
    if (column->role != PST_XML_VALUE)
        return PST_OK;
    column->element = key->element;
    column->attribute = key->attribute;
    column->pivots = key->pivots;
    anchor_column(self, column);
    return PST_OK;
}

pst_status pst_xml_views_make(const pst_settings *documents, const pst_fields *fields, pst_arena *arena,
                              pst_xml_views **views, pst_error *error)
{
    *views = PST_NEW(arena, pst_xml_views);
    (*views)->documents = documents;
    builder self = {.views = *views, .reader = {.file = "TABLE", .arena = arena, .error = error}, .arena = arena};
    PST_TRY(read_namespaces(&self, error));
    PST_TRY(read_views(&self, error));
    PST_EACH (field, *fields)
        PST_TRY(pst_in_context(add_column(&self, field, error), error, "column %s", field->name));
    PST_EACH (column, (*views)->columns) {
        if ((*column)->view && *(*column)->field->referenced_field)
            PST_TRY(
                pst_in_context(link_foreign_key(&self, *column, error), error, "column %s", (*column)->field->name));
    }
    return PST_OK;
}
