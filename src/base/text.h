/* text.h - borrowed runs of bytes, and how names are compared. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

/* Borrows its bytes. They need not end in NUL, and bytes is never NULL in a value that is not SQL's NULL. */
typedef struct {
    const char *bytes;
    size_t length;
} pst_string;

static inline pst_string pst_string_of(const char *text)
{
    return (pst_string){text, strlen(text)};
}

static inline bool pst_string_equals(pst_string left, pst_string right)
{
    return left.length == right.length && memcmp(left.bytes, right.bytes, left.length) == 0;
}

/* Byte order; a prefix comes first. */
static inline int pst_string_compare(pst_string left, pst_string right)
{
    int order = memcmp(left.bytes, right.bytes, left.length < right.length ? left.length : right.length);
    return order ? order : (left.length > right.length) - (left.length < right.length);
}

/* Without any of these characters at either end. */
static inline pst_string pst_string_trim(pst_string text, const char *characters)
{
    while (text.length && *text.bytes && strchr(characters, *text.bytes))
        text = (pst_string){text.bytes + 1, text.length - 1};
    while (text.length && text.bytes[text.length - 1] && strchr(characters, text.bytes[text.length - 1]))
        text.length--;
    return text;
}

/* PowerCenter compares the names of objects, ports and settings without regard to the case of ASCII letters. */
static inline bool pst_same_name(const char *left, const char *right)
{
    /* Most names differ in their first letter, which saves the call. */
    return ((left[0] ^ right[0]) & ~('a' ^ 'A')) == 0 && strcasecmp(left, right) == 0;
}

/* Equal for names that are the same. */
static inline size_t pst_name_hash(const char *name)
{
    size_t hash = 0;
    for (; *name; name++)
        hash = hash * 31 + (unsigned char)(*name | ('a' ^ 'A'));
    return hash ^ (hash >> 15);
}

/* For a filter that may be left out: NULL wants any name. */
static inline bool pst_is_wanted_name(const char *wanted, const char *name)
{
    return !wanted || pst_same_name(wanted, name);
}

static inline bool pst_is_one_of(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pst_same_name(name, names[i]))
            return true;
    }
    return false;
}

static inline bool pst_text_is_blank(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '\0';
}

/* False for NULL and for empty text. */
static inline bool pst_is_all_digits(const char *text)
{
    return text && *text && text[strspn(text, "0123456789")] == '\0';
}

/* What follows the prefix, or NULL if the text does not start with it. */
static inline const char *pst_after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}
