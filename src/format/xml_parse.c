/* From bytes to nodes: a whole document as libxml2 builds it, or an export one object at a time. */
#include "base/memory.h"
#include "format/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/xmlschemastypes.h>
#include <limits.h>
#include <pthread.h>
#include <unicode/ucnv.h>

/* ICU's table, unlike iconv's, takes the five bytes that Windows-1252 leaves undefined, as Windows does. */
static int decode_windows_1252(unsigned char *out, int *out_size, const unsigned char *in, int *in_size)
{
    const int most_bytes = 3;
    if (*in_size > *out_size / most_bytes)
        *in_size = *out_size / most_bytes;
    unsigned char all_bits = 0;
    for (int i = 0; in && i < *in_size; i++)
        all_bits |= in[i];
    if (in && all_bits < 0x80) {
        memcpy(out, in, (size_t)*in_size);
        return *out_size = *in_size;
    }
    UErrorCode status = U_ZERO_ERROR;
    *out_size =
        in ? ucnv_convert("UTF-8", "windows-1252", (char *)out, *out_size, (const char *)in, *in_size, &status) : 0;
    return U_SUCCESS(status) ? *out_size : -2;
}

static void ignore_message(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

static void set_up_library(void)
{
    xmlInitParser();
    /* Left to the first schema, it would run on two threads at once. */
    xmlSchemaInitTypes();
    xmlNewCharEncodingHandler("WINDOWS-1252", decode_windows_1252, NULL);
    /* PowerCenter on Windows declares ISO-8859-1 and writes Windows-1252. */
    xmlAddEncodingAlias("WINDOWS-1252", "ISO-8859-1");
}

typedef struct {
    const char *file;
    pst_error *error;
    bool has_failed;

    const pst_xml_visitor *visitor;
    pst_arena arena;
    pst_arena_mark object_start;
    xmlNode *open; /* the innermost element */
    int depth;
} parsing;

static parsing *parsing_of(void *context)
{
    return ((xmlParserCtxt *)context)->_private;
}

/* Later errors only follow from the first. */
static void keep_first_error(void *context, const xmlError *cause)
{
    parsing *self = parsing_of(context);
    if (self->has_failed || cause->level < XML_ERR_ERROR || !cause->message)
        return;
    self->has_failed = true;
    pst_error_set(self->error, "%s:%d: malformed XML: %.*s", self->file, cause->line,
                  (int)strcspn(cause->message, "\n"), cause->message);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libxml2 fixes the signature. */
static void refuse_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                          const xmlChar *system_id, xmlChar *content)
{
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    parsing *self = parsing_of(context);
    if (!self->has_failed)
        pst_error_set(self->error, "%s: it declares XML entities, which no export does", self->file);
    self->has_failed = true;
    xmlStopParser(context);
}

/* libxml2 gives five pointers for an attribute: name, prefix, namespace, and the two ends of the value. */
static xmlAttr *new_attribute(const xmlChar **parts, pst_arena *arena)
{
    struct {
        xmlAttr attribute;
        xmlNode text;
    } *made = pst_arena_take_zeroed(arena, sizeof *made);
    made->attribute.name = parts[0];
    made->attribute.children = &made->text;
    if (parts[4] > parts[3])
        made->text.content =
            (xmlChar *)pst_arena_text_of_length(arena, (const char *)parts[3], (size_t)(parts[4] - parts[3]));
    return &made->attribute;
}

/* The nodes lie in the arena, because libxml2's own allocations take longer than its parsing. psvi holds the line. */
static void start_element(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space,
                          int space_count, const xmlChar **spaces, int count, int default_count, const xmlChar **parts)
{
    (void)prefix, (void)space, (void)space_count, (void)spaces, (void)default_count;
    parsing *self = parsing_of(context);
    if (self->depth == self->visitor->object_depth)
        self->object_start = pst_arena_position(&self->arena);
    xmlNode *parent = self->open;
    xmlNode *node = PST_NEW(&self->arena, xmlNode);
    node->type = XML_ELEMENT_NODE;
    node->name = name;
    node->parent = parent;
    node->psvi = (void *)(intptr_t)xmlSAX2GetLineNumber(context); /* NOLINT(performance-no-int-to-ptr) */
    xmlAttr **end = &node->properties;
    for (ptrdiff_t i = 0; i < count; i++) {
        *end = new_attribute(parts + 5 * i, &self->arena);
        end = &(*end)->next;
    }
    if (self->depth > self->visitor->object_depth) {
        *(parent->last ? &parent->last->next : &parent->children) = node;
        parent->last = node;
    } else if (self->depth < self->visitor->object_depth) {
        self->visitor->enter(self->visitor->self, node, self->depth);
    }
    self->open = node;
    self->depth++;
}

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space)
{
    (void)name, (void)prefix, (void)space;
    parsing *self = parsing_of(context);
    xmlNode *node = self->open;
    self->open = node->parent;
    if (--self->depth != self->visitor->object_depth)
        return;
    self->visitor->take(self->visitor->self, node);
    pst_arena_rewind(&self->arena, self->object_start);
}

static pst_status parse(parsing *self, pst_string content, xmlDoc **document)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_library);
    xmlSetGenericErrorFunc(NULL, ignore_message);

    *document = NULL;
    if (content.length == 0)
        return pst_fail(self->error, PST_INVALID, "%s: the file is empty", self->file);
    if (content.length > INT_MAX)
        return pst_fail(self->error, PST_INVALID, "%s: an export cannot be larger than 2 GB", self->file);
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (!parser)
        pst_out_of_memory();
    parser->_private = self;
    if (self->visitor)
        *parser->sax = (xmlSAXHandler){
            .initialized = XML_SAX2_MAGIC, .startElementNs = start_element, .endElementNs = end_element};
    parser->sax->entityDecl = refuse_entity;
    /* The cast is for versions of libxml2 in which the error is not const. */
    parser->sax->serror = (xmlStructuredErrorFunc)keep_first_error;
    /* With no entity declared, replacing them concerns only &amp;, which a visitor would otherwise get as it is. */
    int options = XML_PARSE_NONET | XML_PARSE_BIG_LINES | (self->visitor ? XML_PARSE_NOENT : XML_PARSE_COMPACT);
    xmlDoc *parsed = xmlCtxtReadMemory(parser, content.bytes, (int)content.length, NULL, NULL, options);
    bool is_sound = !self->has_failed && parser->wellFormed && (parsed || self->visitor);
    xmlFreeParserCtxt(parser);
    if (is_sound) {
        *document = parsed;
        return PST_OK;
    }
    xmlFreeDoc(parsed);
    return self->has_failed ? PST_INVALID : pst_fail(self->error, PST_INVALID, "%s: malformed XML", self->file);
}

pst_status pst_xml_parse(const char *file, pst_string content, xmlDoc **document, pst_error *error)
{
    return parse(&(parsing){.file = file, .error = error}, content, document);
}

pst_status pst_xml_visit(const char *file, pst_string content, const pst_xml_visitor *visitor, pst_error *error)
{
    parsing self = {.file = file, .error = error, .visitor = visitor};
    xmlDoc *unused;
    pst_status status = parse(&self, content, &unused);
    xmlFreeDoc(unused);
    pst_arena_free(&self.arena);
    return status;
}
