"""The `skerry` command.

`main` turns the arguments into jobs, one for each file, and gives them to threads or to Dask. `work`
does one job: it asks a Blender process to fill a staging folder, and then publishes that. Only the
package `inside` runs in Blender, so a crash there takes nothing else with it.
"""
