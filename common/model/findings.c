#include "common/model/findings.h"

#include "common/hash.h"
#include "common/printable.h"

/* Nobody reads more, and a blueprint could ask for millions. */
#define MOST_KEPT 1000

static void finding_free(void *data)
{
    Finding *finding = data;
    g_free(finding->address);
    g_free(finding->property);
    g_free(finding->message);
    g_free(finding);
}

Findings *findings_new(void)
{
    Findings *findings = g_new(Findings, 1);
    *findings = (Findings){
        .list = g_ptr_array_new_with_free_func(finding_free),
        .reported = g_hash_table_new_full(hash_text, g_str_equal, g_free, NULL),
    };
    return findings;
}

void findings_free(Findings *findings)
{
    g_ptr_array_unref(findings->list);
    g_hash_table_unref(findings->reported);
    g_free(findings);
}

static void add(Findings *findings, Finding finding)
{
    const char *address = finding.address ? finding.address : "";
    const char *what = finding.property ? finding.property : finding.message;
    bool is_new = g_hash_table_add(findings->reported, g_strconcat(address, "\n", what, NULL));
    g_hash_table_add(findings->reported, g_strdup(address));

    Finding *kept = g_memdup2(&finding, sizeof finding);
    findings->count += is_new;
    if (is_new && findings->list->len < MOST_KEPT)
        g_ptr_array_add(findings->list, kept);
    else
        finding_free(kept);
}

bool findings_add(Findings *findings, const char *address, const char *property, const char *format,
                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(findings,
        (Finding){g_strdup(address), g_strdup(property), g_strdup_vprintf(format, arguments)});
    va_end(arguments);
    return false;
}

bool findings_doubt(Findings *findings, const char *address, const char *property,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(findings, (Finding){g_strdup(address), g_strdup(property),
                            g_strdup_vprintf(format, arguments), .doubtful = true});
    va_end(arguments);
    return false;
}

bool findings_concern(const Findings *findings, const char *address)
{
    return g_hash_table_contains(findings->reported, address ? address : "");
}

char *finding_to_text(const Finding *finding)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (finding->address)
        g_string_append_printf(text, "%s: ", finding->address);
    if (finding->property)
        g_string_append_printf(text, "%s: ", finding->property);
    return printable_line(g_string_append(text, finding->message)->str);
}

char *findings_to_text(const Findings *findings, size_t most)
{
    GString *text = g_string_new(NULL);
    size_t shown = MIN(most, findings->list->len);
    for (size_t i = 0; i < shown; i++) {
        g_autofree char *line = finding_to_text(findings->list->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", line);
    }
    if (findings->count > shown)
        g_string_append_printf(text, "\nand %zu more", findings->count - shown);
    return g_string_free(text, FALSE);
}
