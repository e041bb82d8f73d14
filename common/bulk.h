/* How many values a JSON or XML text holds, known before it is parsed. Each takes up to 250 bytes
 * of memory, however short its text, so a limit on bytes alone would allow 80 times as much. */
#pragma once

#include "common/base.h"

/* Of one reply or watch event. More than the largest object in etcd can have. */
#define BULK_REPLY_LIMIT 2000000

/* Counts each of , [ { and <, also inside strings. */
bool bulk_exceeds(const char *text, size_t length, size_t most);
