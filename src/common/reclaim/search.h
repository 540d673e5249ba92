/* search.h - the state of one search for victims, for this folder alone */
#ifndef COP_SEARCH_H
#define COP_SEARCH_H

#include "src/common/reclaim/fit.h"
#include "src/common/reclaim/victim_search.h"

/* Seconds of a victim's run that are worth sparing it for */
#define COP_WORTH_SAVING 3600

/* A licence, or room under a ceiling or guarantee, that the claimant lacks */
typedef struct {
	const cop_share_t *share; /* NULL for a licence */
	int resource;
	double amount;
	bool of_guarantee; /* which idle jobs do not use */
} cop_need_t;

/* How far down a victim's queue may be taken */
typedef enum {
	COP_TO_TARGET,
	COP_TO_GUARANTEE,
	COP_TO_NOTHING, /* by an express job */
	COP_DEPTHS
} cop_depth_t;

typedef struct cop_shortlist cop_shortlist_t;

typedef struct {
	cop_reclaim_t *reclaim;
	cop_ledger_t *ledger;
	cop_whatif_t *whatif; /* counts the model's gone jobs as gone too */
	cop_job_t *job;
	cop_job_part_t *job_part;
	unsigned all_rights;
	unsigned rights; /* those that the present search goes by */
	cop_request_t request;
	cop_request_t on_nodes; /* the request without its licences */
	cop_nodes_t *eligible;

	cop_reach_t reach;
	bool own_only; /* the search keeps to the queue's own nodes */
	/* Only borrowed and idle jobs may be victims, unless this is set. */
	bool takes_guaranteed;
	const cop_share_t *fits; /* the deepest guarantee that the job fits */
	/*
	 * The team, if the job has higher teammates, and the deepest guarantee
	 * from there up that the job fits. Either may be NULL.
	 */
	const cop_queue_t *team;
	const cop_share_t *team_fits;
	/* The resources by which the job fits that guarantee */
	cop_mask_t judged;
	/* The class guaranteed must have these types, if it asks for any GPU.
	 */
	cop_mask_t types;
	bool refused; /* the model has seen room where the selector did not */
	bool outgrown; /* the job came out larger than its rights cover */
	cop_depth_t depth;
	cop_vec_t needs; /* cop_need_t */
	cop_vec_t kept_tres; /* from cop_search_keep_tres() */
	cop_shortlist_t *shortlist; /* NULL if the model has all nodes */
	cop_fit_model_t *model;

	cop_alloc_t *alloc; /* where the selector last put the job */
} cop_victim_search_t;

/* Such a search may also make the job a guest on other queues' OwnNodes. */
static inline bool cop_search_takes_only_idle(const cop_victim_search_t *search)
{
	return search->rights == COP_RIGHT_IDLE && !search->own_only;
}

/* RET whether the search may put the job on that node */
static inline bool cop_search_may_use(const cop_victim_search_t *search,
				      uint32_t node)
{
	const cop_queue_t *owner = search->ledger->cluster.nodes[node].owner;

	if (!cop_nodes_has(search->eligible, node))
		return false;
	if (cop_search_takes_only_idle(search))
		return true;
	return owner ? owner == search->job_part->assoc->queue->owner :
		       !search->own_only;
}

/* room.c: RET the greatest depth that the search's grounds allow */
extern cop_depth_t cop_search_deepest(const cop_victim_search_t *search);

/* room.c: RET when the job's last component ends, if it keeps to its limit */
extern time_t cop_search_end(const cop_victim_search_t *search,
			     const cop_job_t *job);

/* room.c: RET the seconds from a grace's end to the job's own */
extern int64_t cop_search_lateness(const cop_victim_search_t *search,
				   const cop_job_t *job);

/* model.c: adds to the search's needs, which its model then has too. */
extern void cop_search_find_needs(cop_victim_search_t *search);

/* model.c: makes the search's model from the cluster, with no job gone. */
extern void cop_search_build_model(cop_victim_search_t *search);
extern void cop_search_free_model(cop_victim_search_t *search);

/* model.c: RET a copy of tres that lasts until the model is freed */
extern const cop_tres_t *cop_search_keep_tres(cop_victim_search_t *search,
					      const cop_tres_t *tres);

/* trial.c: asks the selector; on success, replaces the search's allocation. */
extern bool cop_search_confirm(cop_victim_search_t *search);

/* rights.c: RET whether the job's grounds cover its real size */
extern bool cop_rights_cover(const cop_victim_search_t *search,
			     const cop_alloc_t *alloc);

/* rights.c: RET what keeps the job from being this claimant's victim at all */
extern cop_obstacle_t cop_rights_bar(const cop_victim_search_t *search,
				     const cop_job_t *job);

/* rights.c: RET the grounds on which the candidate may go next, or NULL */
extern const char *cop_rights_grounds(const cop_victim_search_t *search,
				      const cop_candidate_t *candidate);

/* rights.c: RET whether the job is barred for every claimant */
extern bool cop_rights_is_shielded(const cop_victim_search_t *search,
				   const cop_job_t *job);

/*
 * rights.c: RET whether a job that is neither shielded nor a guest could be a
 * victim at the search's depth, if the claimant lacked all that it holds
 */
extern bool cop_rights_may_take(const cop_victim_search_t *search,
				cop_job_t *job);

/* rights.c, then cost.c: the three ranks of a job's cost, from the highest */
extern bool cop_rights_over_soft(const cop_victim_search_t *search,
				 const cop_job_t *job);
extern bool cop_rights_can_requeue(const cop_job_t *job);
extern double cop_rights_loss(const cop_ledger_t *ledger, cop_job_t *job);

/*
 * cost.c: sets the cost of each open candidate.
 * RET whether the costs count the rank of soft limits
 */
extern bool cop_rights_price(const cop_victim_search_t *search);

/* cost.c: RET the largest part of the pool in tres, and of which resource */
extern double cop_dominant_share(const cop_queue_assoc_t *assoc,
				 const cop_tres_t *tres, int *resource);

/*
 * cost.c: fills in resource, ran, lost and loss.
 * RET the victim's share of pools
 */
extern double cop_preemption_measure(const cop_ledger_t *ledger,
				     cop_preemption_t *preemption);

/* figures.c: fills in the figures for the grounds, before the victim goes. */
extern void cop_preemption_justify(const cop_victim_search_t *search,
				   const cop_candidate_t *victim,
				   cop_preemption_t *preemption);

#endif
