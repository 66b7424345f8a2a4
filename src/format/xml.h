/* xml.h - an export's XML, through libxml2. For the export reader, and for the
 * documents that XML definitions carry.
 *
 * A reader remembers its first fault, with file and line, and goes on giving harmless values. So the code that builds
 * the model needs no error paths, and its caller looks at status once. Text is copied into the arena.
 */
#pragma once

#include "base/text.h"
#include "model/model.h"

#include <libxml/tree.h>
#include <stdint.h>

typedef struct {
    const char *file;
    pst_arena *arena;
    pst_folder *folder; /* the one being read */
    pst_status status;
    pst_error *error;
} pst_xml_reader;

/* Loads no DTD and no entity, and opens nothing. The caller frees the document with xmlFreeDoc. */
PST_MUST_USE pst_status pst_xml_parse(const char *file, pst_string content, xmlDoc **document, pst_error *error);

/* Sees an export while it is parsed, so that only one object's nodes are in memory. They have no text between them. */
typedef struct {
    void *self;
    int object_depth; /* the root's is 0 */
    /* An element above that depth, without its children. It lasts until the end, as their parent. */
    void (*enter)(void *self, xmlNode *node, int depth);
    void (*take)(void *self, xmlNode *object);
} pst_xml_visitor;

/* It may fail after the visitor has seen a part. The calls below that take a reader are for the visitor's nodes. */
PST_MUST_USE pst_status pst_xml_visit(const char *file, pst_string content, const pst_xml_visitor *visitor,
                                      pst_error *error);

#define PST_EACH_CHILD(child, parent)                                                                                  \
    for (xmlNode * (child) = xmlFirstElementChild(parent); (child); (child) = xmlNextElementSibling(child))

bool pst_xml_is(const xmlNode *node, const char *element);
void pst_xml_fault(pst_xml_reader *reader, const xmlNode *node, const char *format, ...) PST_PRINTF(3, 4);

/* An attribute that is absent or empty gives empty text, 0, or the stated default. */
const char *pst_xml_text(pst_xml_reader *reader, const xmlNode *node, const char *attribute);
const char *pst_xml_required(pst_xml_reader *reader, const xmlNode *node, const char *attribute);
int pst_xml_integer(pst_xml_reader *reader, const xmlNode *node, const char *attribute);
bool pst_xml_flag(pst_xml_reader *reader, const xmlNode *node, const char *attribute, bool when_absent);

typedef PST_LIST(xmlNode *) pst_xml_nodes;

/* The children of that name, by the number in an attribute; equal numbers keep the order of the file. */
pst_xml_nodes pst_xml_ordered_children(pst_xml_reader *reader, xmlNode *parent, const char *element,
                                       const char *attribute);

/* Adds the NAME and VALUE of the node. */
void pst_xml_add_setting(pst_xml_reader *reader, const xmlNode *node, pst_settings *settings);
/* Adds one XML attribute, unless it is empty. */
void pst_xml_add_attribute(pst_xml_reader *reader, const xmlNode *node, const char *attribute, pst_settings *settings);
/* Adds every XML attribute. */
void pst_xml_add_attributes(pst_xml_reader *reader, const xmlNode *node, pst_settings *settings);
/* Adds every XML attribute of the node and of all below it, as ELEMENT.ATTRIBUTE. */
void pst_xml_add_tree(pst_xml_reader *reader, xmlNode *node, pst_settings *settings);
/* For a child with no place of its own in the model: a setting, an element without effect, or an unknown one. */
void pst_xml_add_other(pst_xml_reader *reader, xmlNode *node, pst_settings *settings);

/* It has a value, and no call above has asked for it. */
bool pst_xml_is_unread(const xmlAttr *attribute);
/* For an element that is refused, or says nothing new, so that none of it needs reading. */
void pst_xml_pass_over(xmlNode *node);
bool pst_xml_is_passed_over(const xmlNode *node);

/* A hash of the node and all below it, whatever the order of attributes, and without versions and descriptions. */
uint64_t pst_xml_fingerprint(xmlNode *node);
