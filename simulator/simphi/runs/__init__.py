"""One scenario's way from its source to its `Result`, for each kind of workload."""
