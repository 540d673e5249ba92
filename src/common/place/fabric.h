/* fabric.h - the switch tree: which nodes sit under which switch */
#ifndef COP_FABRIC_H
#define COP_FABRIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "src/common/util/error.h"

/* Numbers of nodes or of switches, borrowed from their owner. */
typedef struct {
	const uint32_t *at;
	size_t count;
} cop_ids_t;

/* A switch as configured. A switch without children is a leaf. */
typedef struct {
	cop_ids_t nodes;
	cop_ids_t children;
} cop_switch_spec_t;

typedef struct {
	cop_ids_t nodes; /* rising */
	cop_ids_t children; /* by rising order */
	uint32_t level; /* 0 for a leaf, else one above its highest child */
	uint64_t order; /* unique; rises with the lowest node below it */
	uint64_t price; /* above that of all lower switches together; leaf: 0 */
} cop_switch_t;

/*
 * Read only. Switches keep their configured numbers. A switch with the same
 * nodes or children as an earlier switch is left out of every list, so a tree
 * with redundant spines is a plain tree here.
 */
typedef struct {
	size_t node_count;
	size_t switch_count;
	cop_switch_t *switches;
	cop_ids_t *node_leaves; /* by node: the leaves that it is on */
	cop_ids_t leaves; /* by rising order */
	cop_ids_t roots; /* by rising order */
	bool shares_nodes; /* some node is on several leaves */
	uint32_t *store; /* holds all the lists */
	size_t stored;
} cop_fabric_t;

/*
 * Keeps no pointer into specs. Caller frees with cop_fabric_destroy().
 * RET the fabric, or NULL with err set: "switch 3 has unknown child 9"
 */
extern cop_fabric_t *cop_fabric_create(size_t node_count,
				       const cop_switch_spec_t *specs,
				       size_t switch_count, cop_error_t *err);

/* RET a new fabric that has all nodes on one leaf */
extern cop_fabric_t *cop_fabric_create_flat(size_t node_count);

/* Accepts NULL. */
extern void cop_fabric_destroy(cop_fabric_t *fabric);

/* RET 0, or -1 with err naming the first broken invariant */
extern int cop_fabric_check(const cop_fabric_t *fabric, cop_error_t *err);

#endif
