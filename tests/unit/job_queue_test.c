#include "daemon/server/job.h"
#include "daemon/server/queue.h"
#include "tests/support/test.h"
#include "util/text.h"

struct scene {
    struct tenants tenants;
    struct queue queue;
    VECTOR(struct tenant *) held;
};

static struct scene *
start_scene(int workers)
{
    struct scene *scene = ARENA_NEW(test_arena(), struct scene);
    assert_true(tenants_create(&scene->tenants));
    queue_init(&scene->queue, workers);
    return scene;
}

static void
end_scene(struct scene *scene)
{
    for_each_item (tenant, &scene->held)
        tenant_release(*tenant);
    tenants_destroy(&scene->tenants);
}

static void
submit(struct scene *scene, const char *user, const char *app, enum urgency urgency, int count)
{
    struct tenant *tenant = tenant_find(&scene->tenants, user, app);
    VECTOR_PUSH(test_arena(), &scene->held, tenant);
    for (int i = 0; i < count; i++) {
        struct job *job = ARENA_NEW(test_arena(), struct job);
        *job = (struct job){.tenant = tenant, .urgency = urgency};
        queue_add(&scene->queue, job);
    }
}

/* Starts every job that may start, and names their tenants in order. */
static const char *
start_jobs(struct scene *scene)
{
    struct text names = {.arena = test_arena()};
    for (struct job *job; (job = queue_take(&scene->queue));) {
        tenant_charge(job->tenant,
                      (struct load){.workers = 1, .live_workers = job->urgency == URGENCY_LIVE});
        text_printf(&names, "%s ", job->tenant->name);
    }
    return text_string(&names);
}

TEST(workers_are_shared_among_users_first_and_then_among_apps)
{
    struct scene *scene = start_scene(8);
    submit(scene, "ann", "a", URGENCY_LIVE, 10);
    submit(scene, "ann", "b", URGENCY_LIVE, 10);
    submit(scene, "bob", "", URGENCY_LIVE, 10);
    assert_string_equal(start_jobs(scene), "ann/a bob/ ann/b bob/ ann/a bob/ ann/b bob/ ");
    end_scene(scene);
}

TEST(a_user_cannot_take_every_spare_by_inventing_apps)
{
    struct scene *scene = start_scene(1);
    for (int i = 0; i < 100; i++)
        submit(scene, "ann", arena_printf(test_arena(), "%d", i), URGENCY_LIVE, 2);
    start_jobs(scene);
    assert_int_equal(scene->tenants.load.workers, 2 + 8);
    submit(scene, "bob", "", URGENCY_LIVE, 2);
    assert_string_equal(start_jobs(scene), "bob/ ");
    end_scene(scene);
}

TEST(running_warm_ups_do_not_hold_back_live_work)
{
    struct scene *scene = start_scene(2);
    submit(scene, "ann", "", URGENCY_BACKGROUND, 5);
    assert_string_equal(start_jobs(scene), "ann/ ann/ ");
    submit(scene, "ann", "", URGENCY_LIVE, 5);
    assert_string_equal(start_jobs(scene), "ann/ ann/ ");
    assert_int_equal(scene->tenants.load.live_workers, 2);
    end_scene(scene);
}
