/* shape.c - what a node with a given room can give a job */
#include "src/common/plan/shape.h"

#include "src/common/util/memory.h"

/* More than any node has, and far from an overflow */
#define TOO_MUCH (INT64_C(1) << 61)

static int64_t _divide_up(int64_t amount, int64_t unit)
{
	return (amount + unit - 1) / unit;
}

static int64_t _times(int64_t a, int64_t b)
{
	int64_t product;

	return __builtin_mul_overflow(a, b, &product) ?
		       TOO_MUCH :
		       COP_MIN(product, TOO_MUCH);
}

static int64_t _least_tasks(const cop_shape_t *shape)
{
	if (shape->tasks_per_node)
		return shape->tasks_per_node;
	return shape->max_nodes == 1 ? COP_MAX(shape->tasks, 1) : 1;
}

static int64_t _usable_threads(const cop_shape_t *shape,
			       const cop_node_kind_t *kind)
{
	int64_t threads = kind->threads;

	if (shape->core_per_task)
		threads = COP_MIN(threads, shape->cpus_per_task);
	if (shape->threads_per_core)
		threads = COP_MIN(threads, shape->threads_per_core);
	return threads;
}

extern cop_yield_t cop_shape_least_yield(const cop_shape_t *shape,
					 cop_yield_t most)
{
	int64_t others = (int64_t) shape->max_nodes - 1;
	int64_t tasks = _least_tasks(shape);
	cop_yield_t least = {
		.cpus = COP_MAX(tasks * shape->cpus_per_task, shape->node_cpus),
	};

	least.cpus =
		COP_MAX(least.cpus, shape->cpus - _times(others, most.cpus));
	if (!shape->gres_count)
		return least;
	least.gres = COP_MAX(shape->gres[0].per_node, 1);
	least.gres = COP_MAX(least.gres, _times(tasks, shape->gres_per_task));
	least.gres = COP_MAX(least.gres,
			     shape->gres_per_job - _times(others, most.gres));
	least.cpus =
		COP_MAX(least.cpus, _times(least.gres, shape->cpus_per_gres));
	return least;
}

static void _need_gres(cop_shape_fit_t *fit, cop_gres_id_t id, int64_t count)
{
	int place = cop_node_kind_place(fit->kind, id);

	if (place)
		fit->least.of[place] = COP_MAX(fit->least.of[place], count);
	else if (!fit->kind->doubts)
		fit->least.of[COP_ROOM_CORES] = TOO_MUCH;
}

static int64_t _least_memory(const cop_shape_t *shape,
			     const cop_node_kind_t *kind, cop_yield_t least)
{
	int64_t memory = shape->node_memory;

	if (shape->all_memory)
		return kind->capacity.of[COP_ROOM_MEMORY];
	memory = COP_MAX(memory, _times(least.gres, shape->memory_per_gres));
	return COP_MAX(memory, _times(least.cpus, shape->cpu_memory));
}

extern cop_shape_fit_t cop_shape_fit(const cop_shape_t *shape,
				     const cop_node_kind_t *kind,
				     cop_yield_t least)
{
	cop_shape_fit_t fit = { .shape = shape,
				.kind = kind,
				.threads = _usable_threads(shape, kind) };
	int64_t *cores = &fit.least.of[COP_ROOM_CORES];

	if (shape->whole)
		fit.least = kind->capacity;
	if (shape->alone)
		*cores = kind->capacity.of[COP_ROOM_CORES];
	fit.least.of[COP_ROOM_MEMORY] = _least_memory(shape, kind, least);
	*cores = COP_MAX(*cores, _divide_up(least.cpus, kind->threads));
	for (int i = shape->gres_count - 1; i >= 0; i--) {
		cop_gres_id_t id = shape->gres[i].id, any = { id.name, 0 };
		int64_t count = i ? shape->gres[i].per_node : least.gres;

		_need_gres(&fit, id, count);
		_need_gres(&fit, any, count);
		fit.gres_place = cop_node_kind_place(kind, id);
		fit.all_types_place = cop_node_kind_place(kind, any);
	}
	return fit;
}

