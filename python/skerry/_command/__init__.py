"""The `skerry` command.

`main` turns the arguments into jobs, one for each file, and gives them to threads or to Dask. `work`
does one job: it asks a worker process to fill a staging folder, and then publishes that. A worker runs
the package `direct`, or in Blender the package `inside`, so a crash there takes nothing else with it.
"""
