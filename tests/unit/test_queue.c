/* The queue on one thread, in made-up time. test_queue_threads.c has real threads. */
#include "values.h"

#include "controller/runtime/queue.h"

static Queue *queue;
static Micros now;

/* These two are linked in place of common/clock.c's, so time passes only while the queue waits. */
Micros clock_now(void)
{
    return now;
}

void clock_wait(pthread_cond_t *condition G_GNUC_UNUSED, pthread_mutex_t *mutex G_GNUC_UNUSED,
                Micros duration)
{
    now += duration;
}

static int set_up(void **state G_GNUC_UNUSED)
{
    queue = queue_new();
    now = 0;
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    queue_free(queue);
    return 0;
}

static void raise_flag(Job *job G_GNUC_UNUSED, void *flag)
{
    *(bool *)flag = true;
}

/* Called from a job, it stands for the other workers, who go on while that job runs. */
static void work_for(Micros duration)
{
    bool over = false;
    const Task alarm = {raise_flag, &over};
    queue_add_after(queue, &alarm, "alarm", duration);
    while (!over)
        assert_true(queue_work(queue));
}

/* Steps are parted by commas, and times are in milliseconds:
 *
 *   add JOB, routine JOB, after JOB TIME   queue a job
 *   again TIME, hold TIME                  run again after so long; go on running for so long
 *   enter LANE WIDTH                       ends the run if it is turned away
 *
 * "|" parts a job's first run from its second, and so on; the last part repeats. The trace has
 * JOB@TIME for each run, with "!" if it was turned away. */
typedef struct {
    const char *rule;
    const char *start;
    const char *jobs[4]; /* a to d */
    const char *trace;
} Story;

static const Story stories[] = {
    {"urgent first, then in order, each once",
     "routine a,routine b,add c,add d,add c,routine a",
     {0},
     "c@0 d@0 a@0 b@0"},
    {"an add during a run that is turned away is not lost",
     "add a,add b",
     {"enter L 1,hold 10", "add b,enter L 1|"},
     "a@0 b@0! b@0"},
    {"priority rises", "routine a,routine b,add b", {0}, "b@0 a@0"},
    {"priority never falls", "add a,add b,routine a", {0}, "a@0 b@0"},
    {"never twice at once, and once afterwards",
     "add a",
     {"add a,add a,add b,hold 10|"},
     "a@0 b@0 a@10"},
    {"a routine repeat waits its turn", "add a", {"routine b,routine a|"}, "a@0 b@0 a@0"},
    {"a repeat has the best priority given",
     "routine a",
     {"routine b,routine a,add a,routine a|"},
     "a@0 a@0 b@0"},

    {"namespaces take turns",
     "add a/1,add a/2,add a/3,add b/1,add c/1,add b/2",
     {0},
     "a/1@0 b/1@0 c/1@0 a/2@0 b/2@0 a/3@0"},
    {"urgent work does not starve routine work",
     "routine b,routine c,add a/1,add a/2,add a/3,add a/4,add a/5",
     {0},
     "a/1@0 a/2@0 a/3@0 b@0 a/4@0 a/5@0 c@0"},
    {"namespaces take turns at a lane",
     "add c,add a/1,add a/2,add a/3,after b 5",
     {"enter L 1", "enter L 1", "enter L 1,hold 10"},
     "c@0 a/1@0! a/2@0! a/3@0! b@5! a/1@10 b@10 a/2@10 a/3@10"},
    {"a busy lane does not starve other work",
     "add c,add a/1,add a/2,add a/3,add a/4",
     {"enter L 1", 0, "enter L 1,hold 10,add b"},
     "c@0 a/1@0! a/2@0! a/3@0! a/4@0! a/1@10 a/2@10 a/3@10 b@10 a/4@10"},

    {"timers fire in order", "after a 30,after b 10,after c 20", {0}, "b@10 c@20 a@30"},
    {"the earlier delay stands", "after a 30,after a 10,after b 20,after b 40", {0}, "a@10 b@20"},
    {"a run cancels the timer", "after a 30,add a", {0}, "a@0"},
    {"a job sets its own timer", "add a", {"again 10|again 25|"}, "a@0 a@10 a@35"},
    {"a timer waits for the run to end", "add a", {"again 5,hold 10|"}, "a@0 a@10"},
    {"a due timer goes before routine work", "routine a,routine b,after c 0", {0}, "c@0 a@0 b@0"},

    {"turns are handed over in order",
     "add a,add d,add b,add c",
     {"enter L 1,hold 10", "enter L 1,hold 10", "enter L 1", "enter L 1,hold 10"},
     "a@0 d@0! b@0! c@0! d@10 b@20 c@30"},
    {"a lane lets in as many as it is wide",
     "add a,add b,add c,add d",
     {"enter L 2,hold 50", "enter L 2,hold 10", "enter L 2,hold 10", "enter L 2"},
     "a@0 b@0 c@0! d@0! c@10 d@20"},
    {"a newcomer cannot take a turn that is granted",
     "add a,add b",
     {"enter L 1,hold 10,add c", "enter L 1|hold 5,enter L 1", "enter L 1"},
     "a@0 b@0! b@10 c@10! c@15"},
    {"an unused turn is passed on",
     "add a,add b,add c",
     {"enter L 1,hold 10", "enter L 1|hold 5", "enter L 1"},
     "a@0 b@0! c@0! b@10 c@15"},
    {"entering twice takes one turn",
     "add a,add b",
     {"enter L 2,enter L 2,hold 10", "enter L 2"},
     "a@0 b@0"},
    {"a routine add leaves a waiting job in line",
     "add a,add b",
     {"enter L 1,hold 5,routine b,hold 5", "enter L 1"},
     "a@0 b@0! b@10"},
    {"an urgent add runs a waiting job, which loses its place",
     "add a,add b,add c",
     {"enter L 1,hold 5,add b,hold 5", "enter L 1", "enter L 1"},
     "a@0 b@0! c@0! b@5! c@10 b@10"},
    {"a job that has left the line frees the lanes that it kept",
     "add a,add b,add c",
     {"enter M 1,hold 5,add b,hold 5", "enter L 1,enter M 1|", "enter L 1"},
     "a@0 b@0! c@0! b@5 c@5"},
    {"a job keeps its first lane while it waits for its second",
     "add a,add b,add c,add d",
     {"enter M 1,hold 10", "enter L 1,enter M 1,hold 5", "enter L 1", "enter N 1"},
     "a@0 b@0! c@0! d@0 b@10 c@15"},
    {"a job that now waits elsewhere gives up the turns it did not use",
     "add a,add b,add c,add d",
     {"enter N 1,hold 20", "enter M 1,hold 10", "enter L 1,enter M 1|enter N 1",
      "enter L 1,enter M 1"},
     "a@0 b@0 c@0! d@0! c@10! d@10 c@20"},
};

