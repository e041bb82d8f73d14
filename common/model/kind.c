#include "common/model/kind.h"

const Field *kind_field(const Kind *kind, const char *name)
{
    field_each (field, kind)
        if (same(field->name, name))
            return field;
    return NULL;
}

char *kind_fold(const Kind *kind, const char *field, const char *text)
{
    const bool caseless = kind->naming && kind->naming->caseless && same(field, "name");
    return caseless ? g_ascii_strdown(text, -1) : g_strdup(text);
}

const Kind *kind_find(const Kind *const *kinds, const char *name)
{
    while (*kinds && !same((*kinds)->name, name))
        kinds++;
    return *kinds;
}

const Field *kind_identity(const Kind *kind)
{
    const Field *field = kind->fields;
    while (!field->unique)
        field++;
    return field;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

bool field_fits(const Field *field, const json_t *value)
{
    if (!value || field->type == AS_DOCUMENT)
        return true;
    if (field->many) {
        json_each (element, value)
            if (!is_text(element))
                return false;
        return json_is_array(value);
    }
    return field->type == AS_INTEGER ? json_is_integer(value)
           : field->type == AS_BOOL  ? json_is_boolean(value)
                                     : is_text(value);
}
