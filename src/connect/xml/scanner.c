#include "connect/xml/scanner.h"

#include "base/memory.h"
#include "connect/xml/schema.h"
#include "connect/xml/values.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>

enum {
    LARGEST_FEED = 1 << 20,
    /* The parts of an attribute, as the parser lists them. */
    ATTRIBUTE_NAME = 0,
    ATTRIBUTE_SPACE = 2,
    ATTRIBUTE_START = 3,
    ATTRIBUTE_END = 4,
    ATTRIBUTE_PARTS = 5,
};

typedef struct pst_xml_scan {
    pst_xml_scanner *scanner;
    const char *name;
    xmlParserCtxt *parser;
    size_t depth;
    bool has_root;
    bool is_fed;
    bool is_ending;
    bool has_failed;
    pst_error fault;

    xmlSchemaValidCtxt *validation; /* NULL when the document is not validated */
    xmlSchemaSAXPlugPtr plug;
    xmlSAXHandler *validator;
    void *validator_self;
} scan;

/* The text of an entity has a parser of its own, with the same private data. */
static scan *scan_of(void *parser)
{
    return ((xmlParserCtxt *)parser)->_private;
}

static void fail(scan *self, const char *kind, const char *cause)
{
    if (self->has_failed)
        return;
    self->has_failed = true;
    if (self->scanner->reading->rules->is_confidential)
        cause = PST_WITHHELD;
    long offset = xmlByteConsumed(self->parser);
    int line = self->parser->inputTab[0]->line;
    int length = (int)strcspn(cause, "\n");
    if (offset >= 0)
        pst_error_set(&self->fault, "%s, line %d, offset %ld: %s: %.*s", self->name, line, offset, kind, length, cause);
    else
        pst_error_set(&self->fault, "%s, line %d, column %d: %s: %.*s", self->name, line,
                      self->parser->inputTab[0]->col, kind, length, cause);
}

static void note_fault(void *parser, const xmlError *fault)
{
    scan *self = scan_of(parser);
    bool is_cut_short = fault->code == XML_ERR_DOCUMENT_END && self->is_ending && (self->depth > 0 || !self->has_root);
    const char *cause =
        is_cut_short || !fault->message ? "the document ends before its root element does" : fault->message;
    if (fault->level >= XML_ERR_ERROR || fault->code == XML_WAR_UNDECLARED_ENTITY)
        fail(self, "malformed XML", cause);
}

static void note_invalidity(void *self, const xmlError *fault)
{
    if (fault->level >= XML_ERR_ERROR)
        fail(self, "it does not follow the definition's schema", fault->message ? fault->message : "");
}

static void ignore_message(void *self, const char *format, ...)
{
    (void)self;
    (void)format;
}

static bool names_schema(const xmlChar **attributes, int count)
{
    for (; count > 0; count--, attributes += ATTRIBUTE_PARTS) {
        if (xmlStrEqual(attributes[ATTRIBUTE_SPACE], (const xmlChar *)PST_XML_INSTANCE_NAMESPACE) &&
            strcasestr((const char *)attributes[ATTRIBUTE_NAME], "schemaLocation"))
            return true;
    }
    return false;
}

static void start_validation(scan *self, const xmlChar **attributes, int count)
{
    const pst_xml_reading *reading = self->scanner->reading;
    if (!reading->validates_all && !names_schema(attributes, count))
        return;
    self->scanner->has_skipped_validation = reading->lack_of_schema != NULL;
    if (!reading->schema)
        return;
    self->validation = xmlSchemaNewValidCtxt(reading->schema);
    if (self->validation) {
        xmlSchemaSetValidStructuredErrors(self->validation, (xmlStructuredErrorFunc)note_invalidity, self);
        self->plug = xmlSchemaSAXPlug(self->validation, &self->validator, &self->validator_self);
    }
    if (!self->plug)
        pst_out_of_memory();
}

static void begin_element(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *space,
                          int space_count, const xmlChar **spaces, int attribute_count, int default_count,
                          const xmlChar **attributes)
{
    scan *self = scan_of(parser);
    pst_shredder *shredder = self->scanner->shredder;
    if (self->has_failed)
        return;
    if (!pst_shredder_begin_element(shredder, (const char *)name, (const char *)space,
                                    (uint64_t)self->parser->inputTab[0]->line)) {
        pst_xml_name root = self->scanner->reading->views->root->name;
        pst_error cause;
        pst_error_set(&cause, "its root is <%s>%s%s, not <%s>%s%s", (const char *)name, space ? " of " : "",
                      space ? (const char *)space : "", root.local, root.space ? " of " : "",
                      root.space ? root.space : "");
        fail(self, "it is another kind of document", cause.message);
        return;
    }
    if (!self->has_root)
        start_validation(self, attributes, attribute_count);
    self->has_root = true;
    self->depth++;
    if (self->plug)
        self->validator->startElementNs(self->validator_self, name, prefix, space, space_count, spaces, attribute_count,
                                        default_count, attributes);
    for (; attribute_count > 0; attribute_count--, attributes += ATTRIBUTE_PARTS) {
        pst_string value = {(const char *)attributes[ATTRIBUTE_START],
                            (size_t)(attributes[ATTRIBUTE_END] - attributes[ATTRIBUTE_START])};
        pst_shredder_add_attribute(shredder, (const char *)attributes[ATTRIBUTE_NAME],
                                   (const char *)attributes[ATTRIBUTE_SPACE], value);
    }
}