static struct {
    const Story *story;
    Task task;
    unsigned runs[4];
    GString *trace;
} telling;

static void perform(Job *job, const char *script)
{
    g_auto(GStrv) steps = g_strsplit(script, ",", 0);
    for (char **step = steps; *step; step++) {
        g_auto(GStrv) words = g_strsplit(*step, " ", 0);
        const char *verb = words[0];
        int64_t number = g_ascii_strtoll(words[g_strv_length(words) - 1], NULL, 10);

        if (same(verb, "add") || same(verb, "routine")) {
            queue_add(queue, &telling.task, words[1],
                      same(verb, "add") ? PRIORITY_URGENT : PRIORITY_ROUTINE);
        } else if (same(verb, "after")) {
            queue_add_after(queue, &telling.task, words[1], number * MILLISECOND);
        } else if (same(verb, "again")) {
            job_again(job, number * MILLISECOND);
        } else if (same(verb, "hold")) {
            work_for(number * MILLISECOND);
        } else if (!same(verb, "enter")) {
            fail_msg("\"%s\" is not a step", *step);
        } else if (!job_enter(job, words[1], (unsigned)number)) {
            g_string_append_c(telling.trace, '!');
            return;
        }
    }
}

static void act(Job *job, void *context G_GNUC_UNUSED)
{
    int who = *job_name(job) - 'a';
    g_string_append_printf(telling.trace, " %s@%d", job_name(job), (int)(now / MILLISECOND));
    if (!telling.story->jobs[who])
        return;
    g_auto(GStrv) parts = g_strsplit(telling.story->jobs[who], "|", 0);
    unsigned run = telling.runs[who]++;
    perform(job, parts[MIN(run, g_strv_length(parts) - 1)]);
}

static void tell(void **state)
{
    const Story *story = *state;
    g_autoptr(GString) trace = g_string_new(NULL);
    telling = (__typeof__(telling)){.story = story, .task = {act}, .trace = trace};

    perform(NULL, story->start);
    work_for(SECOND);
    assert_string_equal(g_strchug(trace->str), story->trace);
}

