"""Works through a folder of recordings, on this machine or on a Dask cluster."""
