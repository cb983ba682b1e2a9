SELECT device, workload, build, mode, pruned FROM runs WHERE id = :run
