/*
 * room.h - a fast model of whether a job would fit, as other jobs go
 *
 * It knows amounts on nodes, not sockets, cores or feature counts. So it may
 * say that a job fits where the scheduler's selector would not place it, and
 * the selector has the last word. It does not err the other way.
 */
#ifndef COP_ROOM_H
#define COP_ROOM_H

#include "src/common/ledger/claim.h"
#include "src/common/ledger/request.h"

typedef struct cop_candidate cop_candidate_t;
typedef struct cop_piece cop_piece_t;

/* A node that the job could use. Arrays go by the room's dimensions. */
typedef struct cop_spot {
	uint32_t node;
	uint32_t group;
	bool required;
	bool usable; /* the job could have its least on it */
	bool picked; /* by the selector, when it last agreed */
	int occupants;
	double *free, *least, *offer;
	cop_piece_t *pieces;
	struct cop_spot *next_in_group;
} cop_spot_t;

/* What a candidate has on a spot */
struct cop_piece {
	cop_candidate_t *candidate;
	cop_spot_t *spot;
	const cop_size_t *size;
	cop_piece_t *next_on_spot;
};

/* A running job, with all its components */
struct cop_candidate {
	cop_job_t *job;
	cop_piece_t *pieces;
	uint32_t piece_count;
	double *frees; /* of each of the room's needs */
	bool gone;

	/* For whoever searches */
	bool open; /* may be chosen */
	double cost; /* above 0 */
	double size, age; /* the two factors of its loss */
	int64_t late; /* seconds from the end of a grace to its own end */
	cop_mask_t lacked; /* the job is short of these where it runs */
	cop_obstacle_t bar;
};

typedef struct {
	const cop_request_t *request;
	int dimensions;
	int resource[COP_MAX_RESOURCES]; /* of each dimension */
	double most[COP_MAX_RESOURCES]; /* that one node can be of use for */

	cop_spot_t *spots;
	uint32_t spot_count;
	cop_candidate_t *candidates;
	uint32_t candidate_count;

	/* What must be freed wherever it is: licences, room under a ceiling */
	double *needs;
	uint32_t need_count;

	uint32_t groups, max_groups; /* switches; 0 where they do not bind */
	uint32_t segment; /* the request's, where groups bind */
	uint64_t work; /* grows with the time spent */

	struct cop_room_sums *sums;
} cop_room_t;

typedef struct {
	uint32_t spots, candidates, pieces, needs; /* at most */
	uint32_t groups, max_groups;
} cop_room_bounds_t;

/* EACH_CANDIDATE (each, room) { ... } */
#define EACH_CANDIDATE(each, room)                                             \
	for (cop_candidate_t *each = (room)->candidates; /* NOLINT */          \
	     (each) < (room)->candidates + (room)->candidate_count; (each)++)

/* RET whether the selector last put the job on one of the candidate's nodes */
static inline bool cop_candidate_is_picked(const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < candidate->piece_count; i++)
		if (candidate->pieces[i].spot->picked)
			return true;
	return false;
}

/* Borrows request. */
extern cop_room_t *cop_room_create(const cop_request_t *request,
				   const cop_room_bounds_t *bounds);

/* Accepts NULL. */
extern void cop_room_destroy(cop_room_t *room);

extern cop_spot_t *cop_room_add_spot(cop_room_t *room, uint32_t node,
				     const cop_size_t *capacity);

/* Counts each CPU of an empty spot once for each job that may share it. */
extern void cop_room_share_cpus(const cop_room_t *room, cop_spot_t *spot);

extern cop_candidate_t *cop_room_add_candidate(cop_room_t *room,
					       cop_job_t *job);

/* candidate is the last one added, or NULL for something that stays. */
extern void cop_room_occupy(cop_room_t *room, cop_spot_t *spot,
			    const cop_size_t *size, cop_candidate_t *candidate);

/* Ends the building. Only then may the functions below be called. */
extern void cop_room_open(cop_room_t *room);

extern void cop_room_set_gone(cop_room_t *room, cop_candidate_t *candidate,
			      bool gone);

/* Sets offer to what the spot would give with that much free. RET usable */
extern bool cop_room_offer(const cop_room_t *room, const cop_spot_t *spot,
			   const double *free, int occupants, double *offer);

/* RET the part of the job, from 0 to 1, that one node's offer is worth */
extern double cop_room_worth(const cop_room_t *room, const double *offer);

extern bool cop_room_nodes_fit(cop_room_t *room);

/* RET whether the candidate frees something of a need that is not met */
extern bool cop_room_needs(const cop_room_t *room,
			   const cop_candidate_t *candidate);

extern bool cop_room_fits(cop_room_t *room);

#endif
