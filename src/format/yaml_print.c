#include "format/yaml_print.h"

#include "base/buffer.h"

#include <string.h>
#include <yaml.h>

enum {
    LONGEST_INLINE = 80
};

void pst_yaml_add(pst_yaml *parent, const char *key, pst_yaml child, pst_arena *arena)
{
    child.key = key;
    *PST_APPEND(arena, parent->children) = child;
}

void pst_yaml_add_filled(pst_yaml *parent, const char *key, pst_yaml child, pst_arena *arena)
{
    if (child.children.count > 0 || (child.text && *child.text))
        pst_yaml_add(parent, key, child, arena);
}

void pst_yaml_add_text(pst_yaml *parent, const char *key, const char *text, pst_arena *arena)
{
    pst_yaml_add_filled(parent, key, pst_yaml_scalar(text), arena);
}

static size_t inline_length(const pst_yaml *node)
{
    const size_t punctuation = 2;
    if (node->kind == PST_YAML_TEXT)
        return strpbrk(node->text, "\n'") ? LONGEST_INLINE : strlen(node->text);
    size_t length = 0;
    PST_EACH (child, node->children)
        length += (child->key ? strlen(child->key) + punctuation : 0) + inline_length(child) + punctuation;
    return length;
}

static bool emit_text(yaml_emitter_t *emitter, const char *text)
{
    yaml_scalar_style_t style = YAML_ANY_SCALAR_STYLE;
    if (strchr(text, '\n'))
        style = YAML_LITERAL_SCALAR_STYLE;
    else if (!*text || (*text == '\'' && !strpbrk(text, "\"\\")))
        style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, true, true, style) &&
           yaml_emitter_emit(emitter, &event);
}

static bool emit_node(yaml_emitter_t *emitter, const pst_yaml *node)
{
    if (node->kind == PST_YAML_TEXT)
        return emit_text(emitter, node->text);
    bool is_list = node->kind == PST_YAML_SEQUENCE;
    bool is_inline = node->is_inline && inline_length(node) < LONGEST_INLINE;
    yaml_event_t event;
    if (is_list)
        yaml_sequence_start_event_initialize(&event, NULL, NULL, true,
                                             is_inline ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
    else
        yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                            is_inline ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    bool is_sound = yaml_emitter_emit(emitter, &event);
    PST_EACH (child, node->children)
        is_sound = is_sound && (is_list || emit_text(emitter, child->key)) && emit_node(emitter, child);
    return is_sound &&
           (is_list ? yaml_sequence_end_event_initialize(&event) : yaml_mapping_end_event_initialize(&event)) &&
           yaml_emitter_emit(emitter, &event);
}

static int take_output(void *buffer, unsigned char *bytes, size_t size)
{
    pst_buffer_add(buffer, bytes, size);
    return true;
}

pst_status pst_yaml_print(const pst_yaml *top, pst_arena *arena, const char **text, pst_error *error)
{
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        return pst_fail(error, PST_FAILED, "out of memory");
    pst_buffer output = {0};
    yaml_emitter_set_output(&emitter, take_output, &output);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    yaml_event_t event;
    bool is_sound =
        yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) && yaml_emitter_emit(&emitter, &event) &&
        yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) && yaml_emitter_emit(&emitter, &event) &&
        emit_node(&emitter, top) && yaml_document_end_event_initialize(&event, true) &&
        yaml_emitter_emit(&emitter, &event) && yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    *text = pst_buffer_finish(&output, arena);
    return is_sound ? PST_OK : pst_fail(error, PST_INVALID, "YAML cannot hold text that is not UTF-8");
}
