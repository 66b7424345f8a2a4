/* IP addresses and URLs. */
#include "mask/cipher/cycle.h"
#include "mask/techniques/techniques.h"
#include "value/digits.h"

#include <arpa/inet.h>
#include <ctype.h>

#define NETWORK(first, second) ((uint64_t)(first) << 24 | (uint64_t)(second) << 16)

/* An address stays between two of these, so it keeps its class, and a private or local one stays in its network. */
static const uint64_t network_starts[] = {
    NETWORK(0, 0),     NETWORK(1, 0),     NETWORK(10, 0),   NETWORK(11, 0),   NETWORK(127, 0), NETWORK(128, 0),
    NETWORK(169, 254), NETWORK(169, 255), NETWORK(172, 16), NETWORK(172, 32), NETWORK(192, 0), NETWORK(192, 168),
    NETWORK(192, 169), NETWORK(224, 0),   NETWORK(240, 0),  NETWORK(256, 0),
};

typedef struct {
    pst_string groups; /* of IPv6, as far as they are hexadecimal; empty for IPv4 */
    bool has_dotted_part;
    uint32_t dotted_part;
    pst_string rest; /* a prefix length, and blanks */
} address;

static bool read_address(pst_string text, address *read)
{
    char copy[INET6_ADDRSTRLEN + sizeof "/128"] = {0};
    size_t length = pst_without_trailing_blanks(text).length;
    if (length >= sizeof copy || memchr(text.bytes, '\0', length))
        return false;
    memcpy(copy, text.bytes, length);
    char *slash = strchrnul(copy, '/');
    if (*slash && (strlen(slash) > strlen("/128") || slash[1 + strspn(slash + 1, "0123456789")]))
        return false;
    *slash = '\0';
    length = strlen(copy);
    const char *colon = strrchr(copy, ':');
    const char *dotted = colon ? colon + 1 : copy;
    struct in6_addr wide;
    struct in_addr narrow = {0};
    *read = (address){.has_dotted_part = inet_pton(AF_INET, dotted, &narrow) == 1,
                      .rest = {text.bytes + length, text.length - length}};
    read->dotted_part = ntohl(narrow.s_addr);
    read->groups = (pst_string){text.bytes, read->has_dotted_part ? (size_t)(dotted - copy) : length};
    return colon ? inet_pton(AF_INET6, copy, &wide) == 1 : read->has_dotted_part;
}

static bool ip_accepts(pst_string text)
{
    address ignored;
    return read_address(text, &ignored);
}

static pst_status ip_compile(pst_mask *mask, pst_error *error)
{
    return pst_mask_require_length(mask, strlen("255.255.255.255"), error);
}

/* The first group says what kind of address it is. A group's first digit is 0 in the mask only if it is in the value,
 * so that two spellings never come to mean one address. */
static pst_letter classify_in_groups(const void *self, pst_string text, size_t position, uint32_t character)
{
    static const uint32_t not_zero[] = U"123456789abcdef";
    (void)self;
    size_t start = position;
    while (start > 0 && text.bytes[start - 1] == '0')
        start--;
    bool is_leading = start > 0 && text.bytes[start - 1] == ':';
    if (!memchr(text.bytes, ':', position) || character == ':' || (is_leading && character == '0'))
        return pst_letter_kept(character);
    character = (uint32_t)tolower((int)character);
    return is_leading ? pst_letter_among(character, not_zero, 15) : pst_letter_hexadecimal(character, false);
}

static pst_string write_address(const pst_mask_call *call, const address *masked)
{
    static const pst_row first_row = 0;
    pst_string groups = masked->groups;
    bool only_marks_dotted_part = masked->has_dotted_part && groups.length <= strlen("::ffff:");
    if (!only_marks_dotted_part)
        pst_scramble(&(pst_scrambler){.classify = classify_in_groups}, &call->work, &masked->groups, NULL,
                     (pst_selection){&first_row, 1}, &groups);
    char *text = pst_arena_take(call->work.memory, groups.length + 2 * INET_ADDRSTRLEN + masked->rest.length);
    char *end = mempcpy(text, groups.bytes, groups.length);
    for (int shift = 24; masked->has_dotted_part && shift >= 0; shift -= 8) {
        end = pst_digits_write_short(masked->dotted_part >> shift & UINT8_MAX, end);
        *end = '.';
        end += shift > 0;
    }
    end = mempcpy(end, masked->rest.bytes, masked->rest.length);
    pst_string result = {text, (size_t)(end - text)};
    return result.length > (size_t)call->mask->target.type.precision ? pst_without_trailing_blanks(result) : result;
}

static void ip_apply(pst_mask_call *call)
{
    address *addresses = PST_NEW_ARRAY(call->work.scratch, address, call->rows.count);
    pst_cycle_place *places = PST_TAKE_ARRAY(call->work.scratch, pst_cycle_place, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++) {
        read_address(call->in.strings[call->rows.rows[i]], &addresses[i]);
        const uint64_t *start = network_starts;
        while (start[1] <= addresses[i].dotted_part)
            start++;
        places[i] = (pst_cycle_place){addresses[i].dotted_part - *start, start[1] - *start, *start};
    }
    pst_cycle_advance(call->work.aes, places, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++) {
        size_t row = call->rows.rows[i];
        addresses[i].dotted_part = (uint32_t)(places[i].tweak + places[i].value);
        call->out.strings[row] = write_address(call, &addresses[i]);
        if (call->out.strings[row].length > (size_t)call->mask->target.type.precision)
            pst_mask_abort(call, row, "the masked IP address is longer than the column");
    }
}

const pst_technique pst_ip_technique = {
    .form = {"ip", "|ip_address|", NULL},
    .kinds = PST_TAKES_TEXT,
    .contents = PST_HOLDING(PST_HOLDS_OPAQUE_TEXT),
    .uniqueness = PST_ALWAYS_UNIQUE,
    .compile = ip_compile,
    .accepts = ip_accepts,
    .apply = ip_apply,
};

/* Of the scheme with its ://, or 0. */
static size_t scheme_length(pst_string text)
{
    const size_t longest = 12;
    size_t length = 0;
    while (length < text.length && (isalnum((uint8_t)text.bytes[length]) || text.bytes[length] == '+'))
        length++;
    bool has_mark = length + strlen("://") <= text.length && memcmp(text.bytes + length, "://", strlen("://")) == 0;
    return has_mark && length > 0 && length <= longest ? length + strlen("://") : 0;
}

static bool url_accepts(pst_string text)
{
    return scheme_length(text) > 0;
}

static void url_apply(pst_mask_call *call)
{
    pst_string *rests = call->out.strings;
    PST_EACH_ROW (row, call->rows) {
        pst_string text = call->in.strings[row];
        rests[row] = (pst_string){text.bytes + scheme_length(text), text.length - scheme_length(text)};
    }
    pst_scramble(pst_mask_standard_scrambler(call->mask), &call->work, rests, NULL, call->rows, rests);
    PST_EACH_ROW (row, call->rows) {
        pst_string text = call->in.strings[row];
        char *masked = pst_arena_copy(call->work.memory, text.bytes, text.length);
        memcpy(masked + text.length - rests[row].length, rests[row].bytes, rests[row].length);
        call->out.strings[row] = (pst_string){masked, text.length};
    }
}

const pst_technique pst_url_technique = {
    .form = {"url", NULL, NULL},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .accepts = url_accepts,
    .apply = url_apply,
};
