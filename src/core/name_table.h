/* Names in the order of their coming, with a hash table to find them. Start from {0}. */
#ifndef KB_CORE_NAME_TABLE_H
#define KB_CORE_NAME_TABLE_H

#include "core/text.h"

#include <stdint.h>

enum {
    KB_NO_NAME = -1
};

typedef struct kb_name_slot {
    uint64_t word; /* spares a short name the look at its letters, which are seldom in the cache */
    uint32_t hash;
    int32_t number; /* the name's index plus one; 0 in an empty slot */
} kb_name_slot;

typedef struct kb_name_table {
    kb_text letters; /* each name with its NUL */
    size_t *starts;  /* count + 1 places in the letters */
    size_t count, capacity;
    kb_name_slot *slots;
    size_t slot_count; /* a power of two, and at least twice the count */
} kb_name_table;

/* Appends a name that is new or empty. False without memory. */
bool kb_name_table_add(kb_name_table *table, const char *name, size_t length);

/* Its index, or KB_NO_NAME. An empty name is never found. */
int32_t kb_name_table_find(const kb_name_table *table, const char *name, size_t length);

static inline const char *kb_name_table_at(const kb_name_table *table, size_t index)
{
    return table->letters.data + table->starts[index];
}

/* All the names in one block for kb_free, or NULL. Unless `letter` is NUL, an empty one becomes the
 * letter and its place from 1, with as many underscores as make it new. */
const char **kb_name_table_list(const kb_name_table *table, char letter);

void kb_name_table_release(kb_name_table *table);

#endif
