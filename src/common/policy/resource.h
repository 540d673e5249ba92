/* resource.h - the table of resource names, and sets of resources */
#ifndef COP_RESOURCE_H
#define COP_RESOURCE_H

#include <stdint.h>

#define COP_MAX_RESOURCES 64

/* Every table starts with these. GRES and licences follow. */
enum {
	COP_JOBS,
	COP_CPU,
	COP_MEM,
	COP_NODE,
	COP_FIRST_NAMED
};

/* A set of resources, a bit each */
typedef uint64_t cop_mask_t;

#define COP_BIT(resource) ((cop_mask_t) 1 << (resource))

/* COP_EACH_BIT (resource, mask) { ... }, in rising order */
#define COP_EACH_BIT(resource, mask)                                           \
	for (cop_mask_t resource##_left = (mask), resource;                    \
	     resource##_left &&                                                \
	     ((resource) = __builtin_ctzll(resource##_left), 1);               \
	     resource##_left &= resource##_left - 1)

/* Names as Slurm writes TRES: cpu, gres/gpu, gres/gpu:a100, license/x */
typedef struct {
	int count;
	char *names[COP_MAX_RESOURCES];
} cop_resources_t;

extern void cop_resources_init(cop_resources_t *table);
extern void cop_resources_free(cop_resources_t *table);

/* Ignores letter case. RET the index, or -1 */
extern int cop_resources_find(const cop_resources_t *table, const char *name);

/*
 * Finds or adds name. Adding gres/gpu:a100 also adds gres/gpu.
 * RET the index, or -1 if the table is full
 */
extern int cop_resources_add(cop_resources_t *table, const char *name);

/* RET the index of gres/gpu for gres/gpu:a100, and -1 for other kinds */
extern int cop_resources_untyped(const cop_resources_t *table, int resource);

#endif
