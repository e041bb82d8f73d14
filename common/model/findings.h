/* What is wrong with a blueprint. Each stage adds all that it finds, so they are reported together.
 * A message is written for the blueprint's author, and never quotes a secret. */
#pragma once

#include "common/base.h"

typedef struct {
    char *address;  /* of an object, a variable or a section; NULL for the whole blueprint */
    char *property; /* a dotted path below the address, such as rules.0.from, or NULL */
    char *message;  /* no capital and no full stop: it follows "ADDRESS: PROPERTY: " */
    bool doubtful;  /* it rests on what only the live venue knows for sure */
} Finding;

typedef struct {
    GPtrArray *list;      /* of Finding, up to a limit */
    size_t count;         /* those past the limit too */
    GHashTable *reported; /* private */
} Findings;

Findings *findings_new(void);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Both return false. Of the findings on one property the first is kept, and of those on no
 * property, one with each message. */
bool findings_add(Findings *findings, const char *address, const char *property, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);
bool findings_doubt(Findings *findings, const char *address, const char *property,
                    const char *format, ...) G_GNUC_PRINTF(4, 5);

bool findings_concern(const Findings *findings, const char *address);

/* "ADDRESS: PROPERTY: MESSAGE", as one printable line. The caller frees it. */
char *finding_to_text(const Finding *finding);

/* One to a line: at most `most`, then how many more there are. The caller frees it. */
char *findings_to_text(const Findings *findings, size_t most);
