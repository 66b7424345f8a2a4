#include "connect/xml/collection.h"

#include "engine/rows/sort.h"

#include <endian.h>

/* The start of a row's key, so that it sorts by view and transaction. The foreign key's text follows. */
typedef struct {
    uint64_t view;
    uint64_t transaction;
    uint64_t length; /* plus one; 0 for NULL */
} key_head;

static const pst_xml_view *used_view_around(const pst_xml_view *view)
{
    for (const pst_xml_element *element = view->element->parent; element; element = element->parent) {
        PST_EACH (other, element->views) {
            if ((*other)->is_used)
                return *other;
        }
    }
    return NULL;
}

static pst_status check_view(const pst_xml_view *view, pst_error *error)
{
    PST_EACH (other, view->element->views) {
        if (*other != view && (*other)->is_used)
            return pst_fail(error, PST_UNSUPPORTED, "it has the same row element as %s", (*other)->name);
    }
    PST_EACH (column, view->columns) {
        if ((*column)->is_used && (*column)->pivots.count > 0)
            return pst_fail(error, PST_UNSUPPORTED, "column %s is pivoted, which only reading supports",
                            (*column)->field->name);
        if ((*column)->is_used && (*column)->role == PST_XML_FILE_NAME && view->element->parent)
            return pst_fail(error, PST_INVALID, "column %s must be in the view of the root", (*column)->field->name);
    }
    return PST_OK;
}

static pst_status link_view(const pst_xml_view *view, bool has_many_documents, pst_xml_link *link, pst_error *error)
{
    PST_TRY(check_view(view, error));
    link->parent = used_view_around(view);
    link->identity = view->key && view->key->is_used ? view->key : NULL;
    PST_EACH (item, view->columns) {
        const pst_xml_column *column = *item;
        if (column->is_used && column->referenced && column->referenced->is_used &&
            column->referenced->view == link->parent)
            link->foreign_key = column;
        if (column->is_used && column->role == PST_XML_FILE_NAME && !link->identity)
            link->identity = column;
    }
    if (!view->element->parent && !has_many_documents)
        link->identity = NULL;
    if (link->parent && link->parent->element->parent && !link->foreign_key)
        return pst_fail(error, PST_INVALID,
                        "its rows find those of %s only if that view's key and its own foreign key are linked",
                        link->parent->name);
    return PST_OK;
}

pst_status pst_xml_collection_bind(pst_xml_collection *collection, bool has_many_documents, pst_arena *arena,
                                   pst_error *error)
{
    const pst_xml_views *views = collection->views;
    const pst_properties *properties = collection->properties;
    PST_TRY(pst_xml_check_columns(views, error));
    PST_EACH (column, views->columns) {
        if ((*column)->is_used)
            (*column)->view->is_used = true;
    }
    collection->links = PST_NEW_ARRAY(arena, pst_xml_link, views->views.count);
    PST_EACH (view, views->views) {
        pst_xml_link *link = &collection->links[(*view)->index];
        if ((*view)->is_used)
            PST_TRY(pst_in_context(link_view(*view, has_many_documents, link, error), error, "view %s", (*view)->name));
    }
    collection->treats_empty_as_null = pst_property_flag(properties, "Treat empty content as NULL");
    if (pst_property_is(properties, "XML Datetime Format", "UTC"))
        collection->zone = PST_XML_UTC;
    if (pst_property_is(properties, "XML Datetime Format", "Local Time with Time Zone"))
        collection->zone = PST_XML_LOCAL_TIME_WITH_ZONE;
    return PST_OK;
}

void pst_xml_collection_open(pst_xml_collection *collection, const char *owner, pst_run *run)
{
    collection->budget = pst_budget_share(&run->budget, owner, "the rows of an XML document");
    pst_row_store_open(&collection->store, &collection->budget);
    pst_key_table_open(&collection->identities, &collection->store, 0);
}

/* A key and its foreign key may differ in scale. */
static pst_string comparable(const pst_xml_column *column, pst_string text)
{
    if (!text.bytes || !pst_kind_is_number(column->type.kind) || !memchr(text.bytes, '.', text.length) ||
        memchr(text.bytes, 'e', text.length))
        return text;
    while (text.bytes[text.length - 1] == '0')
        text.length--;
    text.length -= text.bytes[text.length - 1] == '.';
    return text;
}

