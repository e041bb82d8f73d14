/* What can be told without a server. tests/e2e/test_kubeconfig.py logs in to a real one. */
#include "unit.h"

#include "adapters/http/proxy.h"
#include "adapters/kubernetes/access.h"
#include "common/fault.h"
#include "common/json.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

/* Each test runs in a folder of its own. */
static int enter_folder(void **state)
{
    const char *variables[] = {"KUBECONFIG",  "KUBERNETES_SERVICE_HOST",
                               "HTTPS_PROXY", "https_proxy",
                               "HTTP_PROXY",  "http_proxy",
                               "NO_PROXY",    "no_proxy"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_unsetenv(variables[i]);

    *state = g_dir_make_tmp("tranche-XXXXXX", NULL);
    return chdir(*state);
}

static int remove_one(const char *path, const struct stat *info G_GNUC_UNUSED,
                      int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static int finish(void **state)
{
    g_autofree char *folder = *state;
    return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, NULL));
}

static void put_config(const char *cluster, const char *user)
{
    g_autofree char *text =
        g_strdup_printf("current-context: x\n"
                        "contexts: [{name: x, context: {cluster: c, user: u}}]\n"
                        "clusters: [{name: c, cluster: {%s}}]\n"
                        "users: [{name: u, user: {%s}}]\n",
                        cluster, user);
    put("config", text);
}

#define SERVER "server: 'https://127.0.0.1:1'"
#define EXEC "apiVersion: client.authentication.k8s.io/v1"

static Kubeconfig *load(const char *path, const char *context)
{
    g_autoptr(GError) error = NULL;
    Kubeconfig *config = kubeconfig_load(path, context, &error);
    if (!config)
        fail_msg("%s", error->message);
    return config;
}

static void assert_refused(const char *path, const char *context, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(kubeconfig_load(path, context, &error));
    assert_contains(error->message, message);
    assert_null(strstr(error->message, "hunter2"));
}

static Credential *await_credential(Kubeconfig *config, GError **error)
{
    Credential *credential;

    while (!(credential = login_credential(config->login, error)) &&
           fault_is(*error, FAULT_NOT_YET)) {
        g_clear_error(error);
        g_usleep(LOGIN_POLL);
    }
    return credential;
}

static Credential *current_credential(Kubeconfig *config)
{
    g_autoptr(GError) error = NULL;
    Credential *credential = await_credential(config, &error);
    if (error)
        fail_msg("%s", error->message);
    return credential;
}

static void assert_token(Kubeconfig *config, const char *token)
{
    g_autoptr(Credential) credential = current_credential(config);
    assert_string_equal(credential && credential->token ? credential->token : "(none)", token);
}

static bool refuse_current(Kubeconfig *config)
{
    g_autoptr(Credential) credential = current_credential(config);
    return login_refused(config->login, credential);
}

TEST(the_first_file_wins_each_name_whole)
{
    put("a/config", "contexts: [{name: x, context: {cluster: c, user: u, namespace: first}}]\n"
                    "clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]\n");
    put("b/config",
        "current-context: x\n"
        "contexts: [{name: x, context: {cluster: d, namespace: second}},\n"
        "           {name: other, context: {cluster: d}}]\n"
        "clusters: [{name: c, cluster: {server: 'https://127.0.0.1:2', proxy-url: '://'}},\n"
        "           {name: d, cluster: {server: 'https://127.0.0.1:3'}}]\n"
        "users: [{name: u, user: {tokenFile: token}}]\n");
    put("b/token", "beside-b\r\n");
    put("empty", "");
    g_setenv("KUBECONFIG", "missing::empty:a/config:b/config", TRUE);

    g_autoptr(Kubeconfig) current = load(NULL, NULL);
    assert_string_equal(kubeconfig_server(current), "https://127.0.0.1:1");
    assert_string_equal(kubeconfig_namespace(current), "first");
    assert_token(current, "beside-b");

    g_autoptr(Kubeconfig) other = load(NULL, "other");
    assert_string_equal(kubeconfig_server(other), "https://127.0.0.1:3");
    assert_string_equal(kubeconfig_namespace(other), "default");

    assert_refused("a/config", "x", "a/config: no user is named \"u\"; there are no users");
}

