/* Private to this folder: finds the parts of a list or an event in its text.
 *
 * Parsing is most of what a start costs, and half of what the API server sends is managedFields,
 * which no cache keeps. So that is stepped over, and a list is parsed an item at a time. Nothing
 * here says that a text is JSON: the parser does. */
#pragma once

#include "common/base.h"

/* Of one value. With no `start`, there is none. */
typedef struct {
    const char *start, *end;
} Span;

/* The value under `key` in an object. A key that is written with escapes is not found. */
Span skim_member(Span object, const char *key);

/* The element of an array that follows `previous`, or the first if that is none. */
Span skim_element(Span array, Span previous);

/* Whether the array ends after `element`; if that is none, whether it is empty or null. */
bool skim_is_last(Span array, Span element);

/* Parses `whole` as if `part` were 0. That may be none. NULL if the rest is not JSON. */
json_t *skim_parse_without(Span whole, Span part);
