/* An XML Schema as tables. Elements that occur once in a row are its columns, and those that repeat are tables. */
#include "base/file.h"
#include "connect/xml/schema.h"
#include "testdata/files/files.h"
#include "testdata/tables.h"

enum {
    DEEPEST_NESTING = 40
};

typedef struct view view;
struct view {
    const char *path;
    pst_schema_table *shape;
    pst_fields fields;
    view *outer;
    pst_test_table *table;
};

typedef struct {
    pst_xml_reader reader;
    pst_arena *arena;
    xmlNode *schema;
    const char *space; /* the target namespace, or empty */
    PST_LIST(view *) views;
} walk;

/* Where the walk stands. */
typedef struct {
    view *view;
    const char *path; /* from the view's element; empty at it */
    const char *name;
    bool repeats;
    int depth;
} position;

static const char *attribute(walk *self, const xmlNode *node, const char *name)
{
    return pst_xml_text(&self->reader, node, name);
}

static const char *local_part(const char *name)
{
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

static xmlNode *find_global(walk *self, const char *kind, const char *name)
{
    PST_EACH_CHILD (node, self->schema) {
        if (*name && pst_xml_is(node, kind) && strcmp(attribute(self, node, "name"), local_part(name)) == 0)
            return node;
    }
    return NULL;
}

static xmlNode *find_child(xmlNode *parent, const char *kind)
{
    PST_EACH_CHILD (node, parent) {
        if (pst_xml_is(node, kind))
            return node;
    }
    return NULL;
}

static const char *written_name(walk *self, xmlNode *declaration)
{
    const char *form = attribute(self, declaration, "form");
    if (!*form)
        form = attribute(self, self->schema,
                         pst_xml_is(declaration, "element") ? "elementFormDefault" : "attributeFormDefault");
    bool is_qualified = *self->space && (declaration->parent == self->schema || strcmp(form, "qualified") == 0);
    return pst_arena_format(self->arena, "%s%s", is_qualified ? "tns:" : "", attribute(self, declaration, "name"));
}

/* As SQL would call the simple type, which is named or else written inside the node. */
static const char *sql_type(walk *self, xmlNode *node, const char *name, int depth)
{
    static const pst_setting built_in[] = {
        {"decimal", "decimal"},
        {"double", "double"},
        {"float", "double"},
        {"date", "date"},
        {"dateTime", "timestamp"},
        {"boolean", "boolean"},
        {"long", "bigint"},
        {"int", "bigint"},
        {"short", "bigint"},
        {"integer", "bigint"},
        {"positiveInteger", "bigint"},
        {"nonNegativeInteger", "bigint"},
        {"unsignedInt", "bigint"},
    };
    xmlNode *simple = *name ? find_global(self, "simpleType", name) : find_child(node, "simpleType");
    xmlNode *restriction = simple && depth < DEEPEST_NESTING ? find_child(simple, "restriction") : NULL;
    for (size_t i = 0; !simple && i < PST_COUNT_OF(built_in); i++) {
        if (strcmp(local_part(name), built_in[i].name) == 0)
            return built_in[i].value;
    }
    if (!restriction)
        return "text";
    if (find_child(restriction, "enumeration"))
        return "enumeration";
    const char *base = sql_type(self, restriction, attribute(self, restriction, "base"), depth + 1);
    xmlNode *limit =
        find_child(restriction, "maxLength") ? find_child(restriction, "maxLength") : find_child(restriction, "length");
    return limit && strcmp(base, "text") == 0
               ? pst_arena_format(self->arena, "varchar(%s)", attribute(self, limit, "value"))
               : base;
}

static const char *step(const walk *self, const char *path, const char *name)
{
    return *path ? pst_arena_format(self->arena, "%s/%s", path, name) : name;
}

/* A second column of one name is called after its whole path. */
static void add_column(walk *self, view *own, const char *name, const char *path, const char *type)
{
    if (pst_schema_find_column(own->shape, name))
        name = pst_replace_all(pst_replace_all(pst_replace_all(path, "tns:", "", self->arena), "@", "", self->arena),
                               "/", "_", self->arena);
    while (pst_schema_find_column(own->shape, name) || !*name)
        name = pst_arena_format(self->arena, "%s_", name);
    pst_schema_add_column(own->shape, name, type, self->arena);
    pst_field *field = PST_APPEND(self->arena, own->fields);
    pst_settings_put(&field->settings, "XML Mapping", *path ? path : ".", self->arena);
}

static view *add_view(walk *self, const char *name, const char *path, view *outer)
{
    PST_EACH (known, self->views) {
        if (outer && pst_same_name((*known)->shape->name, name))
            name = pst_arena_format(self->arena, "%s_%s", outer->shape->name, name);
    }
    view *added = PST_NEW(self->arena, view);
    *added = (view){path, pst_schema_new_table("", name, self->arena), .outer = outer};
    pst_add_structure(added->shape, outer ? outer->shape : NULL, self->arena);
    *PST_APPEND(self->arena, self->views) = added;
    return added;
}

static bool repeats(walk *self, const xmlNode *node)
{
    const char *most = attribute(self, node, "maxOccurs");
    return *most && strcmp(most, "1") != 0 && strcmp(most, "0") != 0;
}

static void walk_content(walk *self, xmlNode *node, position at);

static void walk_type(walk *self, xmlNode *node, const char *name, position at)
{
    xmlNode *complex = *name ? find_global(self, "complexType", name) : find_child(node, "complexType");
    if (complex)
        walk_content(self, complex, at);
    else
        add_column(self, at.view, at.name, at.path, sql_type(self, node, name, 0));
}

static xmlNode *declaration_of(walk *self, xmlNode *node)
{
    const char *reference = attribute(self, node, "ref");
    xmlNode *declaration = *reference ? find_global(self, (const char *)node->name, reference) : node;
    if (!declaration)
        pst_xml_fault(&self->reader, node, "%s is not declared in this file", reference);
    return declaration;
}

static void walk_element(walk *self, xmlNode *declaration, position at)
{
    at.name = attribute(self, declaration, "name");
    at.path = step(self, at.path, written_name(self, declaration));
    if (at.repeats) {
        at.view = add_view(self, at.name, step(self, at.view->path, at.path), at.view);
        at.path = "";
    }
    at.repeats = false;
    walk_type(self, declaration, attribute(self, declaration, "type"), at);
}

static void walk_part(walk *self, xmlNode *part, position at)
{
    xmlNode *declaration = declaration_of(self, part);
    at.repeats |= repeats(self, part);
    if (!declaration || pst_xml_is(part, "annotation"))
        return;
    if (pst_xml_is(part, "any") || pst_xml_is(part, "anyAttribute")) {
        pst_xml_fault(&self->reader, part, "content that the schema leaves open cannot be masked or copied");
    } else if (pst_xml_is(part, "element")) {
        walk_element(self, declaration, at);
    } else if (pst_xml_is(part, "attribute")) {
        const char *path = step(self, at.path, pst_arena_format(self->arena, "@%s", written_name(self, declaration)));
        add_column(self, at.view, attribute(self, declaration, "name"), path,
                   sql_type(self, declaration, attribute(self, declaration, "type"), 0));
    } else {
        bool has_text = pst_xml_is(part->parent, "simpleContent");
        const char *base = attribute(self, part, "base");
        if (*base && (has_text || (pst_xml_is(part, "extension") && find_global(self, "complexType", base))))
            walk_type(self, part, base, at);
        walk_content(self, declaration, at);
    }
}

static void walk_content(walk *self, xmlNode *node, position at)
{
    if (++at.depth > DEEPEST_NESTING)
        pst_xml_fault(&self->reader, node, "an element that holds itself is not supported");
    if (strcmp(attribute(self, node, "mixed"), "true") == 0)
        pst_xml_fault(&self->reader, node, "mixed content is not supported");
    PST_EACH_CHILD (part, node) {
        if (self->reader.status == PST_OK)
            walk_part(self, part, at);
    }
}

static bool is_referred_to(walk *self, xmlNode *node, const char *name)
{
    bool is_used = pst_xml_is(node, "element") && strcmp(local_part(attribute(self, node, "ref")), name) == 0;
    PST_EACH_CHILD (part, node)
        is_used = is_used || is_referred_to(self, part, name);
    return is_used;
}

static xmlNode *find_root(walk *self, const char *name)
{
    xmlNode *root = find_global(self, "element", name);
    size_t count = 0;
    PST_EACH_CHILD (node, self->schema) {
        if (pst_xml_is(node, "include") || pst_xml_is(node, "import") || pst_xml_is(node, "redefine"))
            pst_xml_fault(&self->reader, node, "a schema in several files is not supported");
        if (*attribute(self, node, "substitutionGroup"))
            pst_xml_fault(&self->reader, node, "substitution groups are not supported");
        if (!*name && pst_xml_is(node, "element") && !is_referred_to(self, self->schema, attribute(self, node, "name")))
            root = ++count == 1 ? node : NULL;
    }
    return root;
}

static const char *escaped(const char *text, pst_arena *arena)
{
    return pst_replace_all(pst_replace_all(pst_replace_all(text, "&", "&amp;", arena), "<", "&lt;", arena), "\"",
                           "&quot;", arena);
}

static void add_tables(walk *self, pst_test_plan *plan, pst_level *level, pst_place *place, const char *text)
{
    pst_buffer groups = {0};
    PST_EACH (item, self->views) {
        view *own = *item;
        own->table = pst_add_file_table(plan, own->outer ? pst_implied_level(plan, level, own->shape->name) : level,
                                        own->shape, &own->fields, place);
        own->table->form = PST_FORM_XML;
        own->table->element = pst_arena_format(self->arena, "X%zu", (size_t)(item - self->views.items) + 1);
        pst_buffer_add_format(&groups, "<GROUP GROUPNAME=\"%s\"><GROUPSAT>%s</GROUPSAT></GROUP>", own->table->element,
                              escaped(own->path, self->arena));
        if (!own->outer)
            continue;
        own->table->outer = own->outer->table;
        own->table->holder = own->outer->table->holder;
        *PST_APPEND(self->arena, own->table->holder->members) = own->table;
    }
    pst_settings *documents = &self->views.items[0]->table->documents;
    pst_settings_put(
        documents, "TABLE",
        pst_arena_format(self->arena, "<METATABLE>%s</METATABLE>", pst_buffer_finish(&groups, self->arena)),
        self->arena);
    pst_settings_put(documents, "ADAPTER",
                     pst_arena_format(self->arena,
                                      "<METASCHEMA><NAMESPACEINFO PREFIX=\"tns\" NAMESPACE=\"%s\"/></METASCHEMA>",
                                      escaped(self->space, self->arena)),
                     self->arena);
    pst_settings_put(documents, "SCHEMA", text, self->arena);
}

/* In UTF-8 and without its declaration, whatever the file's encoding. */
static const char *text_of(xmlNode *schema, pst_arena *arena)
{
    xmlBuffer *buffer = xmlBufferCreate();
    xmlNodeDump(buffer, schema->doc, schema, 0, 0);
    const char *text = pst_arena_text(arena, (const char *)xmlBufferContent(buffer));
    xmlBufferFree(buffer);
    return text;
}

static pst_status walk_schema(walk *self, pst_test_plan *plan, pst_level *level, pst_place *place, pst_error *error)
{
    if (!pst_xml_is(self->schema, "schema"))
        return pst_fail(error, PST_INVALID, "%s is no XML Schema", self->reader.file);
    self->space = attribute(self, self->schema, "targetNamespace");
    xmlNode *root = find_root(self, pst_level_text(level, "root"));
    PST_TRY(self->reader.status);
    if (!root)
        return pst_refuse_setting(plan, level, "xsd", error,
                                  "root must name the one of the schema's global elements that is the document's root");
    view *top = add_view(self, level->name, pst_arena_format(self->arena, "/%s", written_name(self, root)), NULL);
    walk_type(self, root, attribute(self, root, "type"), (position){top, "", attribute(self, root, "name"), false, 0});
    PST_TRY(self->reader.status);
    add_tables(self, plan, level, place, text_of(self->schema, self->arena));
    return PST_OK;
}

pst_status pst_add_document_tables(pst_test_plan *plan, pst_level *level, const char *xsd, pst_place *place,
                                   pst_error *error)
{
    pst_string content;
    xmlDoc *document = NULL;
    if (pst_level_section(level, "columns") || pst_level_section(level, "key") || pst_level_section(level, "unique"))
        return pst_yaml_fail(level->node, error, "the schema gives the columns and keys of %s", level->name);
    PST_TRY(pst_file_load(xsd, plan->arena, &content, error));
    PST_TRY(pst_xml_parse(xsd, content, &document, error));
    walk self = {
        {.file = xsd, .arena = plan->arena, .error = error}, plan->arena, xmlDocGetRootElement(document), .space = ""};
    pst_status status = walk_schema(&self, plan, level, place, error);
    xmlFreeDoc(document);
    return status;
}
