#include "daemon/support/background.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

STAILQ_HEAD(task_list, task);

struct background {
    pthread_t thread;
    int doorbell;
    struct event *rung;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wake;
    struct task_list waiting;
    struct task_list done;
    bool stopping;
};

static struct task *
pop_task(struct task_list *list)
{
    struct task *task = STAILQ_FIRST(list);
    if (task)
        STAILQ_REMOVE_HEAD(list, link);
    return task;
}

static void *
run_tasks(void *context)
{
    struct background *background = context;
    /* A batch thread gets its share of the processor, but never preempts a reply. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});

    pthread_mutex_lock(&background->lock);
    while (!background->stopping || !STAILQ_EMPTY(&background->waiting)) {
        struct task *task = pop_task(&background->waiting);
        if (!task) {
            pthread_cond_wait(&background->wake, &background->lock);
            continue;
        }
        pthread_mutex_unlock(&background->lock);
        task->run(task);
        pthread_mutex_lock(&background->lock);
        STAILQ_INSERT_TAIL(&background->done, task, link);
        eventfd_write(background->doorbell, 1);
    }
    pthread_mutex_unlock(&background->lock);
    return NULL;
}

static void
finish_tasks(evutil_socket_t doorbell, short events, void *context)
{
    (void)events;
    struct background *background = context;
    struct task_list done = STAILQ_HEAD_INITIALIZER(done);
    eventfd_read(doorbell, &(eventfd_t){0});

    pthread_mutex_lock(&background->lock);
    STAILQ_CONCAT(&done, &background->done);
    pthread_mutex_unlock(&background->lock);
    for (struct task *task; (task = pop_task(&done));)
        task->finish(task);
}

static void
free_background(struct background *background)
{
    if (background->rung)
        event_free(background->rung);
    if (background->doorbell >= 0)
        close(background->doorbell);
    free(background);
}

struct background *
background_create(struct event_base *base)
{
    struct background *background = malloc(sizeof *background);
    if (!background)
        return NULL;
    *background = (struct background){
        .doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = PTHREAD_COND_INITIALIZER,
        .waiting = STAILQ_HEAD_INITIALIZER(background->waiting),
        .done = STAILQ_HEAD_INITIALIZER(background->done),
    };
    background->rung =
        event_new(base, background->doorbell, EV_READ | EV_PERSIST, finish_tasks, background);
    if (background->doorbell >= 0 && background->rung && event_add(background->rung, NULL) == 0 &&
        pthread_create(&background->thread, NULL, run_tasks, background) == 0)
        return background;
    free_background(background);
    return NULL;
}

void
background_destroy(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    background->stopping = true;
    pthread_mutex_unlock(&background->lock);
    pthread_cond_signal(&background->wake);
    pthread_join(background->thread, NULL);
    finish_tasks(background->doorbell, 0, background);
    free_background(background);
}

void
background_submit(struct background *background, struct task *task)
{
    pthread_mutex_lock(&background->lock);
    STAILQ_INSERT_TAIL(&background->waiting, task, link);
    pthread_mutex_unlock(&background->lock);
    pthread_cond_signal(&background->wake);
}
