#include "common/bulk.h"

bool bulk_exceeds(const char *text, size_t length, size_t most)
{
    if (length <= most)
        return false;
    size_t count = 0;
    for (const char *c = text; c < text + length && count <= most; c++)
        count += *c == ',' || *c == '[' || *c == '{' || *c == '<';
    return count > most;
}