TEST(one_name_under_two_tasks_is_two_jobs)
{
    bool ran[2] = {0};
    const Task tasks[] = {{raise_flag, &ran[0]}, {raise_flag, &ran[1]}};
    for (EACH_ROW(task, tasks))
        queue_add(queue, task, "a", PRIORITY_URGENT);
    work_for(SECOND);
    assert_true(ran[0] && ran[1]);
}

static void count_calls(Job *job, void *counts)
{
    now += SECOND;
    g_string_append_printf(counts, "%u", queue_count_calls(queue, 0));
    assert_true(job_enter(job, "L", 1));
    now += SECOND;
    job_calls_out(job);
    g_string_append_printf(counts, "%u%u", queue_count_calls(queue, SECOND - 1),
                           queue_count_calls(queue, SECOND));
}

TEST(a_call_counts_from_the_first_lane_to_the_end_of_the_run)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    const Task task = {count_calls, counts};
    queue_add(queue, &task, "a", PRIORITY_URGENT);
    assert_true(queue_work(queue));
    assert_string_equal(counts->str, "010");
    assert_int_equal(queue_count_calls(queue, 0), 0);
}

TEST(a_dismissal_ends_that_many_workers_and_loses_no_job)
{
    bool ran = false;
    const Task task = {raise_flag, &ran};
    queue_add(queue, &task, "a", PRIORITY_URGENT);
    queue_dismiss(queue, 2);
    assert_false(queue_work(queue) || queue_work(queue) || ran);
    assert_true(queue_work(queue) && ran);
}

/* More runs than a delay has bits to be doubled in. */
#define RUNS 80
#define GOOD_RUN 70

static void fail_but_once(Job *job, void *context)
{
    GArray *times = g_array_append_val(context, now);
    if (times->len - 1 == GOOD_RUN)
        job_again(job, SECOND);
    else if (times->len < RUNS)
        job_retry(job, 5 * SECOND);
}

TEST(retries_back_off_to_the_longest_and_start_over_after_a_success)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(Micros));
    const Task task = {fail_but_once, times};
    queue_add(queue, &task, "a", PRIORITY_URGENT);
    work_for(30 * MINUTE);
    assert_int_equal(times->len, RUNS);

    Micros full = 100 * MILLISECOND, last = 0;
    int changes = 0;
    for (int run = 0; run + 1 < RUNS; run++) {
        Micros delay = g_array_index(times, Micros, run + 1) - g_array_index(times, Micros, run);
        if (run == GOOD_RUN) {
            assert_int_equal(delay, SECOND);
            full = 100 * MILLISECOND;
            continue;
        }
        assert_in_range(delay, full * 8 / 10, full);
        changes += delay != last;
        last = delay;
        full = MIN(2 * full, 5 * SECOND);
    }
    assert_true(changes > RUNS / 2); /* delays at the longest still differ, by their jitter */
}

static void close_meanwhile(Job *job G_GNUC_UNUSED, void *quiet)
{
    *(bool *)quiet = queue_close(queue, 3 * SECOND);
}

TEST(closing_starts_nothing_and_waits_only_so_long)
{
    bool quiet = true, ran = false;
    const Task closer = {close_meanwhile, &quiet}, other = {raise_flag, &ran};
    queue_add(queue, &closer, "a", PRIORITY_URGENT);
    queue_add(queue, &other, "b", PRIORITY_URGENT);
    queue_add_after(queue, &other, "c", SECOND);

    assert_true(queue_work(queue));
    assert_false(quiet);
    assert_false(queue_work(queue));
    assert_false(ran);
    assert_true(queue_close(queue, MINUTE));
    assert_int_equal(now, 3 * SECOND);
}

int main(void)
{
    struct CMUnitTest told[G_N_ELEMENTS(stories)];
    for (EACH_ROW(story, stories))
        told[story - stories] =
            (struct CMUnitTest){story->rule, tell, set_up, tear_down, (void *)story};

    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(one_name_under_two_tasks_is_two_jobs, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_call_counts_from_the_first_lane_to_the_end_of_the_run,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_dismissal_ends_that_many_workers_and_loses_no_job, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            retries_back_off_to_the_longest_and_start_over_after_a_success, set_up, tear_down),
        cmocka_unit_test_setup_teardown(closing_starts_nothing_and_waits_only_so_long, set_up,
                                        tear_down),
    };
    g_random_set_seed(1);
    return cmocka_run_group_tests(told, NULL, NULL) + cmocka_run_group_tests(tests, NULL, NULL);
}
