/* Replies that grow what is asked of them.
 *
 * Blind changes to a recorded reply reach only the kinds and keys that it has. So a reply starts
 * empty, and when a decoder first looks for a path in it, the input decides what is there: mostly a
 * value of the type that is sought, and otherwise nothing or something else. A new kind or field
 * then needs no seed. The link sends calls of common/json.h's readers through growth.c. */
#pragma once

#include "fuzz.h"

#include "common/model/resource.h"

/* `choices` are borrowed until growth_end. Texts may come from the fields of `like`, or NULL. */
void growth_begin(const char *choices, size_t length, const Resource *like);
void growth_end(void);

/* The input's choice, from 0 to 255, for the nth time that this question comes up. */
unsigned growth_choose(const char *question);

/* A new empty object that grows. XML has only texts where JSON has numbers, flags and null. */
json_t *growth_reply(bool is_xml);
