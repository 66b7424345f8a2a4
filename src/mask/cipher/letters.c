#include "mask/cipher/letters.h"

#include "base/error.h"

#include <stddef.h>

enum {
    BLOCK_SIZE = 128,
    KEPT = 0,
    BY_BLOCK = 1,
};

/* Each entry lasts until the next. A size of BY_BLOCK stands for aligned blocks, which is where most scripts lie. */
static const struct {
    uint32_t first;
    uint32_t size;
} alphabets[] = {
    {0, KEPT},       {'0', 10},           {'9' + 1, KEPT}, {'A', 26},         {'Z' + 1, KEPT},    {'a', 26},
    {'z' + 1, KEPT}, {0xC0, 23},          {0xD7, KEPT},    {0xD8, 7},         {0xDF, KEPT},       {0xE0, 23},
    {0xF7, KEPT},    {0xF8, 7},           {0xFF, KEPT},    {0x100, BY_BLOCK}, {0x280, 48},        {0x2B0, KEPT},
    {0x386, KEPT},   {0x388, 3},          {0x38B, KEPT},   {0x38E, 3},        {0x391, 17},        {0x3A2, KEPT},
    {0x3A3, 7},      {0x3AA, 7},          {0x3B1, 17},     {0x3C2, KEPT},     {0x3C3, 7},         {0x3CA, 5},
    {0x3CF, 49},     {0x400, 16},         {0x410, 32},     {0x430, 32},       {0x450, 16},        {0x460, 208},
    {0x530, KEPT},   {0x531, 38},         {0x557, KEPT},   {0x561, 38},       {0x587, KEPT},      {0x5D0, 27},
    {0x5EB, KEPT},   {0x621, 26},         {0x63B, KEPT},   {0x641, 10},       {0x64B, KEPT},      {0x660, 10},
    {0x66A, KEPT},   {0x671, 99},         {0x6D4, KEPT},   {0x6F0, 10},       {0x6FA, KEPT},      {0x700, BY_BLOCK},
    {0x2000, KEPT},  {0x2C00, BY_BLOCK},  {0x3000, KEPT},  {0x3041, 86},      {0x3097, KEPT},     {0x30A1, 90},
    {0x30FB, KEPT},  {0x3100, BY_BLOCK},  {0x4E00, 20902}, {0x9FA6, 90},      {0xA000, BY_BLOCK}, {0xAC00, 11172},
    {0xD7A4, KEPT},  {0xE000, BY_BLOCK},  {0xFE00, KEPT},  {0xFE76, 135},     {0xFEFD, KEPT},     {0xFF10, 10},
    {0xFF1A, KEPT},  {0xFF21, 26},        {0xFF3B, KEPT},  {0xFF41, 26},      {0xFF5B, KEPT},     {0xFF66, 56},
    {0xFF9E, KEPT},  {0x10000, BY_BLOCK}, {0x40000, KEPT},
};

pst_letter pst_letter_of(uint32_t character)
{
    size_t entry = 0;
    while (entry + 1 < PST_COUNT_OF(alphabets) && alphabets[entry + 1].first <= character)
        entry++;
    if (alphabets[entry].size == KEPT)
        return pst_letter_kept(character);
    if (alphabets[entry].size == BY_BLOCK)
        return pst_letter_in_run(character, character / BLOCK_SIZE * BLOCK_SIZE, BLOCK_SIZE);
    return pst_letter_in_run(character, alphabets[entry].first, alphabets[entry].size);
}

pst_letter pst_letter_among(uint32_t character, const uint32_t *members, uint32_t count)
{
    uint32_t low = 0;
    for (uint32_t high = count - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (members[middle] < character)
            low = middle + 1;
        else
            high = middle;
    }
    pst_letter letter = pst_letter_in_run(low, 0, count);
    letter.members = members;
    letter.mark = members[low] == character ? count : character;
    return letter;
}

pst_letter pst_letter_hexadecimal(uint32_t character, bool is_upper)
{
    static const uint32_t lower[] = U"0123456789abcdef";
    static const uint32_t upper[] = U"0123456789ABCDEF";
    pst_letter letter = pst_letter_among(character, is_upper ? upper : lower, 16);
    return letter.members[letter.index] == character ? letter : pst_letter_kept(character);
}
