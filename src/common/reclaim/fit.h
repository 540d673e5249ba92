/*
 * fit.h - whether a job would fit, kept up to date as other jobs go and return
 *
 * The model starts from what the cluster's nodes have free. It knows amounts on
 * nodes, not sockets, cores or feature counts. So it may
 * say that a job fits where the scheduler's selector would not place it, and
 * the selector has the last word. It does not err the other way.
 */
#ifndef COP_FIT_H
#define COP_FIT_H

#include "src/common/ledger/claim.h"
#include "src/common/cluster/request.h"

typedef struct cop_candidate cop_candidate_t;
typedef struct cop_holding cop_holding_t;

/* A node that the job could use. Arrays go by the model's dimensions. */
typedef struct cop_fit_node {
	uint32_t node;
	uint32_t group;
	bool required;
	bool usable; /* the node could give the job its minimum */
	bool picked; /* by the selector, when it last agreed */
	int occupants;
	double *free, *least, *offer;
	cop_holding_t *holdings;
	struct cop_fit_node *next_in_group;
} cop_fit_node_t;

/* What a candidate has on a node */
struct cop_holding {
	cop_candidate_t *candidate;
	cop_fit_node_t *fit_node;
	const cop_tres_t *tres;
	cop_holding_t *next_on_node;
	const cop_tres_t *other; /* suspend.c swaps this with tres */
};

/* A running job, with all its components */
struct cop_candidate {
	cop_job_t *job;
	cop_holding_t *holdings;
	uint32_t holding_count;
	double *frees; /* of each of the model's needs */
	bool gone;

	/* The rest is for the search. */
	bool open; /* may be chosen */
	double cost; /* above 0 */
	double size, age; /* the two factors of the work that would be lost */
	int64_t late; /* seconds from the end of a grace to the job's own end */
	/* The claimant lacks these on the candidate's nodes */
	cop_mask_t lacked;
	cop_obstacle_t bar;

	/* For suspend.c */
	double *other_frees; /* it swaps this with frees */
	bool is_split; /* it can go whole, or give up only its CPUs */
	bool may_suspend; /* and it holds no licence or ceiling that is needed
			   */
	bool suspends; /* its holdings are only its CPUs */
	bool yields; /* it is suspended, and the claimant may have its CPUs */
};

typedef struct {
	const cop_request_t *request;
	int dimensions;
	int resource[COP_MAX_RESOURCES]; /* of each dimension */
	/* The most that is of use on one node */
	double most[COP_MAX_RESOURCES];

	cop_fit_node_t *nodes;
	uint32_t node_count;
	cop_candidate_t *candidates;
	uint32_t candidate_count;

	/* What must be freed wherever it is: licences, room under a ceiling */
	double *needs;
	uint32_t need_count;

	uint32_t groups, max_groups; /* switches; 0 where they do not bind */
	uint32_t segment; /* the request's, where groups bind */
	uint64_t work; /* grows with the time spent */

	struct cop_fit_sums *sums;
} cop_fit_model_t;

typedef struct {
	uint32_t nodes, candidates, holdings, needs; /* at most */
} cop_fit_bounds_t;

/* EACH_CANDIDATE (each, model) { ... } */
#define EACH_CANDIDATE(each, model)                                            \
	for (cop_candidate_t *each = (model)->candidates; /* NOLINT */         \
	     (each) < (model)->candidates + (model)->candidate_count;          \
	     (each)++)

/* RET whether the selector last put the job on one of the candidate's nodes */
static inline bool cop_candidate_is_picked(const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < candidate->holding_count; i++)
		if (candidate->holdings[i].fit_node->picked)
			return true;
	return false;
}

/* Borrows request. */
extern cop_fit_model_t *cop_fit_create(const cop_request_t *request,
				       const cop_fit_bounds_t *bounds);

/* Accepts NULL. */
extern void cop_fit_destroy(cop_fit_model_t *model);

/* The node starts with what it has free now. */
extern cop_fit_node_t *cop_fit_add_node(cop_fit_model_t *model, uint32_t index,
					const cop_node_t *node);

/* Makes a node useless to the job, whichever candidates go. */
extern void cop_fit_close_node(const cop_fit_model_t *model,
			       cop_fit_node_t *fit_node,
			       const cop_node_t *node);

/* Adds (sign 1) a use that the node does not count, or takes one off. */
extern void cop_fit_occupy(const cop_fit_model_t *model,
			   cop_fit_node_t *fit_node, const cop_tres_t *tres,
			   int sign);

extern cop_candidate_t *cop_fit_add_candidate(cop_fit_model_t *model,
					      cop_job_t *job);

/* Notes what the last candidate added would free of the node by going. */
extern void cop_fit_add_holding(cop_fit_model_t *model,
				cop_fit_node_t *fit_node,
				const cop_tres_t *tres,
				cop_candidate_t *candidate);

/* Ends the building. Only then may the functions below be called. */
extern void cop_fit_open(cop_fit_model_t *model);

extern void cop_fit_set_gone(cop_fit_model_t *model, cop_candidate_t *candidate,
			     bool gone);

/*
 * Sets offer to what the node would give the job with that much free.
 * RET whether the node would be usable
 */
extern bool cop_fit_offer(const cop_fit_model_t *model,
			  const cop_fit_node_t *fit_node, const double *free,
			  int occupants, double *offer);

/* RET the part of the job, from 0 to 1, that one node's offer is worth */
extern double cop_fit_worth(const cop_fit_model_t *model, const double *offer);

extern bool cop_fit_nodes_fit(cop_fit_model_t *model);

/* RET whether the candidate frees something of a need that is not met */
extern bool cop_fit_needs(const cop_fit_model_t *model,
			  const cop_candidate_t *candidate);

extern bool cop_fit_fits(cop_fit_model_t *model);

#endif
