/* What the fuzz targets share. docs/fuzzing.md lists them. */
#pragma once

#include "common/fault.h"
#include "common/json.h"

typedef struct {
    const char *name;
    /* `text` has a NUL after its end, and may have some before. */
    void (*run)(const char *text, size_t length);
    void (*sow)(void); /* calls seed_* for each first input. It runs once, before any input */
    int runs;          /* of the short run */
    bool is_data;      /* its inputs are YAML or JSON, and are also mutated value by value */
} Target;

void target_register(const Target *target);

/* At the start of a line, where the build looks for it. */
#define FUZZ_TARGET(title, ...)                                                                    \
    __attribute__((constructor)) static void register_##title(void)                                \
    {                                                                                              \
        static const Target target = {#title, __VA_ARGS__};                                        \
        target_register(&target);                                                                  \
    }

/* A property that must hold for every input. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            g_error("(" #condition ") does not hold: " __VA_ARGS__);                               \
    } while (0)

void require_equal(const json_t *found, const json_t *expected);

/* A call either succeeds or says why not. */
void require_verdict(bool succeeded, const GError *error);

void seed_bytes(const char *bytes, size_t length);
void seed_text(const char *text);
/* Takes `value`. */
void seed_value(json_t *value);
/* `pattern` is a glob below the root of the checkout, which must match. */
void seed_files(const char *pattern);

/* The documents of the YAML files that match, as a new array. */
json_t *documents_in(const char *pattern);

/* A new reference to the first document of an input, or NULL. */
json_t *first_document(const char *text, size_t length);

/* Changes one value of an input that is YAML, or lines of JSON. NULL if it is neither. */
char *mutate_value(const char *text, size_t length, unsigned seed);
