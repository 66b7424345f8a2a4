#include "format/json_text.h"

#include "base/buffer.h"
#include "base/utf8.h"

json_t *pst_json_text(const char *text)
{
    pst_string bytes = pst_string_of(text);
    pst_buffer valid = {0};
    pst_buffer_reserve(&valid, 1);
    for (size_t offset = 0; offset < bytes.length;) {
        uint32_t character = pst_utf8_decode(bytes, &offset);
        valid.length += pst_utf8_encode(character, pst_buffer_reserve(&valid, PST_UTF8_MOST_BYTES));
    }
    json_t *value = json_stringn(valid.bytes, valid.length);
    pst_buffer_free(&valid);
    return value;
}

json_t *pst_json_texts(const pst_text_list *texts)
{
    json_t *array = json_array();
    PST_EACH (text, *texts)
        json_array_append_new(array, pst_json_text(*text));
    return array;
}
