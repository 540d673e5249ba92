/* yaml.h - keep topology.yaml from turning Coppice's placement off unseen */
#ifndef COP_SELECT_YAML_H
#define COP_SELECT_YAML_H

/*
 * For slurmctld's start. Fatal if slurm.conf asks for topology/coppice, and
 * Slurm would load its own topology/tree for topology.yaml instead.
 */
extern void cop_check_topology_yaml(void);

#endif
