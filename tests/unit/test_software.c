#include "blueprints.h"

#include "adapters/venues/kubernetes/health.h"
#include "common/json.h"
#include "common/model/charts.h"
#include "common/model/value.h"

TEST(a_source_covers_whole_segments_of_plain_urls)
{
    static const struct {
        const char *url;
        bool within;
    } rows[] = {
        {"oci://example.test/charts/web", true},
        {"https://example.test/a/b.tgz", true},
        {"oci://example.test/charts-2/web", false},
        {"oci://example.test/charts/../web", false},
        {"oci://example.test/charts/%2e%2e/web", false},
        {"oci://example.test/charts//web", false},
        {"oci://example.test/charts/web\n", false},
        {"https://example.test.other.test/web", false},
        {"https://example.test:444/web", false},
        {"https://example.test@other.test/web", false},
        {"https://example.test/web?x", false},
        {"http://example.test/web", false},
    };
    g_autoptr(json_t) sources = value_of("['oci://example.test/charts/', 'https://example.test']");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (chart_is_within(sources, rows[i].url) != rows[i].within)
            fail_msg("%s", rows[i].url);
        assert_false(chart_is_within(NULL, rows[i].url));
    }
}

#define APPS(kind) "apiVersion: apps/v1, kind: " kind ", metadata: {generation: 2}, "
#define CORE(kind) "apiVersion: v1, kind: " kind ", "
#define WIDGET "apiVersion: example.test/v1, kind: Widget, metadata: {generation: 2}, "

