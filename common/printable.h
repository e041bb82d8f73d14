/* Others' text, for people to read. Pure. */
#pragma once

/* One line that cannot drive a terminal: whatever does not print is spelt as \uXXXX. The caller
 * frees it. */
char *printable_line(const char *text);
