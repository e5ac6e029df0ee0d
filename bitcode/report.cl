// Writes printf's records and a kernel's faults into the report buffer. The printf pass calls these.
// A cursor is null when the record did not fit.

#include "formats.h"
#include "primitives.h"

// Each gives the address of what follows the header.
static global ulong *put_record(global ulong *cursor, Record record) {
  *(global Record *)cursor = record;
  return cursor + sizeof record / sizeof *cursor;
}

static global ulong *put_item(global ulong *cursor, Item item) {
  *(global Item *)cursor = item;
  return cursor + sizeof item / sizeof *cursor;
}

__attribute__((noreturn)) void __rosehip_assert_failed(void) {
  global Verdict *verdict = __rosehip_verdict();
  __atomic_fetch_max(&verdict->fault, FAULT_ASSERT, __ATOMIC_RELAXED);
  __builtin_trap();
}

// What __builtin_abort calls.
__attribute__((noreturn)) void abort(void) { __builtin_trap(); }

// The size of the item for a text of this length, or for its pointer if the length is negative.
uint __rosehip_print_size(int length) { return sizeof(Item) + (length < 0 ? 8 : (length + 7) & ~7); }

CALLED global ulong *__rosehip_print_begin(uint bytes, uint stream) {
  global Report *report = __rosehip_report_buffer();
  uint start = __atomic_load_n(&report->used, __ATOMIC_RELAXED);
  do {
    if (bytes > report->capacity - start) {
      __atomic_fetch_add(&report->lost, 1, __ATOMIC_RELAXED);
      return 0;
    }
  } while (!__atomic_compare_exchange_n(&report->used, &start, start + bytes, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return put_record((global ulong *)(report + 1) + start / 8, (Record){.bytes = bytes, .stream = stream});
}

// The result under -mprintf-kind=buffered.
int __rosehip_print_status(global const ulong *items) { return items ? 0 : -1; }

CALLED global ulong *__rosehip_print_word(global ulong *cursor, uint kind, ulong bits) {
  if (!cursor)
    return 0;
  global ulong *word = put_item(cursor, (Item){.kind = kind, .bytes = sizeof bits});
  *word = bits;
  return word + 1;
}

CALLED __attribute__((no_builtin)) global ulong *_cl_print_str(global ulong *cursor, const char *text, int length) {
  if (!cursor || length < 0)
    return __rosehip_print_word(cursor, ITEM_WORD, (ulong)text);
  global char *copy = (global char *)put_item(cursor, (Item){.kind = ITEM_STRING, .bytes = length});
#pragma nounroll
  for (int at = 0; at < length; at++)
    copy[at] = text[at];
  return cursor + __rosehip_print_size(length) / 8;
}

// The length of a text, up to `limit` unless that is negative. Negative if the pointer is null or not for %s.
CALLED __attribute__((no_builtin)) int __rosehip_text_length(const char *text, int limit) {
  if (!text || limit == NOT_TEXT)
    return -1;
  int length = 0;
#pragma nounroll
  while (length != limit && text[length])
    length++;
  return length;
}

// How much of argument `wanted` a format reads as text, for formats that are not constants. `before` is the argument
// before it, which a precision of * takes.
CALLED int __rosehip_text_limit(const char *format, int wanted, int before) {
  int index = 0, limit = -1;
  bool is_inside = false;
  for (char c; (c = *format++);) {
    if (!is_inside || c == '%') {
      is_inside = !is_inside && c == '%';
      limit = -1;
    } else if (c == '.') {
      limit = 0;
    } else if (c == '*') {
      index++;
      limit = limit < 0 ? limit : max(before, -1);
    } else if (is_digit(c)) {
      limit = limit < 0 ? limit : limit * 10 + c - '0';
    } else if (!is_size(c) && !is_flag(c)) {
      if (index++ == wanted)
        return c == 's' ? limit : NOT_TEXT;
      is_inside = false;
    }
  }
  return NOT_TEXT;
}

__attribute__((noreturn)) static void fail(const char *text, int length) {
  _cl_print_str(__rosehip_print_begin(sizeof(Record) + __rosehip_print_size(length), STDERR), text, length);
  __builtin_trap();
}

// The recursion pass calls this when a thread has no room for another frame.
__attribute__((noreturn)) void __rosehip_stack_overflow(void) {
  static const global char text[] = "rosehip: a kernel's recursion is too deep for its stack\n";
  fail(text, sizeof text - 1);
}

// The pass `meetings` calls this before a _sync function, with the lanes of its mask that are in another arm of a
// branch.
void __rosehip_require_meeting(ulong elsewhere) {
  static const global char text[] =
      "rosehip: both arms of a branch call a _sync warp function with one mask, and lanes "
      "cannot meet across them: move the call out of the branch\n";
  if (elsewhere)
    fail(text, sizeof text - 1);
}

// The recursion pass calls this from the last copy of a cycle that it has unrolled.
__attribute__((noreturn)) void __rosehip_calls_too_deep(void) {
  static const global char text[] = "rosehip: a kernel's calls through pointers nest too deep for functions with a "
                                    "barrier, a warp operation or large variables\n";
  fail(text, sizeof text - 1);
}
