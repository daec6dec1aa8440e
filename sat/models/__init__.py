"""Finding, downloading and converting models. Nothing here uses the network for a cached one."""
