/* Kubeconfigs. Reading one connects to nothing and starts no plugin. */
#include "fuzz.h"

#include "adapters/kubernetes/kubeconfig.h"

/* So that no input opens a file of this machine. */
static void remove_paths(json_t *value)
{
    static const char *const paths[] = {"certificate-authority", "client-certificate", "client-key",
                                        "tokenFile"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        json_object_del(value, paths[i]);

    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        remove_paths(member);
    json_each (element, value)
        remove_paths(element);
}

static void run(const char *text, size_t length)
{
    g_autoptr(json_t) document = first_document(text, length);
    remove_paths(document);
    g_autoptr(GError) error = NULL;
    g_autoptr(Kubeconfig) config = kubeconfig_read(document, &error);
    require_verdict(config, error);
    REQUIRE(!config || (*kubeconfig_server(config) && *kubeconfig_namespace(config)), "%s", text);
}

static void sow(void)
{
    g_autoptr(json_t) documents = documents_in("tests/fuzz/seeds/kubeconfigs.yaml");
    json_each (document, documents)
        seed_value(json_incref(document));
}

FUZZ_TARGET(kubeconfig, run, sow, .runs = 1500, .is_data = true)
