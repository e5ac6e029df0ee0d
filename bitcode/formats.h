// The classes of characters in a format for printf.
#pragma once

// The characters that may stand between a % and its width, and those that give an argument's size.
static inline bool is_flag(char c) { return c == '-' || c == '+' || c == ' ' || c == '#' || c == '0' || c == '\''; }
static inline bool is_size(char c) { return c == 'h' || c == 'l' || c == 'L' || c == 'j' || c == 'z' || c == 't'; }
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