TEST(a_bad_file_is_named)
{
    static const char *const cases[][2] = {
        {"", "found no kubeconfig in config, which is empty"},
        {"hunter2", "config: it is not a kubeconfig"},
        {"kind: Secret", "config: it is not a kubeconfig"},
        {"users:\n- name: u\n token: hunter2", "config: line 3"},
        {"clusters: {name: c}", "config: clusters must be a list of mappings"},
        {"users: [{name: 7}]", "config: users: name must be text"},
        {"users: [{name: u}, {name: u}]", "two users are named \"u\""},
        {"contexts: [{name: a}, {name: b}]", "choose one with --context; the contexts are: a, b"},
        {"{current-context: z, contexts: [{name: a}]}",
         "no context is named \"z\"; the contexts are: a"},
        {"{current-context: a, contexts: [{name: a}]}", "context \"a\": cluster is missing"},
    };

    assert_refused("config", NULL, "config: No such file");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put("config", cases[i][0]);
        assert_refused("config", NULL, cases[i][1]);
    }
}

TEST(a_bad_entry_is_named)
{
    static const char *const cases[][3] = {
        {"", "", "config: cluster \"c\": server is missing"},
        {"server: '127.0.0.1:1'", "", "must look like https://HOST:PORT"},
        {"server: 'https://me:hunter2@127.0.0.1'", "", "with no user or password"},
        {SERVER ", proxy-url: 'ftp://me:hunter2@127.0.0.1'", "", "the proxy's URL must look like"},
        {SERVER ", insecure-skip-tls-verify: 'true'", "", "must be true or false"},
        {SERVER ", certificate-authority: ca.crt", "", "/ca.crt: No such file"},
        {SERVER ", certificate-authority: config", "", "not a PEM certificate"},
        {SERVER ", certificate-authority: a, certificate-authority-data: b", "", "keep one"},
        {SERVER, "token: 12345", "config: user \"u\": token must be text"},
        {SERVER, "token: \"hunter2\\nX-Evil: 1\"", "one line"},
        {SERVER, "tokenFile: gone", "/gone: No such file"},
        {SERVER, "tokenFile: /dev/zero", "tokenFile: /dev/zero: it is larger than 4 MiB"},
        {SERVER, "client-certificate: config", "the key is missing"},
        {SERVER, "username: me, password: hunter2", "username and password are not supported"},
        {SERVER, "auth-provider: {name: gcp}",
         "auth-provider is not supported; use an exec plugin"},
        {SERVER, "as-groups: [a]", "need as"},
        {SERVER, "as: \"a\\r\\nX-Evil: 1\"", "one line"},
        {SERVER, "exec: {command: sh, apiVersion: client.authentication.k8s.io/v1alpha1}",
         "v1 or v1beta1"},
        {SERVER, "exec: {" EXEC "}", "exec: command is missing"},
        {SERVER, "exec: {" EXEC ", command: sh, args: [1]}", "args must be a list of text"},
        {SERVER, "exec: {" EXEC ", command: sh, env: [{value: hunter2}]}", "needs a name"},
        {SERVER, "exec: {" EXEC ", command: sh, interactiveMode: Always}", "no terminal"},
        {SERVER, "exec: {" EXEC ", command: ./gone, installHint: Get it.}",
         "not executable. Get it."},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_config(cases[i][0], cases[i][1]);
        assert_refused("config", NULL, cases[i][2]);
    }
}

TEST(no_credential_is_sent_in_the_clear)
{
    put_config("server: 'http://127.0.0.1:1'", "token: hunter2");
    g_autoptr(Kubeconfig) config = load("config", NULL);
    assert_token(config, "(none)");
}

TEST(a_token_file_is_read_again_when_refused)
{
    put_config(SERVER, "tokenFile: token, token: inline");
    put("token", "first");
    g_autoptr(Kubeconfig) config = load("config", NULL);

    put("token", "second");
    assert_token(config, "first");
    assert_true(refuse_current(config));
    assert_token(config, "second");

    put("token", ""); /* as if caught halfway through a swap */
    assert_true(refuse_current(config));
    assert_token(config, "second");

    remove("token");
    assert_true(refuse_current(config));
    assert_token(config, "second");
}

TEST(a_token_wins_over_a_plugin_and_is_not_renewed)
{
    put_config(SERVER, "token: fixed, exec: {" EXEC ", command: ./gone}");
    g_autoptr(Kubeconfig) config = load("config", NULL);
    assert_token(config, "fixed");
    assert_false(refuse_current(config));
}

