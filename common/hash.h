/* For tables whose keys a user writes, in any number. Texts that collide under g_str_hash are easy
 * to make, and each lookup then passes them all. */
#pragma once

#include "common/base.h"

/* It differs from run to run, and so does the order of such a table: never walk one. */
guint hash_text(const void *text);
