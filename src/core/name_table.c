#include "core/name_table.h"

#include "core/memory.h"

#include <string.h>

static uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15); /* 2⁶⁴ over the golden ratio */
    return hash ^ hash >> 32;
}

/* The last word overlaps the one before, so that there is no loop over single bytes. It holds all
 * of a short name. The hash's top bit marks the others, and the length is added after the mixing,
 * so a short name shares its word and its hash with no other. */
static inline kb_name_slot slot_of(const char *name, size_t length)
{
    uint64_t hash = 0, word;
    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8) {
            memcpy(&word, name + at, 8);
            hash = mixed(hash, word);
        }
        memcpy(&word, name + length - 8, 8);
    } else if (length >= 4) {
        uint32_t head, tail;
        memcpy(&head, name, 4);
        memcpy(&tail, name + length - 4, 4);
        word = (uint64_t)head << 32 | tail;
    } else {
        const unsigned char *bytes = (const unsigned char *)name;
        word = (uint64_t)bytes[0] << 24 | (uint64_t)bytes[length / 2] << 16 |
               (uint64_t)bytes[length - 1] << 8;
    }
    uint32_t low_bits = (uint32_t)(mixed(mixed(hash, word), 0) + length) & INT32_MAX;
    return (kb_name_slot){word, low_bits | (uint32_t)(length > sizeof word) << 31, 0};
}

static void place(kb_name_slot *slots, size_t slot_count, kb_name_slot slot)
{
    size_t at = slot.hash & (slot_count - 1);
    while (slots[at].number)
        at = (at + 1) & (slot_count - 1);
    slots[at] = slot;
}

static bool grow_slots(kb_name_table *table)
{
    size_t slot_count = kb_max_size(64, 2 * table->slot_count);
    kb_name_slot *slots = kb_alloc_zeroed(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t at = 0; at < table->slot_count; at++)
        if (table->slots[at].number)
            place(slots, slot_count, table->slots[at]);
    kb_free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    return true;
}

bool kb_name_table_add(kb_name_table *table, const char *name, size_t length)
{
    if (!KB_RESERVE(table->starts, table->capacity, table->count + 2) ||
        (2 * (table->count + 1) > table->slot_count && !grow_slots(table)))
        return false;
    table->starts[table->count] = table->letters.length;
    kb_text_bytes(&table->letters, name, length);
    if (table->letters.failed)
        return false;
    table->starts[++table->count] = ++table->letters.length; /* which keeps the NUL */
    if (length > 0) {
        kb_name_slot slot = slot_of(name, length);
        slot.number = (int32_t)table->count;
        place(table->slots, table->slot_count, slot);
    }
    return true;
}

int32_t kb_name_table_find(const kb_name_table *table, const char *name, size_t length)
{
    if (table->count == 0 || length == 0)
        return KB_NO_NAME;
    kb_name_slot sought = slot_of(name, length);
    size_t mask = table->slot_count - 1;
    for (size_t at = sought.hash & mask; table->slots[at].number; at = (at + 1) & mask) {
        if (table->slots[at].hash != sought.hash || table->slots[at].word != sought.word)
            continue;
        if (length <= sizeof sought.word)
            return table->slots[at].number - 1;
        const size_t *start = table->starts + table->slots[at].number - 1;
        if (start[1] - start[0] == length + 1 &&
            memcmp(table->letters.data + start[0], name, length) == 0)
            return table->slots[at].number - 1;
    }
    return KB_NO_NAME;
}

static void add_default_name(kb_text *letters, const kb_name_table *table, char letter, size_t k)
{
    char digits[KB_NUMBER_SIZE], *first = digits + sizeof digits;
    for (k++; k > 0; k /= 10)
        *--first = (char)('0' + k % 10);
    *--first = letter;
    size_t start = letters->length;
    kb_text_bytes(letters, first, (size_t)(digits + sizeof digits - first));
    while (!letters->failed &&
           kb_name_table_find(table, letters->data + start, letters->length - start) != KB_NO_NAME)
        kb_text_add(letters, "_");
}

const char **kb_name_table_list(const kb_name_table *table, char letter)
{
    kb_text defaults = {0};
    for (size_t k = 0; k < table->count; k++)
        if (letter && *kb_name_table_at(table, k) == '\0') {
            add_default_name(&defaults, table, letter, k);
            kb_text_bytes(&defaults, "", 1);
        }
    size_t given = table->letters.length;
    const char **names = defaults.failed
                             ? NULL
                             : kb_alloc(table->count * sizeof *names + given + defaults.length, 1);
    if (names) {
        char *letters = (char *)(names + table->count);
        memcpy(letters, kb_text_string(&table->letters), given);
        const char *next = memcpy(letters + given, kb_text_string(&defaults), defaults.length);
        for (size_t k = 0; k < table->count; k++) {
            names[k] = letters + table->starts[k];
            if (letter && *names[k] == '\0') {
                names[k] = next;
                next += strlen(next) + 1;
            }
        }
    }
    kb_free(defaults.data);
    return names;
}

void kb_name_table_release(kb_name_table *table)
{
    kb_free(table->letters.data);
    kb_free(table->starts);
    kb_free(table->slots);
    *table = (kb_name_table){0};
}
