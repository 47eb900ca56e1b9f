"""Computing in the background: a shared pool, each visitor's jobs, and what the jobs are."""

DASK_VARIABLE = "MALS_DASK_SCHEDULER"

METHODS_VARIABLE = "MALS_METHODS"

MEMORY_VARIABLE = "MALS_MEMORY_GB"