static void end_element(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *space)
{
    scan *self = scan_of(parser);
    if (self->has_failed)
        return;
    self->depth--;
    if (self->plug)
        self->validator->endElementNs(self->validator_self, name, prefix, space);
    pst_shredder_end_element(self->scanner->shredder);
}

static void add_text(void *parser, const xmlChar *text, int length)
{
    scan *self = scan_of(parser);
    if (self->has_failed)
        return;
    if (self->plug)
        self->validator->characters(self->validator_self, text, length);
    pst_shredder_add_text(self->scanner->shredder, (pst_string){(const char *)text, (size_t)length});
}

/* An external entity stays unknown, so that nothing can load it and a use of it is a fault. */
static void declare_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_id,
                           const xmlChar *system_id, xmlChar *content)
{
    if (type == XML_INTERNAL_GENERAL_ENTITY || type == XML_INTERNAL_PARAMETER_ENTITY)
        xmlSAX2EntityDecl(parser, name, type, public_id, system_id, content);
}

static void end_scan(pst_xml_scanner *scanner)
{
    scan *self = scanner->scan;
    if (!self)
        return;
    if (self->plug)
        xmlSchemaSAXUnplug(self->plug);
    xmlSchemaFreeValidCtxt(self->validation);
    xmlFreeDoc(self->parser->myDoc);
    xmlFreeParserCtxt(self->parser);
    pst_free(self);
    scanner->scan = NULL;
}

void pst_xml_scanner_begin(pst_xml_scanner *scanner, const char *name, bool is_decoded)
{
    /* The casts are for versions of libxml2 in which an error is not const. */
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startDocument = xmlSAX2StartDocument,
        .internalSubset = xmlSAX2InternalSubset,
        .entityDecl = declare_entity,
        .getEntity = xmlSAX2GetEntity,
        .getParameterEntity = xmlSAX2GetParameterEntity,
        .startElementNs = begin_element,
        .endElementNs = end_element,
        .characters = add_text,
        .ignorableWhitespace = add_text,
        .cdataBlock = add_text,
        .serror = (xmlStructuredErrorFunc)note_fault,
    };
    end_scan(scanner);
    if (!scanner->shredder)
        scanner->shredder = pst_shredder_new(scanner->reading);
    pst_shredder_begin_document(scanner->shredder, name);
    scan *self = pst_allocate_zeroed(1, sizeof *self);
    self->scanner = scanner;
    self->name = name;
    self->parser = xmlCreatePushParserCtxt(&handler, NULL, NULL, 0, NULL);
    if (!self->parser)
        pst_out_of_memory();
    self->parser->_private = self;
    xmlCtxtUseOptions(self->parser, XML_PARSE_NONET | XML_PARSE_NOENT | (is_decoded ? XML_PARSE_IGNORE_ENC : 0));
    scanner->scan = self;
}

pst_status pst_xml_scanner_feed(pst_xml_scanner *scanner, pst_string bytes, bool is_last, pst_error *error)
{
    scan *self = scanner->scan;
    /* Faults of decoding go to this handler, which each thread has for itself, and then fail the call. */
    xmlSetGenericErrorFunc(NULL, ignore_message);
    int result = 0;
    for (size_t fed = 0; fed < bytes.length && !self->has_failed && !result; fed += LARGEST_FEED) {
        size_t size = bytes.length - fed < LARGEST_FEED ? bytes.length - fed : LARGEST_FEED;
        result = xmlParseChunk(self->parser, bytes.bytes + fed, (int)size, false);
        self->is_fed = true;
    }
    self->is_ending = is_last;
    if (is_last && !self->is_fed)
        fail(self, "malformed XML", "it is empty");
    if (is_last && !self->has_failed && !result)
        result = xmlParseChunk(self->parser, NULL, 0, true);
    if (result || (is_last && (self->depth > 0 || !self->has_root)))
        fail(self, "malformed XML", "what follows is not in the encoding that the document declares");
    pst_status status = self->has_failed ? pst_fail(error, PST_FAILED, "%s", self->fault.message) : PST_OK;
    if (is_last || status != PST_OK)
        end_scan(scanner);
    return status;
}

void pst_xml_scanner_warn(const pst_xml_scanner *scanner, const char *instance, pst_run *run)
{
    if (scanner->shredder)
        pst_shredder_warn(scanner->shredder, instance, run);
    if (scanner->has_skipped_validation)
        pst_run_warn(run, "%s: a document names a schema, but was not validated: %s", instance,
                     scanner->reading->lack_of_schema);
}

void pst_xml_scanner_close(pst_xml_scanner *scanner)
{
    end_scan(scanner);
    pst_shredder_free(scanner->shredder);
    scanner->shredder = NULL;
}

pst_status pst_xml_reading_bind(pst_xml_reading *reading, const pst_properties *content,
                                const pst_properties *validation, pst_arena *arena, pst_error *error)
{
    PST_TRY(pst_xml_check_columns(reading->views, error));
    reading->treats_empty_as_null = pst_property_flag(content, "Treat empty content as NULL");
    if (pst_property_is(validation, "Validate XML Source", "Do not validate"))
        return PST_OK;
    reading->validates_all = pst_property_is(validation, "Validate XML Source", "Always validate");
    xmlSchema *schema = NULL;
    pst_status status = pst_xml_compile_schema(reading->views, arena, &schema, error);
    reading->schema = schema;
    if (status != PST_OK)
        reading->lack_of_schema = pst_arena_text(arena, error->message);
    return reading->validates_all ? pst_in_context(status, error, "Validate XML Source") : PST_OK;
}
