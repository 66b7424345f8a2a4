/* numbers.h - the digits of card and identity numbers, apart from the separators among them. */
#pragma once

#include "base/arena.h"
#include "mask/cipher/aes.h"

enum {
    PST_MOST_CARD_DIGITS = 19,
};

typedef struct {
    char digits[PST_MOST_CARD_DIGITS];
    size_t count;
} pst_digit_string;

#define PST_CARD_ACCOUNTS UINT64_C(10000000000)
#define PST_CARD_ISSUERS "any|visa|mastercard|amex|discover|jcb|"

/* Whether the text is 13 to 19 digits, among any separators, with a valid Luhn sum. */
bool pst_is_card_number(pst_string text);
/* issuer is one of the above. The number has its prefix, its length and a valid Luhn sum, and ends with the account. */
pst_digit_string pst_draw_card_number(const char *issuer, uint64_t account, pst_block *draw);