static Kubeconfig *load_plugin(const char *script)
{
    g_autofree char *text =
        g_strconcat("#!/bin/sh\n"
                    "say() { printf '{\"apiVersion\": \"client.authentication.k8s.io/%s\", "
                    "\"kind\": \"ExecCredential\", \"status\": {%s}}' \"$1\" \"$2\"; }\n",
                    script, NULL);
    put("plugin", text);
    put_config(SERVER, "exec: {" EXEC ", command: ./plugin}");
    return load("config", NULL);
}

TEST(a_plugin_runs_again_only_when_its_token_is_refused)
{
    g_autoptr(Kubeconfig) config =
        load_plugin("printf x >>runs; say v1 \"\\\"token\\\": \\\"$(cat runs)\\\"\"");
    g_autoptr(Credential) first = current_credential(config);

    assert_token(config, "x");
    assert_true(login_refused(config->login, first));
    assert_token(config, "xx");
    assert_true(login_refused(config->login, first)); /* by a call that was slow to hear */
    assert_token(config, "xx");
}

TEST(a_failing_plugin_is_explained)
{
    static const char *const cases[][2] = {
        {"exit 3", "exited with code 3"},
        {"echo hunter2", "did not print an ExecCredential"},
        {"say v1beta1 '\"token\": \"hunter2\"'",
         "did not answer in client.authentication.k8s.io/v1"},
        {"say v1 ''", "neither a token nor a certificate"},
        {"say v1 '\"clientCertificateData\": \"hunter2\"'", "the key is missing"},
        {"yes hunter2", "printed more than 1 MiB"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Kubeconfig) config = load_plugin(cases[i][0]);
        g_autoptr(GError) error = NULL;

        assert_null(await_credential(config, &error));
        assert_true(fault_is(error, FAULT_DENIED));
        assert_contains(error->message, cases[i][1]);
        assert_null(strstr(error->message, "hunter2"));
    }
}

static void assert_proxy(const char *given, bool secure, const char *host, const char *expected)
{
    g_autoptr(SecretText) proxy = proxy_choose(given, secure, host, 443, NULL);
    if (!same(proxy, expected))
        fail_msg("%s is reached through \"%s\", not \"%s\"", host, proxy, expected);
}

TEST(proxy_variables_are_read_as_go_reads_them)
{
    const char *proxied[] = {"a.test",    "notcorp.test", "sub.test", "star.test",
                             "port.test", "10.32.0.1",    "fe00::1"};
    const char *direct[] = {"localhost",  "127.0.0.2",   "::1",        "CORP.test", "a.corp.test",
                            "a.sub.test", "a.star.test", "tls.test",   "10.31.0.1", "192.0.2.1",
                            "fd00::1",    "2001:db8::1", "2001:db8::2"};

    g_setenv("https_proxy", "http://lower.test", TRUE);
    assert_proxy(NULL, true, "a.test", "http://lower.test:80");
    assert_proxy(NULL, false, "a.test", "");

    g_setenv("HTTPS_PROXY", "upper.test:3128", TRUE);
    g_setenv("NO_PROXY",
             "corp.test, .sub.test,*.star.test,,port.test:80,tls.test:443,10.16.0.0/12,192.0.2.1,"
             "fd00::/8,2001:db8::1,[2001:db8::2]:443",
             TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(proxied); i++)
        assert_proxy(NULL, true, proxied[i], "http://upper.test:3128");
    for (size_t i = 0; i < G_N_ELEMENTS(direct); i++)
        assert_proxy(NULL, true, direct[i], "");

    g_setenv("NO_PROXY", "*", TRUE);
    assert_proxy(NULL, true, "a.test", "");
    assert_proxy("socks5://me:p%40ss@own.test", true, "localhost",
                 "socks5h://me:p%40ss@own.test:1080");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_first_file_wins_each_name_whole),
        IN_FOLDER(a_bad_file_is_named),
        IN_FOLDER(a_bad_entry_is_named),
        IN_FOLDER(no_credential_is_sent_in_the_clear),
        IN_FOLDER(a_token_file_is_read_again_when_refused),
        IN_FOLDER(a_token_wins_over_a_plugin_and_is_not_renewed),
        IN_FOLDER(a_plugin_runs_again_only_when_its_token_is_refused),
        IN_FOLDER(a_failing_plugin_is_explained),
        IN_FOLDER(proxy_variables_are_read_as_go_reads_them),
    };

    json_setup();
    http_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
