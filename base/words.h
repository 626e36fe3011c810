// The set of names in a text, by which texts can be told apart whatever their layout.
#ifndef KCHECK_BASE_WORDS_H
#define KCHECK_BASE_WORDS_H

#include <glib.h>
#include <string.h>

#define WORD_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static inline GHashTable *words_of(const char *text) {
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (*text) {
        const char *start = text;
        while (g_ascii_isalnum(*text) || *text == '_')
            text++;
        if (text > start)
            g_hash_table_add(words, g_strndup(start, (size_t)(text - start)));
        else
            text++;
    }
    return words;
}

static inline unsigned words_in_common(GHashTable *some, GHashTable *others) {
    GHashTableIter each;
    unsigned count = 0;
    g_hash_table_iter_init(&each, some);
    for (void *word; g_hash_table_iter_next(&each, &word, NULL);)
        count += g_hash_table_contains(others, word);
    return count;
}

#endif
