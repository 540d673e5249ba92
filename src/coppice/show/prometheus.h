/* prometheus.h - a status in Prometheus's text form */
#ifndef COP_PROMETHEUS_H
#define COP_PROMETHEUS_H

#include <stdio.h>

#include "src/common/report/json.h"

extern void cop_prometheus_write(json_object *status, FILE *out);

#endif