static int64_t _free_gres(const cop_shape_fit_t *fit, const cop_room_t *room)
{
	if (!fit->gres_place)
		return fit->kind->doubts ? fit->shape->gres_per_job : 0;
	return COP_MIN(room->of[fit->gres_place],
		       room->of[fit->all_types_place]);
}

extern cop_yield_t cop_shape_yield_at_most(const cop_shape_fit_t *fit,
					   const cop_room_t *room)
{
	return (cop_yield_t){
		.cpus = room->of[COP_ROOM_CORES] * fit->kind->threads,
		.gres = _free_gres(fit, room),
	};
}

/* RET how many tasks the cores hold */
static int64_t _tasks_on_cores(const cop_shape_fit_t *fit, int64_t cores)
{
	const cop_shape_t *shape = fit->shape;

	if (shape->core_per_task)
		return cores / _divide_up(shape->cpus_per_task, fit->threads);
	return cores * fit->threads / shape->cpus_per_task;
}

/* The selector takes whole cores off until the rest have their memory. */
static int64_t _cpus_with_memory(const cop_shape_fit_t *fit, int64_t cpus,
				 int64_t memory)
{
	const cop_shape_t *shape = fit->shape;
	int64_t unit = shape->by_core ? fit->threads : 1;
	int64_t most = memory / shape->cpu_memory;

	if (cpus > most && shape->whole)
		return 0;
	if (shape->by_core && shape->core_per_task && shape->cpus_per_task == 1)
		return COP_MIN(cpus, most / fit->kind->threads);
	if (cpus > most)
		cpus -= _divide_up(cpus - most, unit) * unit;
	return cpus > 0 ? cpus - cpus % shape->cpus_per_task : 0;
}

static int64_t _usable_cpus(const cop_shape_fit_t *fit, const cop_room_t *room)
{
	const cop_shape_t *shape = fit->shape;
	int64_t cores = room->of[COP_ROOM_CORES], cpus = cores * fit->threads;

	if (!shape->gres_count) {
		int64_t tasks = _tasks_on_cores(fit, cores);

		if (shape->tasks_per_node && shape->only_tasks &&
		    !(shape->core_per_task &&
		      shape->cpus_per_task > fit->threads))
			tasks = COP_MIN(tasks, shape->tasks_per_node);
		cpus = tasks * shape->cpus_per_task;
	}
	if (cpus < shape->node_cpus)
		return 0;
	if (shape->cpu_memory)
		cpus = _cpus_with_memory(fit, cpus, room->of[COP_ROOM_MEMORY]);
	if (shape->whole && shape->max_node_cpus && cpus > shape->max_node_cpus)
		return 0;
	return cpus;
}

/* RET how many of the first GRES the node has, with their CPUs and memory */
static int64_t _usable_gres(const cop_shape_fit_t *fit, const cop_room_t *room,
			    int64_t cpus)
{
	const cop_shape_t *shape = fit->shape;
	int64_t all = _free_gres(fit, room), count = all;
	int64_t wanted = shape->gres[0].per_node ? shape->gres[0].per_node :
						   shape->gres_per_job;

	if (shape->memory_per_gres)
		count = COP_MIN(count, room->of[COP_ROOM_MEMORY] /
					       shape->memory_per_gres);
	if (shape->whole && count < all)
		return 0;
	if (shape->cpus_per_gres)
		count = COP_MIN(count, cpus / shape->cpus_per_gres);
	return wanted && !shape->whole ? COP_MIN(count, wanted) : count;
}

static int64_t _most_tasks(const cop_shape_t *shape)
{
	if (shape->tasks_per_node)
		return shape->tasks_per_node;
	if (shape->tasks && shape->tasks <= shape->min_nodes)
		return 1;
	return shape->tasks && shape->max_nodes == 1 ? shape->tasks : TOO_MUCH;
}