TEST(objects_are_judged_by_their_status)
{
    static const struct {
        const char *object;
        State state;
        const char *trouble;
    } rows[] = {
        {APPS("Deployment") "spec: {replicas: 0}", STATE_BUSY,
         "has not been seen by its controller"},
        {APPS("Deployment") "spec: {replicas: 1}, status: {observedGeneration: 2, replicas: 2, "
                            "updatedReplicas: 1, availableReplicas: 1}",
         STATE_BUSY, "still has old pods"},
        {APPS("Deployment") "status: {observedGeneration: 2, conditions: "
                            "[{type: Progressing, status: 'False'}]}",
         STATE_AILING, "has passed its progress deadline"},
        {APPS(
             "StatefulSet") "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, "
                            "status: {observedGeneration: 2, updatedReplicas: 1, "
                            "availableReplicas: 3}",
         STATE_READY},
        {APPS("DaemonSet") "status: {observedGeneration: 2, desiredNumberScheduled: 3, "
                           "updatedNumberScheduled: 3, numberAvailable: 2}",
         STATE_BUSY, "has 2 of 3 pods available"},
        {"apiVersion: batch/v1, kind: Job, status: {conditions: "
         "[{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}",
         STATE_AILING, "has failed (BackoffLimitExceeded)"},
        {CORE("PersistentVolumeClaim") "status: {phase: Pending}", STATE_BUSY, "has no volume"},
        {CORE("Service") "spec: {type: LoadBalancer}", STATE_BUSY, "has no load balancer"},
        {CORE("Pod") "status: {initContainerStatuses: "
                     "[{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]}",
         STATE_AILING, "has a container a that keeps ending (CrashLoopBackOff)"},
        {CORE("Pod") "status: {conditions: [{type: PodScheduled, status: 'False'}]}", STATE_BUSY,
         "has a pod that fits on no node (Unschedulable)"},
        {APPS("Deployment") "status: {observedGeneration: 2, conditions: "
                            "[{type: ReplicaFailure, status: 'True', reason: FailedCreate}]}",
         STATE_AILING, "cannot make pods (FailedCreate); its Events say why"},
        {APPS("StatefulSet") "spec: {replicas: 1, updateStrategy: {type: OnDelete}}, "
                             "status: {observedGeneration: 2, availableReplicas: 1}",
         STATE_READY},
        {APPS("DaemonSet") "spec: {updateStrategy: {type: OnDelete}}, status: "
                           "{observedGeneration: 2, desiredNumberScheduled: 1, numberAvailable: 1}",
         STATE_READY},
        {"apiVersion: batch/v1, kind: Job, spec: {suspend: true}", STATE_READY},
        {"apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {generation: 2}, "
         "status: {observedGeneration: 1}",
         STATE_READY},
        {CORE("PersistentVolumeClaim") "status: {phase: Lost}", STATE_AILING,
         "has lost its volume"},
        {CORE("Pod") "status: {phase: Succeeded}", STATE_READY},
        {CORE("Pod") "status: {conditions: [{type: Ready, status: 'True'}]}", STATE_READY},
        {CORE("Pod") "status: {phase: Failed, conditions: [{type: PodScheduled, status: 'False'}]}",
         STATE_AILING, "has failed"},
        {CORE("Pod") "status: {containerStatuses: "
                     "[{name: a, state: {waiting: {reason: RunContainerError}}}]}",
         STATE_AILING, "cannot start the container a (RunContainerError)"},
        {WIDGET "status: {conditions: [{type: Stalled, status: 'True'}]}", STATE_AILING,
         "is stalled (no reason given)"},
        {WIDGET "spec: {}", STATE_READY},
        {WIDGET "status: {observedGeneration: 1}", STATE_BUSY,
         "has not been seen by its controller"},
        {WIDGET "status: {conditions: [{type: Ready, status: 'False', reason: Cold}]}", STATE_BUSY,
         "is not ready (Cold)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strconcat("{", rows[i].object, "}", NULL);
        g_autoptr(json_t) object = value_of(text);
        g_auto(Health) health = health_of(object);
        if (health.state != rows[i].state || !same(health.trouble, rows[i].trouble))
            fail_msg("%s: %s", text, health.trouble ? health.trouble : "healthy");
    }
}

static Resolved resolve_chart(const char *properties)
{
    g_autofree char *text =
        g_strdup_printf("{variables: {size: {type: integer, default: 2}, word: {default: '2'}, "
                        "key: {type: secret}},"
                        " software: {chart: {web: {chart: 'oci://example.test/web', %s}}}}",
                        properties);
    g_autoptr(json_t) blueprint = value_of(text), values = value_of("{key: hush}");
    return resolve_json(blueprint, (Inputs){"kubernetes", values});
}

TEST(values_keep_their_types_and_know_their_secrets)
{
    g_auto(Resolved) resolved = resolve_chart(
        "version: 1.0.0, values: {a: ((size)), b: ((word)), c: [null, 1.5, {d: ((key))}], e: ''}");
    assert_string_equal(resolved.report, "");
    const json_t *values =
        json_at(design_find(resolved.design, "software.chart.web")->properties, "values");
    assert_true(value_is_secret(values));

    g_autoptr(json_t) both = json_pack("[Oo]", values, value_secrets_in(values));
    g_autoptr(json_t) plain = value_resolve(both, NULL, NULL);
    g_autoptr(json_t) expected =
        value_of("[{a: 2, b: '2', c: [null, 1.5, {d: hush}], e: ''}, [hush]]");
    assert_true(json_equal(plain, expected));
}

TEST(what_a_chart_cannot_have_is_reported)
{
    static const char *const rows[][2] = {
        {"version: 1.0.0, values: {a: {$reference: [x, id]}}", "this key is reserved"},
        {"version: 1.0.0, values: {((key)): 1}", "is a secret"},
        {"version: 1.0.0, values: {a: ((kye))}", "names no variable"},
        {"version: 1.0.0, values: [1]", "mapping"},
        {"version: ^1.0.0", "one exact version"},
        {"values: {}", "version: it is required"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(Resolved) resolved = resolve_chart(rows[i][0]);
        if (!strstr(resolved.report, rows[i][1]))
            fail_msg("%s: %s", rows[i][0], resolved.report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_covers_whole_segments_of_plain_urls),
        cmocka_unit_test(objects_are_judged_by_their_status),
        cmocka_unit_test(values_keep_their_types_and_know_their_secrets),
        cmocka_unit_test(what_a_chart_cannot_have_is_reported),
    };
    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
