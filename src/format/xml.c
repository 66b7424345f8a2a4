#include "format/xml.h"

#include "format/export_unread.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <xxhash.h>

bool pst_xml_is(const xmlNode *node, const char *element)
{
    return strcmp((const char *)node->name, element) == 0;
}

void pst_xml_fault(pst_xml_reader *reader, const xmlNode *node, const char *format, ...)
{
    if (reader->status != PST_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = pst_arena_format_list(reader->arena, format, arguments);
    va_end(arguments);
    reader->status = pst_fail(reader->error, PST_INVALID, "%s:%ld: %s: %s", reader->file, (long)(intptr_t)node->psvi,
                              (const char *)node->name, cause);
}

/* With no entities, a value is one text node. */
static const char *value_of(const xmlAttr *attribute)
{
    return attribute->children && attribute->children->content ? (const char *)attribute->children->content : "";
}

/* libxml2 leaves the field _private to its caller. Here it points at itself in what has been dealt with. */
static const char *take_value(xmlAttr *attribute)
{
    attribute->_private = attribute;
    return value_of(attribute);
}

bool pst_xml_is_unread(const xmlAttr *attribute)
{
    return !attribute->_private && *value_of(attribute);
}

void pst_xml_pass_over(xmlNode *node)
{
    node->_private = node;
}

bool pst_xml_is_passed_over(const xmlNode *node)
{
    return node->_private != NULL;
}

static const char *borrow_text(const xmlNode *node, const char *name)
{
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (attribute->name[0] == (xmlChar)name[0] && strcmp((const char *)attribute->name, name) == 0)
            return take_value(attribute);
    }
    return "";
}

const char *pst_xml_text(pst_xml_reader *reader, const xmlNode *node, const char *attribute)
{
    const char *text = borrow_text(node, attribute);
    return *text ? pst_arena_text(reader->arena, text) : "";
}

const char *pst_xml_required(pst_xml_reader *reader, const xmlNode *node, const char *attribute)
{
    const char *text = pst_xml_text(reader, node, attribute);
    if (!*text)
        pst_xml_fault(reader, node, "%s is missing", attribute);
    return text;
}

int pst_xml_integer(pst_xml_reader *reader, const xmlNode *node, const char *attribute)
{
    const char *text = borrow_text(node, attribute);
    char *end;
    errno = 0;
    long number = strtol(text, &end, 10);
    if (errno == 0 && pst_text_is_blank(end) && number >= INT_MIN && number <= INT_MAX)
        return (int)number;
    pst_xml_fault(reader, node, "%s is '%s', which is not a whole number of at most 9 digits", attribute, text);
    return 0;
}

bool pst_xml_flag(pst_xml_reader *reader, const xmlNode *node, const char *attribute, bool when_absent)
{
    const char *text = borrow_text(node, attribute);
    if (!*text)
        return when_absent;
    if (!pst_same_name(text, "YES") && !pst_same_name(text, "NO"))
        pst_xml_fault(reader, node, "%s is '%s', not YES or NO", attribute, text);
    return pst_same_name(text, "YES");
}

pst_xml_nodes pst_xml_ordered_children(pst_xml_reader *reader, xmlNode *parent, const char *element,
                                       const char *attribute)
{
    pst_xml_nodes nodes = {0};
    PST_EACH_CHILD (child, parent) {
        if (!pst_xml_is(child, element))
            continue;
        int number = pst_xml_integer(reader, child, attribute);
        xmlNode **place = PST_APPEND(reader->arena, nodes);
        for (; place > nodes.items && pst_xml_integer(reader, place[-1], attribute) > number; place--)
            place[0] = place[-1];
        *place = child;
    }
    return nodes;
}

static void add(pst_xml_reader *reader, const char *name, const char *value, pst_settings *settings)
{
    *PST_APPEND(reader->arena, *settings) = (pst_setting){name, value};
}

void pst_xml_add_setting(pst_xml_reader *reader, const xmlNode *node, pst_settings *settings)
{
    add(reader, pst_xml_required(reader, node, "NAME"), pst_xml_text(reader, node, "VALUE"), settings);
}

void pst_xml_add_attribute(pst_xml_reader *reader, const xmlNode *node, const char *attribute, pst_settings *settings)
{
    const char *value = pst_xml_text(reader, node, attribute);
    if (*value)
        add(reader, attribute, value, settings);
}

static void add_prefixed(pst_xml_reader *reader, const xmlNode *node, const char *prefix, pst_settings *settings)
{
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = pst_arena_format(reader->arena, "%s%s", prefix, (const char *)attribute->name);
        add(reader, name, pst_arena_text(reader->arena, take_value(attribute)), settings);
    }
}

void pst_xml_add_attributes(pst_xml_reader *reader, const xmlNode *node, pst_settings *settings)
{
    add_prefixed(reader, node, "", settings);
}

void pst_xml_add_tree(pst_xml_reader *reader, xmlNode *node, pst_settings *settings)
{
    add_prefixed(reader, node, pst_arena_format(reader->arena, "%s.", (const char *)node->name), settings);
    PST_EACH_CHILD (child, node)
        pst_xml_add_tree(reader, child, settings);
}

static bool is_among(const xmlChar *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (name[0] == (xmlChar)names[i][0] && strcmp((const char *)name, names[i]) == 0)
            return true;
    }
    return false;
}

void pst_xml_add_other(pst_xml_reader *reader, xmlNode *node, pst_settings *settings)
{
    if (pst_xml_is(node, "ATTRIBUTE") || pst_xml_is(node, "TABLEATTRIBUTE")) {
        pst_xml_add_setting(reader, node, settings);
    } else if (!pst_is_idle_element(node)) {
        pst_xml_pass_over(node);
        add(reader, pst_arena_format(reader->arena, "<%s>", (const char *)node->name), "YES", settings);
    }
}

static uint64_t hash_text(const void *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

uint64_t pst_xml_fingerprint(xmlNode *node)
{
    static const char *const ignored[] = {"VERSIONNUMBER", "OBJECTVERSION", "CRCVALUE", "DESCRIPTION", "BUSINESSNAME"};
    uint64_t hash = hash_text(node->name, 0);
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (!is_among(attribute->name, ignored, PST_COUNT_OF(ignored)))
            hash += hash_text(value_of(attribute), hash_text(attribute->name, 0));
    }
    PST_EACH_CHILD (child, node) {
        uint64_t child_hash = pst_xml_fingerprint(child);
        hash = XXH3_64bits_withSeed(&child_hash, sizeof child_hash, hash);
    }
    return hash;
}
