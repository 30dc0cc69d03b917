/* /metrics for Prometheus and /health for a load balancer. They show only totals. */
#ifndef DAEMON_SERVER_METRICS_H
#define DAEMON_SERVER_METRICS_H

struct server;

/* NULL, with the cause logged, on failure. To be freed with evhttp_free. */
struct evhttp *metrics_serve(struct server *server, const char *host_and_port);

#endif