static pst_string joined(pst_string left, pst_string right, pst_arena *memory)
{
    char *bytes = pst_arena_take(memory, left.length + right.length);
    memcpy(mempcpy(bytes, left.bytes, left.length), right.bytes ? right.bytes : "", right.length);
    return (pst_string){bytes, left.length + right.length};
}

static pst_string make_key(const pst_xml_view *view, uint64_t transaction, pst_string text, pst_arena *memory)
{
    key_head head = {htobe64(view->index), htobe64(transaction), htobe64(text.bytes ? text.length + 1 : 0)};
    return joined((pst_string){(const char *)&head, sizeof head}, text, memory);
}

static key_head head_of(pst_string key)
{
    key_head head;
    memcpy(&head, key.bytes, sizeof head);
    return (key_head){be64toh(head.view), be64toh(head.transaction), be64toh(head.length)};
}

/* Each cell is its length plus one, or 0 for NULL, and its bytes. */
static pst_string pack_cells(const pst_string *cells, size_t count, pst_arena *memory)
{
    size_t size = count * sizeof(uint32_t);
    for (size_t i = 0; i < count; i++)
        size += cells[i].length;
    char *bytes = pst_arena_take(memory, size);
    char *end = bytes;
    for (size_t i = 0; i < count; i++) {
        uint32_t mark = cells[i].bytes ? (uint32_t)cells[i].length + 1 : 0;
        end = mempcpy(end, &mark, sizeof mark);
        if (mark)
            end = mempcpy(end, cells[i].bytes, cells[i].length);
    }
    return (pst_string){bytes, size};
}

bool pst_xml_format_row(const pst_xml_collection *collection, const pst_xml_view *view, const pst_vector *columns,
                        pst_row row, uint64_t transaction, pst_arena *memory, pst_xml_formatted *formatted,
                        pst_rejection *rejection)
{
    pst_string *cells = PST_NEW_ARRAY(memory, pst_string, view->columns.count);
    PST_EACH (item, view->columns) {
        const pst_xml_column *column = *item;
        if (!column->is_used || columns[column->index].nulls[row])
            continue;
        pst_value value = pst_vector_get(columns[column->index], column->type.kind, row);
        pst_string *cell = &cells[column->place];
        const char *cause = pst_xml_value_write(column, collection->rules, collection->zone, value, memory, cell);
        if (cause) {
            *rejection = (pst_rejection){row, column->index, 'O', cause};
            return false;
        }
        if (cell->length == 0 && collection->treats_empty_as_null)
            cell->bytes = NULL;
    }
    const pst_xml_link *link = &collection->links[view->index];
    pst_string foreign =
        link->foreign_key ? comparable(link->foreign_key, cells[link->foreign_key->place]) : (pst_string){0};
    *formatted = (pst_xml_formatted){.key = make_key(view, transaction, foreign, memory),
                                     .cells = pack_cells(cells, view->columns.count, memory)};
    if (link->identity && cells[link->identity->place].bytes)
        formatted->identity = joined(formatted->key, cells[link->identity->place], memory);
    else if (!view->element->parent)
        formatted->identity = formatted->key;
    return true;
}

static pst_record_id store_record(pst_row_store *store, pst_string key, pst_string content)
{
    pst_record_id id = pst_row_store_reserve(store, pst_record_key_size(key) + content.length);
    memcpy(pst_put_counted(pst_record_bytes(store, id), key), content.bytes, content.length);
    return id;
}

/* Where the row with the same identity stands among the ids. For a new identity, that is their end. */
static size_t place_of(pst_xml_collection *self, pst_string identity)
{
    size_t index = self->ids.count;
    if (identity.length == 0)
        return index;
    pst_key_table_make_room(&self->identities, 1);
    uint64_t hash = pst_key_hash(identity);
    size_t slot = pst_key_table_search(&self->identities, hash, identity);
    pst_record_id known = pst_key_table_record(&self->identities, slot);
    if (known)
        memcpy(&index, pst_record_bytes(&self->store, known) + pst_record_key_size(identity), sizeof index);
    else
        pst_key_table_put(&self->identities, slot, hash,
                          store_record(&self->store, identity, (pst_string){(const char *)&index, sizeof index}));
    return index;
}