static cop_yield_t _yield_with_gres(const cop_shape_fit_t *fit,
				    const cop_room_t *room, int64_t cpus)
{
	const cop_shape_t *shape = fit->shape;
	int64_t per_node = shape->gres[0].per_node, least = _least_tasks(shape);
	int64_t usable = _usable_gres(fit, room, cpus), count = usable;
	int64_t tasks = _tasks_on_cores(fit, room->of[COP_ROOM_CORES]);
	int64_t for_gres;

	tasks = COP_MIN(tasks, cpus / shape->cpus_per_task);
	tasks = COP_MIN(tasks, _most_tasks(shape));
	if (per_node)
		count = count < per_node ? 0 : per_node;
	else if (shape->gres_per_job > shape->min_nodes - 1)
		count = COP_MIN(count,
				shape->gres_per_job - (shape->min_nodes - 1));
	if (shape->cpus_per_gres) {
		int64_t fed =
			count * shape->cpus_per_gres / shape->cpus_per_task;

		tasks = COP_MIN(tasks, COP_MAX(fed, least));
	}
	if (shape->gres_per_task) {
		tasks = COP_MIN(tasks, count / shape->gres_per_task);
		count = per_node ? count : tasks * shape->gres_per_task;
	}
	if (!count || tasks < least)
		return (cop_yield_t){ 0 };
	for_gres = _divide_up(count * shape->cpus_per_gres, fit->threads) *
		   fit->threads;
	return (cop_yield_t){
		.cpus = COP_MAX(tasks * shape->cpus_per_task,
				COP_MIN(for_gres, cpus)),
		.gres = count,
		.spare_gpus =
			fit->all_types_place == COP_ROOM_GPUS ? usable : 0,
		.free_gpus = room->of[COP_ROOM_GPUS],
	};
}

extern cop_yield_t cop_shape_yield(const cop_shape_fit_t *fit,
				   const cop_room_t *room)
{
	const cop_shape_t *shape = fit->shape;
	int64_t cpus;

	if (!cop_room_covers(room, &fit->least))
		return (cop_yield_t){ 0 };
	cpus = _usable_cpus(fit, room);
	if (cpus < _least_tasks(shape) * shape->cpus_per_task)
		return (cop_yield_t){ 0 };
	if (shape->gres_count)
		return _yield_with_gres(fit, room, cpus);
	return (cop_yield_t){ .cpus = cpus };
}

/* RET what so many of the job's CPUs take of such a node */
static int64_t _with_whole_cores(const cop_shape_t *shape,
				 const cop_node_kind_t *kind, int64_t cpus)
{
	if (!shape->by_core)
		return cpus;
	return _divide_up(cpus, _usable_threads(shape, kind)) * kind->threads;
}

extern int64_t cop_shape_charged_cpus(const cop_shape_t *shape,
				      const cop_timeline_t *timeline,
				      const cop_nodes_t *nodes)
{
	int64_t count = cop_nodes_count(nodes), by_node = 0, in_all = TOO_MUCH;
	int64_t per_node = shape->gres[0].per_node;
	int64_t gres = COP_MAX(shape->gres_per_job, per_node * count);
	int64_t wanted = COP_MAX(shape->cpus, gres * shape->cpus_per_gres);
	int64_t each = shape->cpus_per_task;

	if (shape->tasks_per_node &&
	    (!shape->tasks || shape->tasks >= shape->tasks_per_node * count))
		each *= shape->tasks_per_node;
	each = COP_MAX(each, per_node * shape->cpus_per_gres);
	COP_EACH_NODE (node, nodes) {
		const cop_node_kind_t *kind = timeline->nodes[node].kind;

		by_node += shape->whole ? kind->capacity.of[COP_ROOM_CORES] *
						  kind->threads :
					  _with_whole_cores(shape, kind, each);
		in_all =
			COP_MIN(in_all, _with_whole_cores(shape, kind, wanted));
	}
	if (shape->whole)
		return by_node;
	/* A node with no task may get no CPUs. */
	return shape->tasks && shape->tasks < count ? in_all :
						      COP_MAX(by_node, in_all);
}
