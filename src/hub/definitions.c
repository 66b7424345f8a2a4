/* A topic's tables as the sources and targets with which a custom workflow is built. */
#include "format/job/job.h"
#include "format/job/wiring.h"
#include "hub/internal.h"
#include "model/builder.h"

#include <libxml/tree.h>

static const char *database_type_of(pst_vendor vendor)
{
    if (vendor == PST_VENDOR_ORACLE)
        return "Oracle";
    return vendor == PST_VENDOR_SQL_SERVER ? "Microsoft SQL Server" : "ODBC";
}

/* Designer takes only the datatypes of the definition's database. */
static void state_native_type(pst_field *field, pst_vendor vendor)
{
    static const char *const names[][3] = {
        [PST_SMALLINT] = {"smallint", "number(p,s)", "smallint"}, [PST_INTEGER] = {"integer", "number(p,s)", "int"},
        [PST_BIGINT] = {"bigint", "number(p,s)", "bigint"},       [PST_DOUBLE] = {"double", "number", "float"},
        [PST_DECIMAL] = {"decimal", "number(p,s)", "decimal"},    [PST_DATE] = {"timestamp", "timestamp", "datetime2"},
        [PST_STRING] = {"varchar", "varchar2", "nvarchar"},       [PST_BINARY] = {"varbinary", "blob", "varbinary"},
    };
    size_t style = vendor == PST_VENDOR_ORACLE ? 1 : 2 * (vendor == PST_VENDOR_SQL_SERVER);
    pst_type type = {0};
    pst_type_from_name(field->datatype, 1, 0, true, &type);
    bool is_batch_date = strcmp(field->name, PST_BATCH_DATE_COLUMN) == 0;
    if (is_batch_date && style > 0)
        field->datatype = style == 1 ? "date" : "datetime";
    else if (!pst_same_name(field->datatype, "date"))
        field->datatype = names[type.kind][style];
    field->is_not_null |= field->is_primary_key;
    field->is_primary_key = false;
}

static void add_definition(const pst_builder *builder, const pst_topic_table *table, pst_object_kind kind,
                           pst_vendor vendor)
{
    pst_definition *definition = pst_build_definition(builder, kind, table->name, database_type_of(vendor));
    definition->fields = pst_stored_fields(table, builder->arena);
    definition->database_name = kind == PST_OBJECT_SOURCE ? PST_STAGING_CONNECTION : "";
    int offset = 0;
    PST_EACH (field, definition->fields) {
        state_native_type(field, vendor);
        field->physical_offset = kind == PST_OBJECT_SOURCE ? offset : 0;
        field->physical_length = kind == PST_OBJECT_SOURCE ? pst_implied_length(field) : 0;
        offset = pst_next_offset(field);
    }
}

/* attributes are names and values in turn, up to a NULL. */
static xmlNode *add_element(xmlNode *parent, const char *name, const char *const *attributes)
{
    xmlNode *element = xmlNewChild(parent, NULL, (const xmlChar *)name, NULL);
    for (; *attributes; attributes += 2)
        xmlNewProp(element, (const xmlChar *)attributes[0], (const xmlChar *)attributes[1]);
    return element;
}

#define ATTRIBUTES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void add_object(xmlNode *folder, const pst_object *object, pst_arena *arena)
{
    const pst_definition *definition = object->definition;
    bool is_source = object->identity.kind == PST_OBJECT_SOURCE;
    xmlNode *element = add_element(folder, is_source ? "SOURCE" : "TARGET",
                                   ATTRIBUTES("NAME", definition->name, "DATABASETYPE", definition->database_type,
                                              is_source ? "DBDNAME" : NULL, definition->database_name));
    PST_EACH (field, definition->fields)
        add_element(element, is_source ? "SOURCEFIELD" : "TARGETFIELD",
                    ATTRIBUTES("NAME", field->name, "FIELDNUMBER",
                               pst_arena_format(arena, "%td", field - definition->fields.items + 1), "DATATYPE",
                               field->datatype, "PRECISION", pst_arena_format(arena, "%d", field->precision), "SCALE",
                               pst_arena_format(arena, "%d", field->scale), "NULLABLE",
                               field->is_not_null ? "NOTNULL" : "NULL", "KEYTYPE", "NOT A KEY", "DESCRIPTION",
                               field->description));
}

static const char *export_of(const pst_folder *folder, pst_arena *arena)
{
    xmlDoc *document = xmlNewDoc((const xmlChar *)"1.0");
    xmlCreateIntSubset(document, (const xmlChar *)"POWERMART", NULL, (const xmlChar *)"powrmart.dtd");
    xmlNode *root = xmlNewDocNode(document, NULL, (const xmlChar *)"POWERMART", NULL);
    xmlDocSetRootElement(document, root);
    xmlNode *repository = add_element(root, "REPOSITORY", ATTRIBUTES("NAME", "Hub", "CODEPAGE", "UTF-8"));
    xmlNode *element = add_element(repository, "FOLDER", ATTRIBUTES("NAME", folder->name));
    PST_EACH (object, folder->objects)
        add_object(element, object, arena);
    xmlChar *bytes = NULL;
    int length = 0;
    xmlDocDumpFormatMemoryEnc(document, &bytes, &length, "UTF-8", true);
    const char *text = pst_arena_text(arena, bytes ? (const char *)bytes : "");
    xmlFree(bytes);
    xmlFreeDoc(document);
    return text;
}

pst_status pst_hub_definitions(pst_hub *hub, const pst_topic *topic, bool as_yaml, const char **text, pst_error *error)
{
    pst_vendor vendor = pst_dialect_guess(hub->book.connection.url)->vendor;
    pst_repository repository = {0};
    pst_builder builder = pst_build_folder(&repository, topic->name, hub->plan.path);
    for (pst_object_kind kind = PST_OBJECT_SOURCE; kind <= PST_OBJECT_TARGET; kind++) {
        PST_EACH (table, topic->tables)
            add_definition(&builder, table, kind, vendor);
    }
    pst_status status = PST_OK;
    if (as_yaml)
        status =
            pst_job_file_write(&repository, repository.folders.items, 1, hub->arena, text, &(pst_text_list){0}, error);
    else
        *text = export_of(builder.folder, hub->arena);
    pst_arena_free(&repository.arena);
    return status;
}
