#include "format/export_unread.h"

#include <pthread.h>
#include <xxhash.h>

/* clang-format off */
const pst_idle_markup pst_idle_markups[] = {
    {" DESCRIPTION BUSINESSNAME COMMENTS EXPRESSION_DESCRIPTION <KEYWORD> ", "It is documentation."},
    {" VERSIONNUMBER OBJECTVERSION COMPONENTVERSION CRCVALUE UUID INSTANCEID TEMPLATEID REPOSITORY.VERSION "
     "POWERMART.REPOSITORY_VERSION POWERMART.CREATION_DATE ",
     "It identifies a version. Objects are found by name."},
    {" REPOSITORY.DATABASETYPE FOLDER.OWNER FOLDER.GROUP FOLDER.PERMISSIONS FOLDER.SHARED ",
     "It concerns the repository, which the export replaces."},
    {" SHORTCUT.REPOSITORYNAME SHORTCUT.REFERENCETYPE SHORTCUT.OBJECTSUBTYPE ",
     "A shortcut leads to the folder of that name among the exports given."},
    {" SESSION.REUSABLE TASK.REUSABLE WORKLET.REUSABLE SCHEDULER.REUSABLE TRANSFORMATION.REUSABLE SESSIONCOMPONENT.REUSABLE ",
     "An object's place in the export says whether it is reusable."},
    {" INSTANCE.TYPE CONFIGREFERENCE.TYPE SESSIONEXTENSION.NAME SESSIONEXTENSION.DSQINSTTYPE SOURCEFIELD.FIELDTYPE "
     "SESSTRANSFORMATIONINST.TRANSFORMATIONNAME MAPPINGVARIABLE.USERDEFINED CONNECTIONREFERENCE.CONNECTIONNUMBER "
     "<EXPRMACRODEPENDENCY> ",
     "It repeats what other parts of the export say."},
    {" TRANSFORMFIELD.OUTPUTGROUP ", "It counts only where `GROUP` is absent."},
    {" TRANSFORMATION.REF_SOURCE_NAME TRANSFORMATION.REF_DBD_NAME ", "The links say which source a qualifier reads."},
    {" SOURCEFIELD.OFFSET SOURCEFIELD.LENGTH SOURCEFIELD.HIDDEN ",
     "It serves Designer's display. `PHYSICALOFFSET` and `PHYSICALLENGTH` place a field."},
    {" SESSTRANSFORMATIONINST.PIPELINE SESSTRANSFORMATIONINST.STAGE SESSTRANSFORMATIONINST.ISREPARTITIONPOINT "
     "SESSTRANSFORMATIONGROUP.GROUP ",
     "Pipelines follow from the links. Rows change partition only where there is a `PARTITIONTYPE`."},
    {" CONFIG.ISDEFAULT ", "Each session names its configuration."},
    {" WORKFLOW.SERVER_DOMAINNAME WORKFLOW.TASKS_MUST_RUN_ON_SERVER <RESOURCEREFERENCE> <TRANSFORMRESOURCEREF> ",
     "A job runs on the machine where it is started."},
    {" WORKFLOW.ISSERVICE WORKFLOW.ISRUNNABLESERVICE ", "A workflow runs when it is started; the readers and writers of web services are refused."},
    {" <TARGETINDEX> ", "Designer uses it to create a table, which a session never does."},
    {" <METADATAEXTENSION> <INITPROP> <TRANSFORMFIELDATTRDEF> <ERPINFO> ",
     "It holds notes, or data for a plug-in. Those of SQL and XML transformations are read as their settings."},
    {0},
};
/* clang-format on */

enum {
    SLOT_COUNT = 512
};

/* The words of the table, by the hash of their last name. Every attribute that nothing reads is looked up here. */
static pst_string slots[SLOT_COUNT];

static size_t slot_of(pst_string name)
{
    return XXH3_64bits(name.bytes, name.length) % SLOT_COUNT;
}

static void fill_slots(void)
{
    for (const pst_idle_markup *idle = pst_idle_markups; idle->names; idle++) {
        for (const char *word = idle->names + 1; *word; word = strchr(word, ' ') + 1) {
            size_t before = word[0] == '<' ? 1 : strcspn(word, ". ") + 1;
            const char *name = word[before - 1] == ' ' ? word : word + before;
            size_t slot = slot_of((pst_string){name, strcspn(name, "> ")});
            while (slots[slot].bytes)
                slot = (slot + 1) % SLOT_COUNT;
            slots[slot] = (pst_string){word, strcspn(word, " ")};
        }
    }
}

/* attribute is NULL for the element itself. */
static bool is_listed(const xmlChar *element, const xmlChar *attribute)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_slots);
    pst_string owner = pst_string_of((const char *)element);
    pst_string name = attribute ? pst_string_of((const char *)attribute) : owner;
    for (size_t slot = slot_of(name); slots[slot].bytes; slot = (slot + 1) % SLOT_COUNT) {
        pst_string word = slots[slot];
        if (!attribute && word.bytes[0] == '<')
            word = (pst_string){word.bytes + 1, word.length - 2};
        else if (!attribute)
            continue;
        else if (word.length > owner.length && word.bytes[owner.length] == '.' &&
                 memcmp(word.bytes, owner.bytes, owner.length) == 0)
            word = (pst_string){word.bytes + owner.length + 1, word.length - owner.length - 1};
        if (pst_string_equals(word, name))
            return true;
    }
    return false;
}

bool pst_is_idle_element(const xmlNode *node)
{
    return is_listed(node->name, NULL);
}

static void warn_once(pst_xml_reader *reader, const xmlNode *node, const xmlAttr *attribute, pst_text_list *warnings)
{
    pst_error warning;
    pst_error_set(&warning, "%s: the attribute %s of %s is unknown, and is ignored", reader->file,
                  (const char *)attribute->name, (const char *)node->name);
    if (pst_is_one_of(warning.message, warnings->items, warnings->count))
        return;
    const char *kept = pst_arena_text(reader->arena, warning.message);
    *PST_APPEND(reader->arena, *warnings) = kept;
}

void pst_warn_of_unread(pst_xml_reader *reader, xmlNode *node, pst_text_list *warnings)
{
    if (pst_xml_is_passed_over(node) || pst_is_idle_element(node))
        return;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (pst_xml_is_unread(attribute) && !is_listed(node->name, attribute->name))
            warn_once(reader, node, attribute, warnings);
    }
    PST_EACH_CHILD (child, node)
        pst_warn_of_unread(reader, child, warnings);
}