static pst_status fail_for_duplicate(const pst_xml_view *view, const pst_xml_formatted *row, pst_error *error)
{
    static const char remedy[] = "Duplicate Group Row Handling can keep the first or the last";
    pst_string key = {row->identity.bytes + row->key.length, row->identity.length - row->key.length};
    if (key.length == 0)
        return pst_fail(error, PST_FAILED, "view %s has a second row, but a document has one root; %s", view->name,
                        remedy);
    return pst_fail(error, PST_FAILED, "view %s has two rows with the key %.*s; %s", view->name, (int)key.length,
                    key.bytes, remedy);
}

pst_status pst_xml_collection_add(pst_xml_collection *collection, const pst_xml_view *view,
                                  const pst_xml_formatted *row, pst_error *error)
{
    uint64_t transaction = head_of(row->key).transaction;
    collection->last_transaction =
        transaction > collection->last_transaction ? transaction : collection->last_transaction;
    size_t index = place_of(collection, row->identity);
    if (index == collection->ids.count) {
        pst_record_id id = store_record(&collection->store, row->key, row->cells);
        pst_id_list_add(&collection->ids, collection->store.budget, &id, 1);
        return PST_OK;
    }
    collection->duplicate_count++;
    if (pst_property_is(collection->properties, "Duplicate Group Row Handling", "Error"))
        return fail_for_duplicate(view, row, error);
    if (pst_property_is(collection->properties, "Duplicate Group Row Handling", "Last Row"))
        collection->ids.items[index] = store_record(&collection->store, row->key, row->cells);
    return PST_OK;
}

void pst_xml_collection_seal(pst_xml_collection *collection, size_t threads)
{
    pst_key_table_free(&collection->identities);
    pst_sort_records(&collection->store, &collection->ids, threads);
}

static pst_string key_at(const pst_xml_collection *self, size_t index)
{
    return pst_record_key(&self->store, self->ids.items[index]);
}

pst_xml_range pst_xml_collection_find(const pst_xml_collection *collection, const pst_xml_view *view,
                                      uint64_t transaction, pst_string parent_key, pst_arena *scratch)
{
    const pst_xml_column *foreign_key = collection->links[view->index].foreign_key;
    pst_xml_range range = {0};
    if (foreign_key && !parent_key.bytes)
        return range;
    pst_arena_mark mark = pst_arena_position(scratch);
    pst_string key = make_key(view, transaction,
                              foreign_key ? comparable(foreign_key->referenced, parent_key) : (pst_string){0}, scratch);
    for (size_t end = collection->ids.count; range.first < end;) {
        size_t middle = (range.first + end) / 2;
        if (pst_string_compare(key_at(collection, middle), key) < 0)
            range.first = middle + 1;
        else
            end = middle;
    }
    while (range.first + range.count < collection->ids.count &&
           pst_string_equals(key_at(collection, range.first + range.count), key))
        range.count++;
    pst_arena_rewind(scratch, mark);
    return range;
}

void pst_xml_collection_read(const pst_xml_collection *collection, size_t index, const pst_xml_view *view,
                             pst_string *cells)
{
    pst_string key = key_at(collection, index);
    const char *next = key.bytes + key.length;
    for (size_t i = 0; i < view->columns.count; i++) {
        uint32_t mark;
        memcpy(&mark, next, sizeof mark);
        next += sizeof mark;
        cells[i] = mark ? (pst_string){next, mark - 1} : (pst_string){0};
        next += cells[i].length;
    }
}

const pst_xml_view *pst_xml_collection_view(const pst_xml_collection *collection, size_t index)
{
    return collection->views->views.items[head_of(key_at(collection, index)).view];
}

void pst_xml_collection_close(pst_xml_collection *collection)
{
    pst_key_table_free(&collection->identities);
    pst_id_list_free(&collection->ids);
    pst_row_store_free(&collection->store);
}
