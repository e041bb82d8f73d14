/* The part of docs/blueprint-language.md that comes from the class table. */
#include "controller/language/resolver.h"
#include "controller/language/scalars.h"

#define PAGE_WIDTH 100
#define TABLE_HEAD "| Property | Takes | Default | Meaning |\n|---|---|---|---|\n"

static const char *const type_names[] = {
    [TYPE_TEXT] = "text",
    [TYPE_BOOL] = "boolean",
    [TYPE_SIZE] = "size",
    [TYPE_DURATION] = "duration",
    [TYPE_RANGE] = "range",
    [TYPE_ADDRESS] = "IPv4 address",
    [TYPE_PORTS] = "ports",
    [TYPE_STATUSES] = "status codes",
    [TYPE_COUNTRY] = "text",
    [TYPE_ZONE] = "zone",
    [TYPE_END] = "end",
    [TYPE_GATEWAY] = "gateway",
    [TYPE_TAGS] = "mapping of text",
    [TYPE_DOCUMENT] = "any mapping",
    [TYPE_GROUP] = "mapping",
};

static void add_paragraph(GString *page, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t width = 0;
    for (char **word = words; *word; word++) {
        if (width && width + 1 + strlen(*word) > PAGE_WIDTH) {
            g_string_append_c(page, '\n');
            width = 0;
        }
        g_string_append_printf(page, "%s%s", width ? " " : "", *word);
        width += (width > 0) + strlen(*word);
    }
    g_string_append(page, "\n\n");
}

static char *describe_type(const Property *property)
{
    switch (property->type) {
    case TYPE_CHOICE:
        return scalar_choices(property, "`");
    case TYPE_INTEGER:
        return g_strdup_printf("%d to %d", property->least, property->most);
    case TYPE_REFERENCE:
        return property->targets ? g_strdup_printf("`%s`", property->targets[0])
                                 : g_strdup("any object");
    default:
        return g_strdup(type_names[property->type]);
    }
}

static char *describe_default(const Property *property)
{
    if (property->required)
        return g_strdup("required");
    if (property->sole)
        return g_strdup("the only one");
    return property->fallback && property->type != TYPE_GROUP
               ? g_strdup_printf("`%s`", property->fallback)
               : g_strdup("");
}

static void add_row(GString *page, const Property *property, const char *path)
{
    static const char *const shapes[] = {
        [SHAPE_ONE] = "", [SHAPE_LIST] = "list: ", [SHAPE_MAP] = "by name: "};
    g_autofree char *type = describe_type(property), *fallback = describe_default(property);

    g_string_append_printf(page, "| `%s` | %s%s | %s | %s", path, shapes[property->shape], type,
                           fallback, property->about);
    if (property->unless)
        g_string_append_printf(page, ". Not with `%s`", property->unless);
    if (property->shorthand) {
        g_autofree char *members = g_strjoinv("` and `", (char **)property->shorthand);
        g_string_append_printf(page, ". A single value stands for `%s`", members);
    }
    g_string_append(page, " |\n");
}

/* The rows that are common to all classes, or those that are not. */
static void add_rows(GString *page, const Property *rows, const char *prefix, bool common)
{
    static const char *const steps[] = {
        [SHAPE_ONE] = ".", [SHAPE_LIST] = "[].", [SHAPE_MAP] = ".NAME."};

    property_each (property, rows) {
        g_autofree char *path = g_strconcat(prefix, property->name, NULL);
        if (property->about && property->common == common)
            add_row(page, property, path);
        if (property->members) {
            g_autofree char *below = g_strconcat(path, steps[property->shape], NULL);
            add_rows(page, property->members, below, common);
        }
    }
}

static void add_example(GString *page, const Class *class)
{
    g_auto(GStrv) words = g_strsplit(class->name, ".", 2);
    g_autoptr(GString) example = g_string_new(class->example);
    g_string_replace(example, "\n", "\n    ", 0);
    g_string_append_printf(page, "```yaml\n%s:\n  %s:\n    %s\n```\n\n", words[0], words[1],
                           example->str);
}

static void add_class(GString *page, const Class *class)
{
    g_string_append_printf(page, "\n### %s\n\n", class->name);
    add_paragraph(page, class->about);
    add_example(page, class);
    g_string_append(page, TABLE_HEAD);
    add_rows(page, class->properties, "", false);

    g_string_append(page, "\n| Attribute | Known | Is |\n|---|---|---|\n");
    attribute_each (attribute, class)
        g_string_append_printf(page, "| `%s` | %s | %s |\n", attribute->name,
                               attribute->late ? "late" : "at once", attribute->about);
}

char *language_reference(void)
{
    GString *page = g_string_new(NULL);
    g_string_append(page, "## Reference\n\n### variables\n\n" TABLE_HEAD);
    add_rows(page, variable_properties, "", false);

    g_string_append(page,
                    "\n### Every object\n\nA region and a folder take no `folder`.\n\n" TABLE_HEAD);
    add_rows(page, class_find("networking.network")->properties, "", true);

    class_each (class)
        add_class(page, class);
    return g_string_free(page, FALSE);
}
