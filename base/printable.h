// Keeps users' text from acting as commands to a terminal.
#ifndef KCHECK_BASE_PRINTABLE_H
#define KCHECK_BASE_PRINTABLE_H

#include <glib.h>
#include <stdbool.h>

// True for the characters that could steer a terminal, or reorder what it shows.
static inline bool is_control_character(gunichar character) {
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return g_unichar_iscntrl(character) || reorders;
}

// Appends the character at `text`, and gives what follows it.
static inline const char *append_printable_character(GString *out, const char *text) {
    gunichar character = g_utf8_get_char_validated(text, -1);
    bool valid = g_unichar_validate(character);
    const char *end = valid ? g_utf8_next_char(text) : text + 1;
    for (; text < end; text++) {
        if (valid && !is_control_character(character))
            g_string_append_c(out, *text);
        else
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
    }
    return end;
}

// Appends text with control characters, and bytes that are not UTF-8, spelled out.
static inline void append_printable(GString *out, const char *text) {
    while (*text)
        text = append_printable_character(out, text);
}

// The same, but line ends and tabs stay.
static inline void append_printable_lines(GString *out, const GString *text) {
    for (const char *at = text->str; at < text->str + text->len;) {
        if (*at == '\n' || *at == '\t' || (at[0] == '\r' && at[1] == '\n'))
            g_string_append_c(out, *at++);
        else
            at = append_printable_character(out, at);
    }
}

// What stands for a character in a line of source, where each must keep its place.
static inline gunichar shown_in_source(gunichar character) {
    return character != '\t' && is_control_character(character) ? 0xfffd : character;
}

#endif
