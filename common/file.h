/* Reading a file that a user named, which may be a pipe or have no end. */
#pragma once

#include "common/base.h"

/* The first `most` bytes of a file, or of standard input for NULL. They are wiped when they are
 * released. Errors name the file, and a missing one is FAULT_ABSENT. */
GBytes *file_read_start(const char *path, size_t most, GError **error);
