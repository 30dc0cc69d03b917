/* One thread that runs slow tasks in order, so that the event loop never waits for a disk. */
#ifndef DAEMON_SUPPORT_BACKGROUND_H
#define DAEMON_SUPPORT_BACKGROUND_H

#include <event2/event.h>
#include <sys/queue.h>

/* The first member of a struct that holds the task's arguments and results. */
struct task {
    void (*run)(struct task *task);    /* on the thread */
    void (*finish)(struct task *task); /* afterwards, on the event loop */
    STAILQ_ENTRY(task) link;
};

struct background *background_create(struct event_base *base);

/* Runs and finishes every task first. */
void background_destroy(struct background *background);

void background_submit(struct background *background, struct task *task);

#endif
