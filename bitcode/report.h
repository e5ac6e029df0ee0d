// The report buffer, whose layout is in hiprt/image/src/report.rs.
#pragma once

typedef struct {
  uint used, capacity, lost, unused;
} Report;

typedef struct {
  uint fault, used;
} Verdict;

enum { FAULT_ASSERT = 2 };
enum { STDERR = 2 };
enum { ITEM_WORD, ITEM_STRING, ITEM_FLOAT };

// The characters that may stand between a % and its width, and those that give an argument's size.
static inline bool is_flag(char c) { return c == '-' || c == '+' || c == ' ' || c == '#' || c == '0' || c == '\''; }
static inline bool is_size(char c) { return c == 'h' || c == 'l' || c == 'L' || c == 'j' || c == 'z' || c == 't'; }
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
